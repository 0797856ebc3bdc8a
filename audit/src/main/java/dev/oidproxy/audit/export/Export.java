package dev.oidproxy.audit.export;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settled;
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
    private Export() {}

    /** The warnings are sentences on what the log, and so the export, may lack. */
    public static void write(
            List<Path> logs,
            Predicate<String> namespaces,
            Set<Outcome> outcomes,
            Rows.Format format,
            Writer out,
            Consumer<String> warnings)
            throws IOException {
        write(logs, namespaces, outcomes, format, out, warnings, fault -> {});
    }

    /** @param faults is told what {@code report} would find wrong with the log itself */
    public static void write(
            List<Path> logs,
            Predicate<String> namespaces,
            Set<Outcome> outcomes,
            Rows.Format format,
            Writer out,
            Consumer<String> warnings,
            Consumer<Finding.Kind> faults)
            throws IOException {
        Rows rows = new Rows(out, format, List.of());
        Timestamps timestamps = new Timestamps();
        var sink = new EventSink() {
            long unread;

            @Override
            public void write(Settled settled) {
                for (Run run : settled.write().runs()) {
                    if (outcomes.contains(run.outcome())
                            && namespaces.test(settled.write().ns())) {
                        rows.write(settled.write(), run);
                    }
                }
            }

            @Override
            public void other(Entry entry) {
                if (entry.event() instanceof Event.Start start) {
                    start.scope().ifPresent(warnings);
                }
                if (entry.event() instanceof Event.Unread) {
                    unread++;
                    faults.accept(Finding.Kind.AUDIT_GAP);
                } else if (entry.event() instanceof Event.Gap gap) {
                    faults.accept(Finding.Kind.AUDIT_GAP);
                    warnings.accept("the log could not be written from " + timestamps.format(gap.from()) + " to "
                            + timestamps.format(gap.time()) + "; documents lost from it: " + gap.documents());
                }
            }

            @Override
            public void damaged(Damage damage) {
                warnings.accept(damage.detail());
                if (damage.isFault()) {
                    faults.accept(Finding.Kind.of(damage));
                }
            }
        };
        Pipeline.read(LogSource.of(logs, entry -> {}, fraction -> {}), sink).ifPresent(warnings);
        // Not closed after a failure, which would print a header above no result.
        rows.close();
        if (sink.unread > 0) {
            warnings.accept("messages that the proxy could not read may have inserted documents: " + sink.unread);
        }
    }
}
