package dev.oidproxy.lab.demo;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A thread for each writer and poller. Closing it interrupts those that are still at work. */
final class Crew implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @FunctionalInterface
    interface Task<T> {
        void run(T actor) throws IOException;
    }

    <T> List<Future<?>> start(List<T> actors, Task<T> task) {
        List<Future<?>> running = new ArrayList<>();
        for (T actor : actors) {
            running.add(threads.submit(() -> {
                task.run(actor);
                return actor;
            }));
        }
        return running;
    }

    static void await(List<Future<?>> tasks, long seconds) throws IOException {
        try {
            for (Future<?> task : tasks) {
                task.get(seconds, TimeUnit.SECONDS);
            }
        } catch (ExecutionException e) {
            throw new IOException("a writer or a poller failed: " + e.getCause(), e);
        } catch (TimeoutException e) {
            throw new IOException("a writer or a poller was still busy after " + seconds + " seconds", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        }
    }

    /** Lets each end by itself. An interrupted driver leaves its transaction open, and a drop would wait a minute for it. */
    void dismiss() {
        threads.shutdown();
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
