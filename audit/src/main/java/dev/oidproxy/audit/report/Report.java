package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.log.Sealing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a {@link Review}. */
public final class Report {
    private final Summary summary;
    private final Plots plots;
    private final boolean timed;
    private final @Nullable Sealing sealing;

    Report(Summary summary, Plots plots, boolean timed, @Nullable Sealing sealing) {
        this.summary = summary;
        this.plots = plots;
        this.timed = timed;
        this.sealing = sealing;
    }

    public Summary summary() {
        return summary;
    }

    /** How much of the log is sealed, whatever was selected; null if no log was read. */
    public @Nullable Sealing sealing() {
        return sealing;
    }

    /** Whether any finding is at least this grave. */
    public boolean has(Finding.Severity severity) {
        return summary.findings().stream()
                .anyMatch(finding -> finding.severity().compareTo(severity) >= 0);
    }

    /** The whole report in a sentence or two. */
    public String verdict() {
        List<String> troubles = summary.findings().stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .map(finding -> finding.kind().sentence())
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

    /** False if ids came without arrival times, as those of a list do. */
    boolean timed() {
        return timed;
    }

    Plots plots() {
        return plots;
    }
}
