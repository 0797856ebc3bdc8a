package dev.oidproxy.audit.export;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.audit.log.Settlement;
import dev.oidproxy.audit.log.Timestamps;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Writes one row for each document of a log, with its final outcome. */
public final class Export {
    private static final int MAX_HELD_RUNS = 100_000;

    private final Rows rows;
    private final Predicate<String> namespaces;
    private final Set<Outcome> outcomes;
    private final Consumer<String> warnings;
    private final Timestamps timestamps = new Timestamps();
    private long unread;

    private Export(Rows rows, Predicate<String> namespaces, Set<Outcome> outcomes, Consumer<String> warnings) {
        this.rows = rows;
        this.namespaces = namespaces;
        this.outcomes = outcomes;
        this.warnings = warnings;
    }

    /** The warnings are sentences on what the log, and so the export, may lack. */
    public static void write(
            List<Path> logs,
            Predicate<String> namespaces,
            Set<Outcome> outcomes,
            Rows.Format format,
            Writer out,
            Consumer<String> warnings)
            throws IOException {
        Rows rows = new Rows(out, format, List.of());
        Export export = new Export(rows, namespaces, outcomes, warnings);
        Settlement settlement = new Settlement(MAX_HELD_RUNS, export::write, export::note, delayed -> {});
        LogReader.read(logs, settlement, damage -> warnings.accept(damage.detail()), fraction -> {});
        settlement.drain();
        // Not closed after a failure, which would print a header above no result.
        rows.close();
        if (export.unread > 0) {
            warnings.accept("messages that the proxy could not read may have inserted documents: " + export.unread);
        }
    }

    private void write(Settled settled) {
        Event.Write write = settled.write();
        if (!namespaces.test(write.ns())) {
            return;
        }
        for (Run run : write.runs()) {
            if (outcomes.contains(run.outcome())) {
                rows.write(write, run);
            }
        }
    }

    private void note(Entry entry) {
        if (entry.event() instanceof Event.Gap gap) {
            warnings.accept("the log could not be written from " + timestamps.format(gap.from()) + " to "
                    + timestamps.format(gap.time()) + "; documents lost from it: " + gap.documents());
        } else if (entry.event() instanceof Event.Unread) {
            unread++;
        }
    }
}
