package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Entry;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** One reading of some processes' events, merged by time. Only processes that overlap in time are open together. */
final class TimeMerge {
    private static final int ENTRIES_PER_PROGRESS = 4096;

    /** For restoring arrival order; the proxies that ran together share it. */
    private static final int MAX_HELD_RUNS_OF_IDS = 100_000;

    private final Queue<ProcessLog> waiting;
    private final List<ProcessCursor> open = new ArrayList<>();
    private final Queue<ProcessCursor> byTime = new PriorityQueue<>(
            Comparator.comparingLong(ProcessCursor::nextTime).thenComparing(ProcessCursor::proxy));
    private final Consumer<Damage> damage;
    private final Seals seals;
    private final long lines;
    private long linesOfClosedProcesses;

    TimeMerge(List<ProcessLog> processes, Consumer<Damage> damage, Seals seals) {
        this.waiting = new ArrayDeque<>(processes);
        this.damage = damage;
        this.seals = seals;
        this.lines = processes.stream().mapToLong(ProcessLog::lines).sum();
    }

    void run(Consumer<Entry> entries, DoubleConsumer progress) throws IOException {
        try {
            merge(entries, progress);
        } finally {
            for (ProcessCursor process : open) {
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
                ProcessCursor process = new ProcessCursor(waiting.remove(), damage, seals);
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
            linesOfClosedProcesses += process.linesRead();
            open.remove(process);
            shareMemory();
        }
    }

    private void shareMemory() {
        open.forEach(process -> process.holdAtMost(MAX_HELD_RUNS_OF_IDS / open.size()));
    }

    private double fractionRead() {
        long read = linesOfClosedProcesses;
        for (ProcessCursor process : open) {
            read += process.linesRead();
        }
        return Math.min(1, (double) read / lines);
    }
}
