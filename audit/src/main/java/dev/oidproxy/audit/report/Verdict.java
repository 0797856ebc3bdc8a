package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Finding.Kind;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.analysis.Summary.NamespaceRow;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The first lines of a report: losses, then faults, then risks. Only evidence makes it fine.
 *
 * @param lines at least one
 */
record Verdict(Tone tone, List<Line> lines) {
    /** The findings of one kind that get a line each. */
    private static final int NAMED = 3;

    private static final String LOSS_UNKNOWN = "This source cannot show whether a reader lost documents. To find out,"
            + " give the reader's copy with --copy.";

    enum Tone {
        /** Documents were lost, or there is an error. */
        ERROR,
        WARNING,
        /** No fault, but a reader that pages by {@code _id} would be at risk, or findings were ignored. */
        CAUTION,
        /** No fault in what was seen, and too little was seen. */
        UNKNOWN,
        FINE
    }

    /** @param text one or more sentences */
    record Line(String text, @Nullable Finding finding) {}

    static Verdict of(Report report) {
        List<Finding> faults = lossesFirst(report).stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO || isLoss(finding))
                .toList();
        List<Line> lines = new ArrayList<>(headlines(faults));
        report.notes().forEach(note -> lines.add(new Line(note, null)));
        List<Line> risks = risks(report);
        lines.addAll(risks);
        boolean lossUnknown =
                !report.showsReaders() && !report.comparedWithCopy() && (!report.timed() || !risks.isEmpty());
        if (report.summary().documents() == 0) {
            lines.add(new Line("Nothing was reviewed: no document was found.", null));
        } else {
            if (lossUnknown) {
                lines.add(new Line(LOSS_UNKNOWN, null));
            }
            if (faults.isEmpty()) {
                lines.add(new Line(noFault(report) + (risks.isEmpty() ? ofOrder(report) : "") + ".", null));
            }
        }
        if (!report.ignored().isEmpty()) {
            Map<Kind, Long> kinds = report.ignored().stream()
                    .collect(Collectors.groupingBy(Finding::kind, TreeMap::new, Collectors.counting()));
            lines.add(new Line("Findings left out by --ignore: " + Words.tally(kinds, Text::label) + ".", null));
        }
        return new Verdict(tone(report, faults, !risks.isEmpty()), lines);
    }

    /** The findings in the order in which they matter to a person. */
    static List<Finding> lossesFirst(Report report) {
        return report.summary().findings().stream()
                .sorted(Comparator.comparing((Finding finding) -> !isHarmfulLoss(finding))
                        .thenComparing(finding -> !isGrave(finding)))
                .toList();
    }

    private static Tone tone(Report report, List<Finding> faults, boolean risky) {
        if (faults.stream().anyMatch(Verdict::isGrave)) {
            return Tone.ERROR;
        }
        if (report.has(Finding.Severity.WARNING)) {
            return Tone.WARNING;
        }
        if (!faults.isEmpty() || risky || !report.ignored().isEmpty()) {
            return Tone.CAUTION;
        }
        return unknown(report).isEmpty() && hasCompared(report) ? Tone.FINE : Tone.UNKNOWN;
    }

    private static boolean isLoss(Finding finding) {
        return finding.kind() == Kind.MISSED_BY_READER || finding.kind() == Kind.MISSING_FROM_COPY;
    }

    private static boolean isHarmfulLoss(Finding finding) {
        return isLoss(finding) && finding.severity() != Finding.Severity.INFO;
    }

    private static boolean isGrave(Finding finding) {
        return finding.severity() == Finding.Severity.ERROR
                || (finding.details().get("certain") instanceof Long certain && certain > 0);
    }

    private static boolean hasCompared(Report report) {
        return report.summary().namespaces().stream().anyMatch(row -> row.compared() > 0);
    }

    /** The namespaces that have ObjectIds, or may have, whose order is not known. */
    private static List<String> unknown(Report report) {
        return report.summary().namespaces().stream()
                .filter(row -> row.order() == Summary.Order.UNKNOWN)
                .filter(row -> row.compared() + row.unseen() + row.leftOut() > 0
                        || row.ns().equals(NamespaceRow.OTHERS))
                .map(NamespaceRow::ns)
                .toList();
    }

    private static List<Line> headlines(List<Finding> findings) {
        Map<Kind, List<Finding>> byKind = findings.stream()
                .collect(Collectors.groupingBy(Finding::kind, LinkedHashMap::new, Collectors.toList()));
        List<Line> lines = new ArrayList<>();
        byKind.forEach((kind, all) -> {
            all.stream()
                    .map(finding -> new Line(sentence(finding.headline()), finding))
                    .filter(line -> lines.stream().noneMatch(earlier -> earlier.text.equals(line.text)))
                    .limit(NAMED)
                    .forEachOrdered(lines::add);
            long named = lines.stream()
                    .filter(line -> line.finding != null && line.finding.kind() == kind)
                    .count();
            if (all.size() > named) {
                lines.add(new Line(
                        "And " + Words.count(all.size() - named, "more finding") + " that " + kind.sentence() + ".",
                        null));
            }
        });
        return lines;
    }

    /** A namespace whose loss has been told needs no word of its risk. */
    private static List<Line> risks(Report report) {
        List<Finding> findings = report.summary().findings();
        List<Line> lines = new ArrayList<>();
        for (Line line : headlines(findings.stream()
                .filter(finding -> finding.kind() == Kind.UNORDERED_IDS)
                .toList())) {
            String risk = line.finding == null
                    ? ""
                    : " A reader that pages by _id can lose documents there, whatever its lag.";
            lines.add(new Line(line.text + risk, line.finding));
        }
        List<NamespaceRow> risky = report.summary().namespaces().stream()
                .filter(row -> row.order() == Summary.Order.MIXED || row.lag() != null || row.sharedSeconds() > 0)
                .filter(row -> findings.stream()
                        .noneMatch(finding ->
                                isHarmfulLoss(finding) && finding.namespaces().contains(row.ns())))
                .filter(row -> lateIds(report.ignored(), row) == null)
                .sorted(Comparator.comparingLong(NamespaceRow::late).reversed())
                .toList();
        risky.stream().limit(NAMED).forEach(row -> lines.add(new Line(risk(report, row), lateIds(findings, row))));
        if (risky.size() > NAMED) {
            lines.add(new Line(
                    "Such a reader would be at risk in " + Words.count(risky.size() - NAMED, "more namespace") + ".",
                    null));
        }
        return lines;
    }

    private static @Nullable Finding lateIds(List<Finding> findings, NamespaceRow row) {
        return findings.stream()
                .filter(finding ->
                        finding.kind() == Kind.OUT_OF_ORDER && finding.subject().equals(row.ns()))
                .findAny()
                .orElse(null);
    }

    private static String risk(Report report, NamespaceRow row) {
        boolean lagIsEnough = row.lagKnown() && row.beyondLag() + row.unordered() == 0;
        String unless =
                row.lag() != null && lagIsEnough ? " unless it stays " + OrderWords.span(row.lag()) + " behind" : "";
        String readers = report.showsReaders() ? " " + OrderWords.readers(report, row) : "";
        return disorder(row) + " A reader that pages by _id is at risk" + unless + "." + readers;
    }

    private static String disorder(NamespaceRow row) {
        String place = place(row.ns());
        if (row.late() > 0) {
            return "Order is mixed in %s: %s of %s (%s) came after a higher one."
                    .formatted(
                            place,
                            Words.number(row.late()),
                            Words.count(row.compared(), "id"),
                            OrderWords.lateShare(row));
        }
        return row.sharedSeconds() > 0
                ? "Order was probably mixed in %s: in %s, more than one generator made ids."
                        .formatted(place, Words.count(row.sharedSeconds(), "second"))
                : "Writes to " + place + " overlapped, so ids may have become visible out of order.";
    }

    private static String noFault(Report report) {
        boolean selected = !report.selection().equals(Selection.ALL);
        return "No " + (report.ignored().isEmpty() ? "" : "other ") + "fault was found in "
                + Words.count(report.summary().documents(), selected ? "selected document" : "document");
    }

    /** A clause to follow {@link #noFault}. Of a risk that was ignored it says nothing. */
    private static String ofOrder(Report report) {
        List<String> unknown = unknown(report);
        if (!unknown.isEmpty()) {
            String more = unknown.size() > NAMED ? " and " + (unknown.size() - NAMED) + " more" : "";
            return ", but the order of ids is unknown in "
                    + unknown.stream().limit(NAMED).map(Verdict::place).collect(Collectors.joining(", "))
                    + more;
        }
        if (report.summary().namespaces().stream()
                .anyMatch(row -> row.late() + row.unordered() > 0 || row.lag() != null)) {
            return "";
        }
        return hasCompared(report) ? ", and no id came after a higher one" : ", but none has a stored ObjectId";
    }

    private static String place(String ns) {
        return ns.equals(Arrival.NO_NAMESPACE) ? "the list" : ns;
    }

    static String sentence(String text) {
        return text.endsWith(".") ? text : text + ".";
    }
}
