package dev.oidproxy.audit.internal.listing;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Timestamps;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Consumer;

/** What a source covered and what it lacks, in sentences, for the commands that show no findings. */
public final class Caveats {
    private final Consumer<String> notes;
    private final Consumer<String> warnings;
    private final Consumer<Finding.Kind> faults;
    private long unread;

    /** @param faults is told what {@code report} would find wrong with the source itself */
    public Caveats(Consumer<String> notes, Consumer<String> warnings, Consumer<Finding.Kind> faults) {
        this.notes = notes;
        this.warnings = warnings;
        this.faults = faults;
    }

    /** For a report, which says all this itself. */
    public static Caveats unspoken() {
        return new Caveats(note -> {}, warning -> {}, fault -> {});
    }

    public void note(String sentence) {
        notes.accept(sentence);
    }

    public void warn(String sentence) {
        warnings.accept(sentence);
    }

    public void fault(Finding.Kind kind) {
        faults.accept(kind);
    }

    /** Says what could only be counted along the way. */
    public void finish() {
        if (unread > 0) {
            warn("messages that the proxy could not read may have inserted documents: " + unread);
        }
    }

    void happened(Event event) {
        if (event instanceof Event.Start start) {
            start.scope().ifPresent(warnings);
        } else if (event instanceof Event.Unread) {
            unread++;
            fault(Finding.Kind.AUDIT_GAP);
        } else if (event instanceof Event.Gap gap) {
            Timestamps timestamps = new Timestamps();
            fault(Finding.Kind.AUDIT_GAP);
            warn("the log could not be written from " + timestamps.format(gap.from()) + " to "
                    + timestamps.format(gap.time()) + "; documents lost from it: " + gap.documents());
        }
    }

    void damaged(Damage damage) {
        warn(damage.detail());
        if (damage.isFault()) {
            fault(Finding.Kind.of(damage));
        }
    }

    void covered(Coverage coverage) {
        if (coverage.kind() != Coverage.Kind.LOG) {
            Instant from = coverage.from();
            Instant to = coverage.to();
            note("Read " + coverage.kind().phrase() + " (" + coverage.name() + ")"
                    + (from == null ? "" : " from " + from.truncatedTo(ChronoUnit.SECONDS))
                    + (to == null ? "" : " until " + to.truncatedTo(ChronoUnit.SECONDS)) + ".");
        }
        coverage.blindSpots().forEach(notes);
    }
}
