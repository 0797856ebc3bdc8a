package dev.oidproxy.lab.demo;

import dev.oidproxy.audit.Text;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One workload, and two identical pollers that read the same writes through one proxy. Only one is behind the fence. */
record Race(Workload workload, int documents, Poller.Result plain, Poller.Result fenced, Path log) {
    static final String PLAIN_APP = "poller";
    private static final String FENCED_APP = "fenced-poller";

    /** Longer than anything may hold the fence by default. */
    private static final int CATCH_UP_SECONDS = 150;

    static Race run(Stage stage, Workload workload) throws IOException {
        String collection = "poller_" + Text.label(workload);
        Map<String, String> settings = Map.of(
                "mode", workload.mode, "fence", stage.databaseName() + "." + collection, "fence-app", FENCED_APP);
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Station proxy = stage.proxy(collection.replace('_', '-'), settings)) {
            List<Workload.Writer> writers = workload.prepare(proxy, collection);
            Poller plain = new Poller(proxy.collection(PLAIN_APP, collection));
            Poller fenced = new Poller(proxy.collection(FENCED_APP, collection));
            CompletableFuture<Oid> highest = new CompletableFuture<>();
            List<Future<?>> reading = start(threads, List.of(plain, fenced), poller -> poller.run(highest));

            Duration duration = stage.options().duration();
            long end = System.currentTimeMillis() + duration.toMillis();
            await(start(threads, writers, writer -> writer.writeUntil(end)), duration.toSeconds() + CATCH_UP_SECONDS);
            List<Oid> stored = stage.sorted(collection);
            highest.complete(stored.get(stored.size() - 1));
            await(reading, CATCH_UP_SECONDS);
            return new Race(workload, stored.size(), plain.result(stored), fenced.result(stored), proxy.log());
        } finally {
            threads.shutdownNow();
        }
    }

    @FunctionalInterface
    private interface Task<T> {
        void run(T actor) throws IOException;
    }

    private static <T> List<Future<?>> start(ExecutorService threads, List<T> actors, Task<T> task) {
        List<Future<?>> running = new ArrayList<>();
        for (T actor : actors) {
            running.add(threads.submit(() -> {
                task.run(actor);
                return actor;
            }));
        }
        return running;
    }

    private static void await(List<Future<?>> tasks, long seconds) throws IOException {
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
}
