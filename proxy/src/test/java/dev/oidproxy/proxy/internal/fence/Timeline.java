package dev.oidproxy.proxy.internal.fence;

import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/** Simulated time. */
final class Timeline implements InstantSource {
    private record Task(long at, long serial, Runnable action) {}

    private final Queue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::at).thenComparingLong(Task::serial));
    private long now;
    private long serials;

    Timeline(long start) {
        now = start;
    }

    void after(long millis, Runnable action) {
        tasks.add(new Task(now + millis, serials++, action));
    }

    void runUntil(BooleanSupplier over) {
        while (!tasks.isEmpty() && !over.getAsBoolean()) {
            Task task = tasks.remove();
            now = task.at();
            task.action().run();
        }
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(now);
    }
}
