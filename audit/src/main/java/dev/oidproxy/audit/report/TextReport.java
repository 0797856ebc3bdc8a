package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.log.Sealing;
import dev.oidproxy.objectid.Oid;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** The report for a terminal. */
public final class TextReport {
    private static final int NAMESPACES = 20;
    private static final int GENERATORS = 20;
    private static final int NEXT_STEPS = 2;

    private final Report report;
    private final Summary summary;
    private final Page page;

    private TextReport(Report report, PrintWriter out) {
        this.report = report;
        this.summary = report.summary();
        this.page = new Page(out);
    }

    public static void write(Report report, PrintWriter out) {
        new TextReport(report, out).write();
        out.flush();
    }

    private void write() {
        Verdict verdict = report.judged();
        Scope scope = report.scope();
        verdict.lines().forEach(line -> page.paragraph(0, line.text()));
        if (scope.filter() != null) {
            page.paragraph(0, scope.filter());
        }
        nextSteps(verdict);
        page.heading("Covered");
        page.paragraph(0, scope.covered());
        outcomes();
        page.heading("Not seen");
        scope.unseen().forEach(sentence -> page.paragraph(0, sentence));
        page.heading("Findings");
        List<Finding> findings = Verdict.lossesFirst(report);
        if (findings.isEmpty()) {
            page.paragraph(0, "None.");
        }
        for (int i = 0; i < findings.size(); i++) {
            if (i > 0) {
                page.blank();
            }
            finding(findings.get(i));
        }
        if (summary.documents() > 0) {
            page.heading(summary.namespaces().get(0).ns().equals(Arrival.NO_NAMESPACE) ? "Order" : "Namespaces");
            summary.namespaces().stream().limit(NAMESPACES).forEach(this::namespace);
            more(summary.namespaces().size() - NAMESPACES, "smaller namespace");
        }
        if (!summary.generators().isEmpty() && !report.allRandom()) {
            page.heading("Generators");
            page.table(
                    List.of("generator", "origin", "application", "driver", "addresses", "ids>", "clock>", "wraps>"),
                    summary.generators().stream()
                            .sorted(Comparator.comparing(row -> row.worstClockOffsetSeconds() == null))
                            .limit(GENERATORS)
                            .map(this::generator)
                            .toList());
            more(summary.generators().size() - GENERATORS, "other generator");
        }
        Sealing sealing = report.sealing();
        if (sealing != null) {
            page.heading("Seals");
            page.paragraph(0, SealWords.of(sealing));
        }
    }

    /** For the first finding of each of the first kinds; the others have theirs further down. */
    private void nextSteps(Verdict verdict) {
        Set<Finding.Kind> kinds = EnumSet.noneOf(Finding.Kind.class);
        for (Verdict.Line line : verdict.lines()) {
            Finding finding = line.finding();
            if (finding != null && kinds.size() < NEXT_STEPS && kinds.add(finding.kind())) {
                if (kinds.size() == 1) {
                    page.heading("What to do");
                } else {
                    page.blank();
                }
                page.paragraph(0, finding.advice());
                commands(finding, 2);
            }
        }
    }

    private void commands(Finding finding, int indent) {
        for (Finding.Command command : finding.commands()) {
            page.command(indent, "# " + command.purpose());
            page.command(indent, command.line());
        }
    }

    private void outcomes() {
        if (report.timed() && summary.outcomes().getOrDefault(Outcome.STORED, 0L) < summary.documents()) {
            page.paragraph(0, "Outcomes: " + Words.tally(summary.outcomes(), Text::label) + ".");
        }
    }

    private void namespace(Summary.NamespaceRow ns) {
        if (!ns.ns().equals(Arrival.NO_NAMESPACE)) {
            if (!ns.equals(summary.namespaces().get(0))) {
                page.blank();
            }
            page.paragraph(0, ns.ns());
            page.item(
                    "documents",
                    Words.number(ns.documents()) + "; ids by origin: " + Words.tally(ns.origins(), Text::label));
        }
        page.item("order", OrderWords.order(ns));
        int width = Words.number(ns.late()).length();
        ns.lateByCause().forEach((cause, count) -> {
            if (count > 0) {
                String figure = Words.number(count);
                page.paragraph(15 + width - figure.length(), figure + " " + cause.phrase());
            }
        });
        page.item("lag", OrderWords.lag(report, ns));
        if (report.showsReaders()) {
            page.item("readers", OrderWords.readers(report, ns));
        }
    }

    private List<String> generator(Summary.GeneratorRow row) {
        return List.of(
                row.generator(),
                report.timed() || row.origin() != Origin.UNKNOWN ? Text.label(row.origin()) : "",
                some(row.apps()),
                some(row.drivers()),
                some(row.addresses()),
                Words.number(row.count()),
                clock(row),
                Words.number(row.wraps()));
    }

    private static String clock(Summary.GeneratorRow row) {
        Double latest = row.clockOffsetSeconds();
        Double worst = row.worstClockOffsetSeconds();
        if (latest == null) {
            return "";
        }
        return worst == null || Math.abs(worst - latest) <= 1
                ? signed(latest)
                : signed(worst) + ", then " + signed(latest);
    }

    private static String signed(double offset) {
        return (offset <= -0.05 ? "-" : offset >= 0.05 ? "+" : "") + Words.span(offset);
    }

    private static String some(List<String> names) {
        return names.size() <= 2 ? String.join(", ", names) : names.get(0) + " and " + (names.size() - 1) + " more";
    }

    private void finding(Finding finding) {
        String severity = Text.label(finding.severity()).toUpperCase(Locale.ROOT);
        page.paragraph(0, severity + " " + Text.label(finding.kind()) + ": " + finding.subject());
        page.paragraph(2, finding.evidence());
        boolean dated = finding.first().isAfter(Instant.EPOCH);
        page.item(
                "count",
                Words.number(finding.count())
                        + (dated ? ", " + Times.period(finding.first(), finding.last()) + " UTC" : ""));
        if (!finding.apps().isEmpty()) {
            page.item("concerns", String.join(", ", finding.apps()));
        }
        if (!finding.examples().isEmpty()) {
            page.item("examples", finding.examples().stream().map(Oid::toString).collect(Collectors.joining(" ")));
        }
        page.item("what to do", finding.advice());
        commands(finding, 13);
    }

    private void more(int hidden, String noun) {
        if (hidden > 0) {
            page.paragraph(0, "... and " + Words.count(hidden, noun) + "; --format json has them all.");
        }
    }
}
