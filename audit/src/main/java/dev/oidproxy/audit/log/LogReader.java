package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Entry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** Reads the logs of any number of proxies as one. Only runs that overlap in time are open together. */
public final class LogReader {
    private static final int ENTRIES_PER_PROGRESS = 4096;

    /** For restoring arrival order; the proxies that ran together share it. */
    private static final int MAX_HELD_RUNS_OF_IDS = 100_000;

    private final Queue<LoggedRun> waiting;
    private final List<RunCursor> open = new ArrayList<>();
    private final Queue<RunCursor> byTime = new PriorityQueue<>(Comparator.comparingLong(RunCursor::nextTime));
    private final Consumer<Damage> damage;
    private final long bytes;
    private long bytesOfClosedRuns;

    private LogReader(List<LoggedRun> runs, Consumer<Damage> damage) {
        this.waiting = new ArrayDeque<>(runs);
        this.damage = damage;
        this.bytes = runs.stream()
                .flatMap(run -> run.files().stream())
                .mapToLong(LoggedRun.File::size)
                .sum();
    }

    /**
     * Gives each run's events in arrival order, merged with those of other runs by time. A run's start comes once; its
     * servers come again with each file.
     *
     * @param paths directories, or files
     * @param damage is told what the log lacks; that never stops the reading
     * @param progress is told the fraction read, now and then
     * @throws IOException if a path cannot be read, holds no log, or holds one in a newer format
     */
    public static void read(List<Path> paths, Consumer<Entry> entries, Consumer<Damage> damage, DoubleConsumer progress)
            throws IOException {
        LogReader reader = new LogReader(LoggedRun.find(paths, damage), damage);
        try {
            reader.merge(entries, progress);
        } finally {
            for (RunCursor run : reader.open) {
                run.close();
            }
        }
    }

    private void merge(Consumer<Entry> entries, DoubleConsumer progress) throws IOException {
        long count = 0;
        while (!byTime.isEmpty() || !waiting.isEmpty()) {
            if (byTime.isEmpty()
                    || (!waiting.isEmpty()
                            && waiting.element().began() <= byTime.element().nextTime())) {
                RunCursor run = new RunCursor(waiting.remove(), damage);
                open.add(run);
                shareMemory();
                enqueue(run);
                continue;
            }
            RunCursor run = byTime.remove();
            entries.accept(new Entry(run.proxy(), run.next()));
            enqueue(run);
            if (++count % ENTRIES_PER_PROGRESS == 0) {
                progress.accept(fractionRead());
            }
        }
        progress.accept(1);
    }

    private void enqueue(RunCursor run) throws IOException {
        if (run.hasNext()) {
            byTime.add(run);
        } else {
            bytesOfClosedRuns += run.bytesRead();
            open.remove(run);
            shareMemory();
        }
    }

    private void shareMemory() {
        open.forEach(run -> run.holdAtMost(MAX_HELD_RUNS_OF_IDS / open.size()));
    }

    private double fractionRead() throws IOException {
        long read = bytesOfClosedRuns;
        for (RunCursor run : open) {
            read += run.bytesRead();
        }
        return Math.min(1, (double) read / bytes);
    }
}
