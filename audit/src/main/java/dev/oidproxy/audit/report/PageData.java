package dev.oidproxy.audit.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.live.Panel;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.log.Sealing;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the page's script is given: every row and finding, the report's own sentences, and points for some charts.
 *
 * @param named false if the only namespace is that of a list, which has no name
 * @param trace the command that traces {@code traceId}, which the page replaces; null if the source cannot be traced
 * @param logKinds the kinds of finding that bear on everything, and that no filter hides
 */
record PageData(
        Verdict.Tone tone,
        List<Line> lines,
        @Nullable String filter,
        String covered,
        List<String> unseen,
        @Nullable String seals,
        boolean timed,
        boolean named,
        long documents,
        Map<Origin, Long> origins,
        Map<Outcome, Long> outcomes,
        List<Finding> findings,
        List<Finding.Kind> logKinds,
        List<Panel> panels,
        List<Namespace> namespaces,
        List<Generator> generators,
        @Nullable String trace,
        String traceId) {
    private static final int NAMESPACES_DRAWN = 24;
    private static final int BUSIEST_GENERATORS_DRAWN = 48;
    private static final int WRAPPED_GENERATORS_DRAWN = 48;
    private static final String TRACE_ID = "0123456789abcdef01234567";

    /** @param finding its place among the findings */
    record Line(String text, @Nullable Integer finding) {}

    record Sentences(String order, String lag, String readers) {}

    record Namespace(
            @JsonUnwrapped Summary.NamespaceRow row,
            List<String> apps,
            Map<String, Long> causes,
            Sentences sentences,
            OrderSamples.@Nullable Plot plot) {}

    record Generator(
            @JsonUnwrapped Summary.GeneratorRow row, List<String> namespaces, GeneratorSamples.@Nullable Plot plot) {}

    static PageData of(Report report, List<Panel> panels) {
        Summary summary = report.summary();
        Verdict verdict = report.judged();
        List<Finding> findings = Verdict.lossesFirst(report);
        Scope scope = report.scope();
        Sealing sealing = report.sealing();
        return new PageData(
                verdict.tone(),
                verdict.lines().stream().map(line -> line(line, findings)).toList(),
                scope.filter(),
                scope.covered(),
                scope.unseen(),
                sealing == null ? null : SealWords.of(sealing),
                report.timed(),
                summary.namespaces().stream().anyMatch(row -> !row.ns().equals(Arrival.NO_NAMESPACE)),
                summary.documents(),
                summary.origins(),
                summary.outcomes(),
                findings,
                Arrays.stream(Finding.Kind.values())
                        .filter(Finding.Kind::concernsTheLog)
                        .toList(),
                panels,
                namespaces(report),
                generators(report),
                report.traceCommand(TRACE_ID),
                TRACE_ID);
    }

    private static Line line(Verdict.Line line, List<Finding> findings) {
        int place = line.finding() == null ? -1 : findings.indexOf(line.finding());
        return new Line(line.text(), place < 0 ? null : place);
    }

    private static List<Namespace> namespaces(Report report) {
        Plots plots = report.plots();
        List<Summary.NamespaceRow> rows = report.summary().namespaces();
        Set<String> faulty = subjects(report, Finding::namespaces);
        Set<String> drawn = rows.stream()
                .map(Summary.NamespaceRow::ns)
                .filter(ns -> plots.order(ns) != null)
                .sorted(Comparator.comparing(ns -> !faulty.contains(ns)))
                .limit(NAMESPACES_DRAWN)
                .collect(Collectors.toSet());
        return rows.stream()
                .map(row -> new Namespace(
                        row,
                        plots.appsOf(row.ns()),
                        causes(row),
                        new Sentences(
                                OrderWords.order(row), OrderWords.lag(report, row), OrderWords.readers(report, row)),
                        drawn.contains(row.ns()) ? plots.order(row.ns()) : null))
                .toList();
    }

    private static Map<String, Long> causes(Summary.NamespaceRow row) {
        Map<String, Long> causes = new LinkedHashMap<>();
        row.lateByCause().forEach((cause, count) -> causes.put(cause.phrase(), count));
        causes.values().removeIf(count -> count == 0);
        return causes;
    }

    private static List<Generator> generators(Report report) {
        GeneratorSamples samples = report.plots().generators();
        List<Summary.GeneratorRow> rows = report.summary().generators();
        Set<String> faulty = subjects(report, Finding::generators);
        Set<String> alsoDrawn = Stream.concat(
                        rows.stream().limit(BUSIEST_GENERATORS_DRAWN),
                        rows.stream().filter(row -> row.wraps() > 0).limit(WRAPPED_GENERATORS_DRAWN))
                .map(Summary.GeneratorRow::generator)
                .collect(Collectors.toSet());
        return rows.stream()
                .map(row -> {
                    String name = row.generator();
                    boolean drawn =
                            faulty.contains(name) || row.worstClockOffsetSeconds() != null || alsoDrawn.contains(name);
                    return new Generator(row, samples.namespacesOf(name), drawn ? samples.plotOf(name) : null);
                })
                .toList();
    }

    /** Those that warnings and errors name. */
    private static Set<String> subjects(Report report, Function<Finding, List<String>> names) {
        return report.summary().findings().stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .flatMap(finding -> names.apply(finding).stream())
                .collect(Collectors.toSet());
    }
}
