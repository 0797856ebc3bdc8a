package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The report for a terminal. */
public final class TextReport {
    private static final int NAMESPACES = 20;
    private static final int GENERATORS = 20;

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

    /** What was reviewed, in a sentence. */
    static String scope(Report report) {
        Summary summary = report.summary();
        if (summary.from() == null || summary.to() == null) {
            return "";
        }
        String generators = (summary.limits().isEmpty() ? "" : "at least ")
                + Words.count(summary.generators().size(), "generator");
        String period = Page.period(summary.from(), summary.to()) + " UTC";
        if (!report.timed()) {
            return "%s from %s, dated %s. A list has no arrival times, so it says nothing of skew or lag."
                    .formatted(Words.count(summary.documents(), "id"), generators, period);
        }
        String namespaces = Words.count(summary.namespaces().size(), "namespace");
        return "%s in %s, from %s, %s."
                .formatted(Words.count(summary.documents(), "document"), namespaces, generators, period);
    }

    static String lag(Summary.@Nullable Lag lag) {
        if (lag == null) {
            return "No write was overtaken, so a reader paging by _id needed no lag.";
        }
        String span = Words.span(lag.seconds());
        String behind =
                lag.seconds() < 120 ? span : Words.number((long) Math.ceil(lag.seconds())) + " s (" + span + ")";
        Object write = lag.id() == null ? "a write whose ids the server made," : lag.id();
        String end = lag.transaction() ? "committed" : "acknowledged";
        return "A reader paging by _id had to stay %s behind to lose nothing. That is set by %s from %s, %s at %s."
                .formatted(behind, write, Page.sender(lag.app(), lag.client()), end, Page.exact(lag.visible()));
    }

    private void write() {
        page.paragraph(0, report.verdict());
        if (summary.documents() > 0) {
            page.blank();
            page.paragraph(0, scope(report));
            outcomes();
            page.heading(report.timed() ? "Namespaces" : "Order");
            summary.namespaces().stream().limit(NAMESPACES).forEach(this::namespace);
            more(summary.namespaces().size() - NAMESPACES, "smaller namespace");
        }
        if (!summary.generators().isEmpty()) {
            page.heading("Generators");
            page.table(
                    List.of("generator", "origin", "application", "driver", "addresses", "ids>", "clock>", "wraps>"),
                    summary.generators().stream()
                            .limit(GENERATORS)
                            .map(this::generator)
                            .toList());
            more(summary.generators().size() - GENERATORS, "smaller generator");
        }
        page.heading("Findings");
        if (summary.findings().isEmpty()) {
            page.paragraph(0, "None.");
        }
        for (int i = 0; i < summary.findings().size(); i++) {
            if (i > 0) {
                page.blank();
            }
            finding(summary.findings().get(i));
        }
        if (!summary.limits().isEmpty()) {
            page.heading("Limits reached");
            summary.limits().forEach(limit -> page.paragraph(0, limit));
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
        String share = String.format(Locale.ROOT, " (%.1f%%)", 100.0 * ns.late() / ns.documents());
        page.item(
                "order", Words.count(ns.inversions(), "inversion") + ", " + Words.count(ns.late(), "late id") + share);
        int width = Words.number(ns.late()).length();
        ns.lateByCause().forEach((cause, count) -> {
            if (count > 0) {
                String figure = Words.number(count);
                page.paragraph(15 + width - figure.length(), figure + " " + cause.phrase());
            }
        });
        if (report.timed()) {
            page.item("lag", lag(ns.lag()));
        }
    }

    private List<String> generator(Summary.GeneratorRow row) {
        Double offset = row.clockOffsetSeconds();
        return List.of(
                row.generator(),
                report.timed() || row.origin() != Origin.UNKNOWN ? Text.label(row.origin()) : "",
                some(row.apps()),
                some(row.drivers()),
                some(row.addresses()),
                Words.number(row.count()),
                offset == null ? "" : (offset <= -0.05 ? "-" : offset >= 0.05 ? "+" : "") + Words.span(offset),
                Words.number(row.wraps()));
    }

    private static String some(List<String> names) {
        return names.size() <= 2 ? String.join(", ", names) : names.get(0) + " and " + (names.size() - 1) + " more";
    }

    private void finding(Finding finding) {
        String severity = Text.label(finding.severity()).toUpperCase(Locale.ROOT);
        page.paragraph(0, severity + " " + Text.label(finding.kind()) + ": " + finding.subject());
        page.paragraph(2, finding.evidence());
        page.item("count", Words.number(finding.count()) + ", " + Page.period(finding.first(), finding.last()));
        if (!finding.apps().isEmpty()) {
            page.item("concerns", String.join(", ", finding.apps()));
        }
        if (!finding.examples().isEmpty()) {
            page.item("examples", finding.examples().stream().map(Oid::toString).collect(Collectors.joining(" ")));
        }
        page.item("what to do", finding.advice());
    }

    private void more(int hidden, String noun) {
        if (hidden > 0) {
            page.paragraph(0, "... and " + Words.count(hidden, noun) + "; --format json has them all.");
        }
    }
}
