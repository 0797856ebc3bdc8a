package dev.oidproxy.lab.compare;

import static dev.oidproxy.audit.Text.label;
import static dev.oidproxy.audit.Text.printable;

import dev.oidproxy.audit.PrintableJson;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.internal.Table;
import dev.oidproxy.audit.internal.Table.Align;
import dev.oidproxy.lab.compare.Result.Verdict;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that {@code compare} found.
 *
 * @param speed null if it was not measured
 */
public record Report(
        ServerInfo server,
        List<String> warnings,
        List<Result> results,
        @Nullable Speed speed) {

    /** Runs the scenarios in order, and then measures if asked to. Warnings are also passed on as they arise. */
    public static Report of(Comparison comparison, List<Scenario> scenarios, boolean measure, Consumer<String> warn)
            throws IOException {
        List<String> warnings =
                new ArrayList<>(comparison.bypassWarning().stream().toList());
        warnings.forEach(warn);
        List<Result> results = new ArrayList<>();
        for (Scenario scenario : scenarios) {
            results.add(comparison.run(scenario));
        }
        Speed speed = null;
        try {
            speed = measure ? comparison.measure() : null;
        } catch (IOException e) {
            String warning = "Speed could not be measured: " + Comparison.reason(e);
            warnings.add(warning);
            warn.accept(warning);
        }
        return new Report(comparison.server(), warnings, results, speed);
    }

    public long count(Verdict verdict) {
        return results.stream().filter(result -> result.verdict() == verdict).count();
    }

    public void printText(PrintWriter out) {
        out.printf(
                "MongoDB %s, %s%n%n",
                printable(server.version()), label(server.topology()).replace('_', ' '));
        Iterator<String> lines = new Table(2)
                .column("scenario", Align.LEFT, 0, results.stream().map(Result::scenario))
                .column("result", Align.LEFT, 9, results.stream().map(Report::verdict))
                .column("id: direct", Align.LEFT, 14, results.stream().map(result -> origins(result.direct())))
                .column("id: proxy", Align.LEFT, 14, results.stream().map(result -> origins(result.proxy())))
                .column("note", Align.LEFT, 0, results.stream().map(result -> String.join(", ", result.notes())))
                .lines()
                .iterator();
        out.println(lines.next());
        for (Result result : results) {
            out.println(lines.next());
            for (Result.Difference difference : result.differences()) {
                out.println("    " + printable(difference.field()));
                out.println("      direct: " + printable(difference.direct()));
                out.println("      proxy:  " + printable(difference.proxy()));
            }
        }
        if (speed != null) {
            Stream<String> names = Stream.of(
                    "single insert, p50 (microseconds)",
                    "single insert, p99 (microseconds)",
                    "single inserts a second",
                    "documents a second, batches of 1,000");
            out.println();
            new Table(2)
                    .column("200-byte documents, one connection", Align.LEFT, 38, names)
                    .column("direct", Align.RIGHT, 9, figures(speed.direct()))
                    .column("proxy", Align.RIGHT, 9, figures(speed.proxy()))
                    .lines()
                    .forEach(out::println);
        }
        out.println();
        warnings.forEach(warning -> out.println("Warning: " + printable(warning)));
        out.println(count(Verdict.SAME) + " same, " + count(Verdict.EXPECTED) + " with only expected changes, "
                + count(Verdict.DIFFERENT) + " different, " + count(Verdict.SKIPPED) + " skipped.");
    }

    private static String origins(Result.Way way) {
        return way.origins().isEmpty()
                ? "-"
                : way.origins().stream().map(Text::label).collect(Collectors.joining(", "));
    }

    private static String verdict(Result result) {
        return result.verdict() == Verdict.DIFFERENT ? "DIFFERENT" : label(result.verdict());
    }

    private static Stream<String> figures(Speed.Figures way) {
        return Stream.of(way.p50Micros(), way.p99Micros(), way.insertsPerSecond(), way.batchedDocumentsPerSecond())
                .map(figure -> String.format(Locale.ROOT, "%,d", figure));
    }

    public void printJson(PrintWriter out) {
        JsonMapper json = new JsonMapper(PrintableJson.factory().build());
        ObjectNode root = json.createObjectNode();
        root.putObject("server").put("version", server.version()).put("topology", label(server.topology()));
        root.putPOJO("warnings", warnings);
        ObjectNode summary = root.putObject("summary");
        for (Verdict verdict : Verdict.values()) {
            summary.put(label(verdict), count(verdict));
        }
        ArrayNode scenarios = root.putArray("scenarios");
        for (Result result : results) {
            ObjectNode scenario =
                    scenarios.addObject().put("name", result.scenario()).put("result", label(result.verdict()));
            scenario.putPOJO("notes", result.notes());
            fill(scenario.putObject("direct"), result.direct());
            fill(scenario.putObject("proxy"), result.proxy());
            scenario.putPOJO("differences", result.differences());
        }
        root.putPOJO("speed", speed);
        out.println(json.writerWithDefaultPrettyPrinter().writeValueAsString(root));
    }

    private static void fill(ObjectNode node, Result.Way way) {
        node.putPOJO("origins", way.origins().stream().map(Text::label).toList());
        node.putPOJO("codes", way.codes());
    }
}
