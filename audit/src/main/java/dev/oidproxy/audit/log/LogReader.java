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

/** Reads the logs of any number of proxies as one. Only processes that overlap in time are open together. */
public final class LogReader {
    private static final int ENTRIES_PER_PROGRESS = 4096;

    /** For restoring arrival order; the proxies that ran together share it. */
    private static final int MAX_HELD_RUNS_OF_IDS = 100_000;

    private final Queue<ProcessLog> waiting;
    private final List<ProcessCursor> open = new ArrayList<>();
    private final Queue<ProcessCursor> byTime = new PriorityQueue<>(Comparator.comparingLong(ProcessCursor::nextTime));
    private final Consumer<Damage> damage;
    private final long bytes;
    private long bytesOfClosedProcesses;

    private LogReader(List<ProcessLog> processes, Consumer<Damage> damage) {
        this.waiting = new ArrayDeque<>(processes);
        this.damage = damage;
        this.bytes = processes.stream()
                .flatMap(process -> process.files().stream())
                .mapToLong(ProcessLog.File::size)
                .sum();
    }

    /**
     * Gives each process's events in arrival order, merged with those of other processes by time. A process's start comes once; its
     * servers come again with each file.
     *
     * @param paths directories, or files
     * @param damage is told what the log lacks; that never stops the reading
     * @param progress is told the fraction read, now and then
     * @throws IOException if a path cannot be read, holds no log, or holds one in a newer format
     */
    public static void read(List<Path> paths, Consumer<Entry> entries, Consumer<Damage> damage, DoubleConsumer progress)
            throws IOException {
        LogReader reader = new LogReader(ProcessLog.find(paths, damage), damage);
        try {
            reader.merge(entries, progress);
        } finally {
            for (ProcessCursor process : reader.open) {
                process.close();
            }
        }
    }

    private void merge(Consumer<Entry> entries, DoubleConsumer progress) throws IOException {
        long count = 0;
        while (!byTime.isEmpty() || !waiting.isEmpty()) {
            if (byTime.isEmpty()
                    || (!waiting.isEmpty()
                            && waiting.element().began() <= byTime.element().nextTime())) {
                ProcessCursor process = new ProcessCursor(waiting.remove(), damage);
                open.add(process);
                shareMemory();
                enqueue(process);
                continue;
            }
            ProcessCursor process = byTime.remove();
            entries.accept(new Entry(process.proxy(), process.next()));
            enqueue(process);
            if (++count % ENTRIES_PER_PROGRESS == 0) {
                progress.accept(fractionRead());
            }
        }
        progress.accept(1);
    }

    private void enqueue(ProcessCursor process) throws IOException {
        if (process.hasNext()) {
            byTime.add(process);
        } else {
            bytesOfClosedProcesses += process.bytesRead();
            open.remove(process);
            shareMemory();
        }
    }

    private void shareMemory() {
        open.forEach(process -> process.holdAtMost(MAX_HELD_RUNS_OF_IDS / open.size()));
    }

    private double fractionRead() throws IOException {
        long read = bytesOfClosedProcesses;
        for (ProcessCursor process : open) {
            read += process.bytesRead();
        }
        return Math.min(1, (double) read / bytes);
    }
}
