package dev.oidproxy.cli;

import dev.oidproxy.objectid.IdRange;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.objectid.TimeText;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tools.jackson.core.JsonGenerator;

@Command(
        name = "range",
        description = "Turn times into _id bounds and a filter.",
        footer = "%nA time is 2026-01-31, '2026-01-31 09:30', 2026-01-31T09:30:00+02:00 or epoch seconds.")
@SuppressWarnings("NullAway.Init")
final class RangeCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--from", paramLabel = "TIME", description = "The start, which is included.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", description = "The end, which is not.")
    private @Nullable String to;

    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description = "For times without an offset, such as Europe/Paris. UTC by default.")
    private ZoneId zone = ZoneOffset.UTC;

    @Mixin
    private ToolOutput output;

    @Override
    public Integer call() {
        IdRange range = range();
        return output.print(out -> text(range, out), json -> json(range, json));
    }

    private IdRange range() {
        if (from == null && to == null) {
            throw new ParameterException(spec.commandLine(), "give --from, --to or both");
        }
        return Converters.read(spec, "", () -> IdRange.between(time(from), time(to)));
    }

    private @Nullable Instant time(@Nullable String text) {
        return text == null ? null : TimeText.parse(text, zone);
    }

    private static void text(IdRange range, PrintWriter out) {
        if (range.from() != null) {
            out.println("from     " + range.from() + "  " + range.from().time() + ", included");
        }
        if (range.to() != null) {
            out.println("to       " + range.to() + "  " + range.to().time() + ", not included");
        }
        out.println("mongosh  " + range.shellFilter());
        out.println("JSON     " + range.jsonFilter());
    }

    private static void json(IdRange range, JsonGenerator json) {
        bound("from", range.from(), json);
        bound("to", range.to(), json);
        json.writeName("filter").writeRawValue(range.jsonFilter());
    }

    private static void bound(String name, @Nullable Oid id, JsonGenerator json) {
        json.writeStringProperty(name, id == null ? null : id.toString())
                .writeStringProperty(
                        name + "Time", id == null ? null : id.time().toString());
    }
}
