package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settlement;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** Reads logs or a list of ids into a {@link Report}. */
public final class Review {
    /** Runs of ids that may wait for the end of their transaction, or be remembered for a retry. */
    private static final int HELD_RUNS = 50_000;

    /** Gives its ids in order. */
    public interface IdSource {
        void read(Consumer<Oid> ids) throws IOException;
    }

    private Review() {}

    public static Report ofLogs(List<Path> logs) throws IOException {
        return ofLogs(logs, Selection.ALL, fraction -> {});
    }

    /** @param logs audit directories or files, of any number of proxies */
    public static Report ofLogs(List<Path> logs, Selection selection, DoubleConsumer progress) throws IOException {
        Plots plots = new Plots();
        Analysis analysis = new Analysis(plots);
        feed(logs, selection, analysis, entry -> {}, progress);
        return new Report(analysis.finish(), plots, true);
    }

    /** A list has no arrival times, so the selection's times are compared with the ids' own. */
    public static Report ofIds(IdSource source, Selection selection) throws IOException {
        Plots plots = new Plots();
        Analysis analysis = new Analysis(plots);
        source.read(id -> {
            if (selection.covers(TimeUnit.SECONDS.toMicros(id.seconds()))) {
                analysis.listed(id);
            }
        });
        return new Report(analysis.finish(), plots, false);
    }

    /** @param attempts sees each entry as it was logged, before transactions and retries are settled */
    static void feed(
            List<Path> logs, Selection selection, Analysis analysis, Consumer<Entry> attempts, DoubleConsumer progress)
            throws IOException {
        Settlement settlement = new Settlement(
                HELD_RUNS,
                settled -> {
                    if (selection.includes(settled.write())) {
                        analysis.write(settled);
                    } else {
                        analysis.tried(settled.write());
                    }
                },
                entry -> {
                    if (selection.includes(entry)) {
                        analysis.other(entry);
                    }
                },
                analysis::tried);
        Consumer<Damage> damaged = damage -> {
            if (selection.includes(damage)) {
                analysis.damaged(damage);
            }
        };
        ReadAhead.read(logs, attempts.andThen(settlement), damaged, progress);
        settlement.drain();
    }
}
