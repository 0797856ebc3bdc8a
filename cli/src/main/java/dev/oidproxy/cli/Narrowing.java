package dev.oidproxy.cli;

import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.TimeText;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that select writes. */
@SuppressWarnings("NullAway.Init")
final class Narrowing {
    static final String FOOTER =
            "%nA time is 2026-01-31, '2026-01-31 09:30', 2026-01-31T09:30:00+02:00 or epoch seconds; UTC unless told.";

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(
            names = {"--ns", "--namespace"},
            paramLabel = "DB.COLLECTION",
            split = ",",
            description = "Only these namespaces; * stands for any text and ? for a character.")
    private List<String> namespaces = new ArrayList<>();

    @Option(
            names = "--app",
            paramLabel = "NAME",
            description =
                    "Only the writes of this application; repeatable, and * stands for any text and ? for a character.")
    private List<String> apps = new ArrayList<>();

    @Option(names = "--from", paramLabel = "TIME", description = "Only what arrived at or after this time.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", description = "Only what arrived before this time.")
    private @Nullable String to;

    Selection selection() {
        Instant start = time(from);
        Instant end = time(to);
        if (start != null && end != null && !start.isBefore(end)) {
            throw new ParameterException(spec.commandLine(), "--from must be earlier than --to");
        }
        return new Selection(namespaces, apps, start, end);
    }

    private @Nullable Instant time(@Nullable String text) {
        return text == null ? null : Converters.read(spec, "", () -> TimeText.parse(text, ZoneOffset.UTC));
    }
}
