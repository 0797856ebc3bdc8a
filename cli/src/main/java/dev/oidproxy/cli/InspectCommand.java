package dev.oidproxy.cli;

import dev.oidproxy.audit.Text;
import dev.oidproxy.objectid.IdOrder;
import dev.oidproxy.objectid.LegacyReading;
import dev.oidproxy.objectid.Oid;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.core.JsonGenerator;

@Command(name = "inspect", description = "Split ids into their parts; for two, say which sorts first and why.")
@SuppressWarnings("NullAway.Init")
final class InspectCommand implements Callable<Integer> {
    @Parameters(
            arity = "1..*",
            paramLabel = "ID",
            description = "24 hex digits, ObjectId(\"...\") or {\"$oid\":\"...\"}.")
    private List<Oid> ids;

    @Mixin
    private ToolOutput output;

    @Override
    public Integer call() {
        return output.print(this::text, this::json);
    }

    private void text(PrintWriter out) {
        for (int i = 0; i < ids.size(); i++) {
            Oid id = ids.get(i);
            String hex = id.toString();
            LegacyReading legacy = LegacyReading.of(id);
            out.printf("%s%s%n", i == 0 ? "" : System.lineSeparator(), hex);
            out.printf("  time       %s    %s = %s%n", hex.substring(0, 8), id.seconds(), id.time());
            out.printf("  generator  %s%n", Oid.generatorHex(id.generator()));
            out.printf("  counter    %s      %s%n", hex.substring(18), id.counter());
            out.printf(
                    "  Only if it has the legacy layout, which one id cannot show: host hash %s, PID %s.%n",
                    legacy.hostHash(), legacy.pid());
        }
        if (ids.size() == 2) {
            out.printf("%n%s%n", verdict(IdOrder.of(ids.get(0), ids.get(1))));
        }
    }

    private static String verdict(IdOrder order) {
        Oid lower = order.lower();
        Oid higher = order.higher();
        String first = lower + " sorts first. ";
        return switch (order.decidedBy()) {
            case NOTHING -> "The two ids are equal.";
            case TIME -> first + "The time decides: it is " + (higher.seconds() - lower.seconds()) + " s earlier.";
            case GENERATOR ->
                first + "The second is the same, so the generator decides, which says nothing of which was made first.";
            case COUNTER ->
                first + "The second and the generator are the same, so the counter decides."
                        + (higher.counter() - lower.counter() > Oid.LAP / 2
                                ? " It most likely wrapped between them, and the lower id is the later one."
                                : "");
        };
    }

    private void json(JsonGenerator json) {
        json.writeArrayPropertyStart("ids");
        for (Oid id : ids) {
            LegacyReading legacy = LegacyReading.of(id);
            json.writeStartObject()
                    .writeStringProperty("id", id.toString())
                    .writeNumberProperty("seconds", id.seconds())
                    .writeStringProperty("time", id.time().toString())
                    .writeStringProperty("generator", Oid.generatorHex(id.generator()))
                    .writeNumberProperty("counter", id.counter())
                    .writeObjectPropertyStart("ifLegacy")
                    .writeStringProperty("hostHash", legacy.hostHash())
                    .writeNumberProperty("pid", legacy.pid())
                    .writeEndObject()
                    .writeEndObject();
        }
        json.writeEndArray();
        if (ids.size() == 2) {
            IdOrder order = IdOrder.of(ids.get(0), ids.get(1));
            json.writeStringProperty("sortsFirst", order.lower().toString())
                    .writeStringProperty("decidedBy", Text.label(order.decidedBy()));
        }
    }
}
