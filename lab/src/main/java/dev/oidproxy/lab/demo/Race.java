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
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One workload, and for each query two identical readers of its writes. Only one of the two is behind the fence. */
record Race(Workload workload, int documents, List<Pair> pairs, Path log) {
    /** Longer than anything may hold the fence by default. */
    static final int CATCH_UP_SECONDS = 150;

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
        try (Station proxy = stage.proxy(collection.replace('_', '-'), settings);
                Crew crew = new Crew()) {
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
            List<Future<?>> reading = crew.start(pollers, poller -> poller.run(highest));

            Duration duration = stage.options().duration();
            long end = System.currentTimeMillis() + duration.toMillis();
            Crew.await(crew.start(writers, writer -> writer.writeUntil(end)), duration.toSeconds() + CATCH_UP_SECONDS);
            List<Oid> stored = stage.sorted(collection);
            highest.complete(stored.get(stored.size() - 1));
            Crew.await(reading, CATCH_UP_SECONDS);
            List<Pair> pairs = twins.stream().map(two -> two.result(stored)).toList();
            return new Race(workload, stored.size(), pairs, proxy.log());
        }
    }
}
