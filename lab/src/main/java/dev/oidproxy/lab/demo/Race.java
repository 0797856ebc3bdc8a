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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One workload, and for each query two identical readers of its writes. Only one of the two is behind the fence. */
record Race(Workload workload, int documents, List<Pair> pairs, Path log) {
    /** Longer than anything may hold the fence by default. */
    private static final int CATCH_UP_SECONDS = 150;

    record Pair(Poller.Query query, Poller.Result plain, Poller.Result fenced) {}

    private record Twins(Poller.Query query, Poller plain, Poller fenced) {
        Pair result(List<Oid> stored) {
            return new Pair(query, plain.result(stored), fenced.result(stored));
        }
    }

    static Race run(Stage stage, Workload workload) throws IOException {
        String collection = "poller_" + Text.label(workload);
        // The other queries have no limit, and beside large batches would take the cores from all else.
        List<Poller.Query> queries =
                workload == Workload.MIXED ? List.of(Poller.Query.values()) : List.of(Poller.Query.SORTED);
        Map<String, String> settings = Map.of(
                "mode",
                workload.mode,
                "fence",
                stage.databaseName() + "." + collection,
                "fence-app",
                queries.stream().map(Poller.Query::fencedApp).collect(Collectors.joining(",")));
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Station proxy = stage.proxy(collection.replace('_', '-'), settings)) {
            List<Workload.Writer> writers = workload.prepare(proxy, collection);
            List<Twins> twins = new ArrayList<>();
            for (Poller.Query query : queries) {
                twins.add(new Twins(
                        query,
                        new Poller(query, proxy.collection(query.app, collection)),
                        new Poller(query, proxy.collection(query.fencedApp(), collection))));
            }
            CompletableFuture<Oid> highest = new CompletableFuture<>();
            List<Poller> pollers = twins.stream()
                    .flatMap(two -> Stream.of(two.plain(), two.fenced()))
                    .toList();
            List<Future<?>> reading = start(threads, pollers, poller -> poller.run(highest));

            Duration duration = stage.options().duration();
            long end = System.currentTimeMillis() + duration.toMillis();
            await(start(threads, writers, writer -> writer.writeUntil(end)), duration.toSeconds() + CATCH_UP_SECONDS);
            List<Oid> stored = stage.sorted(collection);
            highest.complete(stored.get(stored.size() - 1));
            await(reading, CATCH_UP_SECONDS);
            List<Pair> pairs = twins.stream().map(two -> two.result(stored)).toList();
            return new Race(workload, stored.size(), pairs, proxy.log());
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
