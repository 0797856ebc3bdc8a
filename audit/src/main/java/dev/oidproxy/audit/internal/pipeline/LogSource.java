package dev.oidproxy.audit.internal.pipeline;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.audit.log.Sealing;
import dev.oidproxy.audit.log.Seals;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** The logs of any number of proxies. They are parsed on a thread of their own, which is half the work of a report. */
public final class LogSource {
    private static final int BATCH_RUNS = 1024;
    private static final int BATCHES = 4;

    /** Calls to be made on the caller's thread. An empty batch is the last. */
    private final BlockingQueue<List<Runnable>> batches = new ArrayBlockingQueue<>(BATCHES);

    private List<Runnable> batch = new ArrayList<>();
    private int runs;

    private LogSource() {}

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
        return pipeline -> {
            try (LogReader log = LogReader.open(logs)) {
                Seals seals = new Seals(keys);
                new LogSource().read(log, attempts.andThen(pipeline::entry), pipeline::damaged, progress, seals);
                sealing.accept(seals.sealing());
            }
        };
    }

    /** Gives the same each time that it is read, even if the log came through a pipe or is still growing. */
    public static Source of(LogReader log, Consumer<Entry> attempts, DoubleConsumer progress) {
        return pipeline -> new LogSource()
                .read(log, attempts.andThen(pipeline::entry), pipeline::damaged, progress, new Seals(List.of()));
    }

    /** As {@link LogReader#read}, whose consumers are called on this thread and in the same order. */
    private void read(
            LogReader log, Consumer<Entry> entries, Consumer<Damage> damage, DoubleConsumer progress, Seals seals)
            throws IOException {
        FutureTask<Boolean> reading = new FutureTask<>(() -> {
            try {
                log.read(
                        entry -> add(() -> entries.accept(entry), entry.event().weight()),
                        found -> add(() -> damage.accept(found), 1),
                        fraction -> add(() -> progress.accept(fraction), 1),
                        seals);
                return true;
            } finally {
                // What is left, and then an empty batch.
                handOver();
                handOver();
            }
        });
        Thread thread = new Thread(reading, "oidproxy-log-reader");
        thread.setDaemon(true);
        thread.start();
        try {
            for (List<Runnable> calls = batches.take(); !calls.isEmpty(); calls = batches.take()) {
                calls.forEach(Runnable::run);
            }
            reading.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("reading the log was interrupted");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error cause) {
                throw cause;
            }
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw (RuntimeException) e.getCause();
        } finally {
            reading.cancel(true);
        }
    }

    private void add(Runnable call, int weight) {
        batch.add(call);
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
        batch = new ArrayList<>();
        runs = 0;
    }
}
