package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a report's word goes, in sentences.
 *
 * @param filter null if all was selected
 * @param unseen what the source, the filter and the limits of the analysis kept from it
 */
record Scope(@Nullable String filter, String covered, List<String> unseen) {
    static Scope of(Report report) {
        return new Scope(
                filter(report.selection()), source(report.coverage()) + ": " + contents(report), unseen(report));
    }

    private static @Nullable String filter(Selection selection) {
        List<String> parts = new ArrayList<>();
        if (!selection.namespaces().isEmpty()) {
            parts.add("in " + String.join(" or ", selection.namespaces()));
        }
        if (!selection.apps().isEmpty()) {
            parts.add("by " + String.join(" or ", selection.apps()));
        }
        String period = period(selection.from(), selection.to());
        if (!period.isEmpty()) {
            parts.add(period);
        }
        return parts.isEmpty() ? null : "This is filtered, and speaks only of writes " + String.join(", ", parts) + ".";
    }

    private static String source(Coverage coverage) {
        String phrase = coverage.kind().phrase();
        String name = coverage.name().isEmpty() ? "" : " (" + coverage.name() + ")";
        String period = period(coverage.from(), coverage.to());
        return Character.toUpperCase(phrase.charAt(0))
                + phrase.substring(1)
                + name
                + (period.isEmpty() ? "" : ", " + period);
    }

    private static String period(@Nullable Instant from, @Nullable Instant to) {
        if (from != null) {
            return "from " + (to == null ? Times.time(from) : Times.period(from, to)) + " UTC";
        }
        return to == null ? "" : "until " + Times.time(to) + " UTC";
    }

    private static String contents(Report report) {
        Summary summary = report.summary();
        if (summary.documents() == 0) {
            return "no documents.";
        }
        boolean plainList =
                summary.namespaces().stream().allMatch(row -> row.ns().equals(Arrival.NO_NAMESPACE));
        String text = plainList
                ? Words.count(summary.documents(), "id")
                : Words.count(summary.documents(), "document") + " in "
                        + Words.count(summary.namespaces().size(), "namespace");
        if (!report.allRandom() && !summary.generators().isEmpty()) {
            text += ", from " + (summary.limits().isEmpty() ? "" : "at least ")
                    + Words.count(summary.generators().size(), "generator");
        }
        if (summary.from() != null && summary.to() != null && (report.timed() || !report.allRandom())) {
            text += (report.timed() ? ", written " : ", dated ") + Times.period(summary.from(), summary.to()) + " UTC";
        }
        return text + ".";
    }

    private static List<String> unseen(Report report) {
        List<String> unseen = new ArrayList<>(report.coverage().blindSpots());
        if (unseen.isEmpty()) {
            unseen.addAll(usualBlindSpots(report));
        }
        long serverMade = report.summary().namespaces().stream()
                .mapToLong(Summary.NamespaceRow::unseen)
                .sum();
        if (serverMade > 0) {
            unseen.add("The server made " + Words.count(serverMade, "id")
                    + " and did not tell them, so their order, clock and counter are unknown.");
        }
        long leftOut = report.summary().namespaces().stream()
                .mapToLong(Summary.NamespaceRow::leftOut)
                .sum();
        if (leftOut > 0) {
            unseen.add("Other applications wrote " + Words.count(leftOut, "document")
                    + " to the same namespaces. Readers may have"
                    + " missed those, and those may have overtaken these.");
        }
        unseen.addAll(report.summary().limits());
        return unseen;
    }

    /** For a source that names none of its own. */
    private static List<String> usualBlindSpots(Report report) {
        if (report.showsReaders()) {
            return List.of("Reads and writes that did not pass a proxy are not in its log.");
        }
        String readers = "It shows no reads, so it cannot tell whether a reader lost documents.";
        return report.timed()
                ? List.of(readers)
                : List.of(
                        readers,
                        "It has no arrival times, so it says nothing of skew or lag, and its order may not be that of the writes.");
    }
}
