package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.LogReader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** Reads a log on a thread of its own, since parsing it is about half the work of a report. */
final class ReadAhead {
    private static final int BATCH_RUNS = 1024;
    private static final int BATCHES = 4;

    /** Calls to be made on the caller's thread. An empty batch is the last. */
    private final BlockingQueue<List<Runnable>> batches = new ArrayBlockingQueue<>(BATCHES);

    private List<Runnable> batch = new ArrayList<>();
    private int runs;

    private ReadAhead() {}

    /** As {@link LogReader#read}, whose consumers are called on this thread and in the same order. */
    static void read(List<Path> logs, Consumer<Entry> entries, Consumer<Damage> damage, DoubleConsumer progress)
            throws IOException {
        ReadAhead ahead = new ReadAhead();
        FutureTask<Boolean> reading = new FutureTask<>(() -> {
            try {
                LogReader.read(
                        logs,
                        entry -> ahead.add(
                                () -> entries.accept(entry), entry.event().weight()),
                        found -> ahead.add(() -> damage.accept(found), 1),
                        fraction -> ahead.add(() -> progress.accept(fraction), 1));
                return true;
            } finally {
                // What is left, and then an empty batch.
                ahead.handOver();
                ahead.handOver();
            }
        });
        Thread thread = new Thread(reading, "oidproxy-log-reader");
        thread.setDaemon(true);
        thread.start();
        try {
            for (List<Runnable> calls = ahead.batches.take(); !calls.isEmpty(); calls = ahead.batches.take()) {
                calls.forEach(Runnable::run);
            }
            reading.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("reading the log was interrupted");
        } catch (ExecutionException e) {
            rethrow(e);
        } finally {
            reading.cancel(true);
        }
    }

    private static void rethrow(ExecutionException failure) throws IOException {
        if (failure.getCause() instanceof IOException cause) {
            throw cause;
        }
        if (failure.getCause() instanceof Error cause) {
            throw cause;
        }
        throw failure.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(failure);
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
