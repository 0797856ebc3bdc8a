package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The result of a {@link Review}. */
public final class Report {
    private static final Map<Finding.Kind, String> TROUBLES = Map.of(
            Finding.Kind.CLONED_GENERATOR, "processes share a generator's state",
            Finding.Kind.DUPLICATE_ID, "an id was used twice",
            Finding.Kind.CLOCK_SKEW, "a clock is off",
            Finding.Kind.CLOCK_STEP, "a clock went back",
            Finding.Kind.MISSED_BY_READER, "a reader went past documents",
            Finding.Kind.UNFENCED_READER, "the fence did not protect a reader",
            Finding.Kind.MIXED_ID_TYPES, "a collection has several types of _id",
            Finding.Kind.HEX_STRING_ID, "ObjectIds were stored as strings",
            Finding.Kind.AUDIT_GAP, "the log is incomplete");

    private final Summary summary;
    private final Plots plots;
    private final boolean timed;

    Report(Summary summary, Plots plots, boolean timed) {
        this.summary = summary;
        this.plots = plots;
        this.timed = timed;
    }

    public Summary summary() {
        return summary;
    }

    /** Whether any finding is at least this grave. */
    public boolean has(Finding.Severity severity) {
        return summary.findings().stream()
                .anyMatch(finding -> finding.severity().compareTo(severity) >= 0);
    }

    /** The whole report in a sentence or two. */
    public String verdict() {
        List<String> troubles = summary.findings().stream()
                .map(finding -> TROUBLES.get(finding.kind()))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (!troubles.isEmpty()) {
            return (has(Finding.Severity.ERROR) ? "Something is wrong: " : "Worth a look: ")
                    + String.join("; ", troubles) + ".";
        }
        if (summary.documents() == 0) {
            return "There is nothing to review: no document was found.";
        }
        long late = summary.namespaces().stream()
                .mapToLong(Summary.NamespaceRow::late)
                .sum();
        return late == 0
                ? "All is well. Nothing points to a fault, and no id came after a higher one."
                : "All is well. Nothing points to a fault; " + Words.count(late, "id")
                        + " came out of order, which is normal.";
    }

    /** False for a list of ids, which has no arrival times, origins or applications. */
    boolean timed() {
        return timed;
    }

    Plots plots() {
        return plots;
    }
}
