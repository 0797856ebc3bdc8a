package dev.oidproxy.audit.internal.pipeline;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.internal.Threads;
import dev.oidproxy.audit.internal.focus.Focus;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.audit.log.Sealing;
import dev.oidproxy.audit.log.Seals;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** The logs of any number of proxies. They are parsed on a thread of their own, which is half the work of a report. */
public final class LogSource {
    private static final int BATCH_RUNS = 1024;
    private static final int BATCHES = 16;

    /** Entries, damage and fractions read, for the caller's thread. An empty batch is the last. */
    private final BlockingQueue<List<Object>> batches = new ArrayBlockingQueue<>(BATCHES);

    private final Pipeline pipeline;
    private final Consumer<Entry> attempts;
    private final DoubleConsumer progress;
    private List<Object> batch = new ArrayList<>();
    private int runs;

    private LogSource(Pipeline pipeline, Consumer<Entry> attempts, DoubleConsumer progress) {
        this.pipeline = pipeline;
        this.attempts = attempts;
        this.progress = progress;
    }

    /** @param attempts sees each entry as it was logged, before transactions and retries are settled */
    public static Source of(List<Path> logs, Consumer<Entry> attempts, DoubleConsumer progress) {
        return of(logs, attempts, progress, List.of(), sealing -> {});
    }

    /** @param sealing is told at the end how much the seals vouch for, checked with these keys */
    public static Source of(
            List<Path> logs,
            Consumer<Entry> attempts,
            DoubleConsumer progress,
            List<PublicKey> keys,
            Consumer<Sealing> sealing) {
        return of(logs, null, attempts, progress, keys, sealing);
    }

    /** @param focus lets the reading leave out the writes that it does not need; null for all of them */
    public static Source of(
            List<Path> logs,
            @Nullable Focus focus,
            Consumer<Entry> attempts,
            DoubleConsumer progress,
            List<PublicKey> keys,
            Consumer<Sealing> sealing) {
        return pipeline -> {
            try (LogReader log = LogReader.focused(logs, focus)) {
                Seals seals = new Seals(keys);
                new LogSource(pipeline, attempts, progress).read(log, seals);
                sealing.accept(seals.sealing());
            }
        };
    }

    /** Gives the same each time that it is read, even if the log came through a pipe or is still growing. */
    public static Source of(LogReader log, Consumer<Entry> attempts, DoubleConsumer progress) {
        return pipeline -> new LogSource(pipeline, attempts, progress).read(log, new Seals(List.of()));
    }

    /** As {@link LogReader#read}, whose consumers are called on this thread and in the same order. */
    private void read(LogReader log, Seals seals) throws IOException {
        ExecutorService thread = Threads.pool("oidproxy-log-reader", 1);
        try {
            Future<Boolean> reading = thread.submit(() -> {
                try {
                    log.read(
                            entry -> add(entry, entry.event().weight()),
                            damage -> add(damage, 1),
                            fraction -> add(fraction, 1),
                            seals);
                    return true;
                } finally {
                    // What is left, and then an empty batch.
                    handOver();
                    handOver();
                }
            });
            for (List<Object> news = batches.take(); !news.isEmpty(); news = batches.take()) {
                news.forEach(this::passOn);
            }
            Threads.await(reading);
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        } finally {
            thread.shutdownNow();
        }
    }

    private void passOn(Object news) {
        if (news instanceof Entry entry) {
            attempts.accept(entry);
            pipeline.entry(entry);
        } else if (news instanceof Damage damage) {
            pipeline.damaged(damage);
        } else {
            progress.accept((Double) news);
        }
    }

    private void add(Object news, int weight) {
        batch.add(news);
        runs += weight;
        if (runs >= BATCH_RUNS) {
            handOver();
        }
    }

    private void handOver() {
        try {
            batches.put(batch);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("nobody is waiting for the rest of the log");
        }
        batch = new ArrayList<>(BATCH_RUNS);
        runs = 0;
    }
}
