package dev.oidproxy.lab.demo;

import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.Text;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.bson.RawBsonDocument;

/** Three fenced proxies: a prompt writer uses the first, a {@link Straggler} the second, and a poller the third. */
record Trio(int documents, Poller.Result read, List<Path> logs) {
    static final int PROMPT_PAUSE_MILLIS = 10;

    /** Well within the life of a transaction. */
    private static final int OVERTAKE_SECONDS = 30;

    static Trio run(Stage stage, Straggler straggler, boolean fleet) throws IOException {
        String collection = (fleet ? "fleet_" : "alone_") + Text.label(straggler);
        Map<String, String> settings = new HashMap<>(Map.of("fence", stage.databaseName() + "." + collection));
        if (fleet) {
            settings.put("fleet", Uris.inDatabase(stage.uri(), stage.databaseName()));
        }
        // Older servers cannot create it in a transaction.
        stage.change(() -> stage.database().createCollection(collection));
        String log = collection.replace('_', '-');
        try (Station a = stage.proxy(log + "-a", settings);
                Station b = stage.proxy(log + "-b", settings);
                Station c = stage.proxy(log + "-c", settings);
                Crew crew = new Crew()) {
            MongoCollection<RawBsonDocument> prompt = a.rawCollection("prompt", collection);
            Straggler.Write write = straggler.connect(b, collection);
            Poller poller = new Poller(Poller.Query.SORTED, c.collection(Poller.Query.SORTED.app, collection));
            if (straggler == Straggler.SLOW_CLOCK) {
                // No fence knows of a slow clock before its first id.
                write.run(id -> {});
            }
            // A poller that nothing holds back has long passed the last id, unless the machine is very busy.
            Straggler.Meanwhile last = fleet ? id -> {} : id -> awaitOvertaking(poller, id);

            CompletableFuture<Oid> highest = new CompletableFuture<>();
            List<Future<?>> reading = crew.start(List.of(highest), poller::run);
            Duration duration = stage.options().duration();
            long end = System.currentTimeMillis() + duration.toMillis();
            List<Future<?>> straggling = crew.start(List.of(write), each -> straggle(straggler, each, end, last));
            List<Future<?>> beside = crew.start(straggling, other -> {
                do {
                    prompt.insertOne(Workload.document());
                    Pause.millis(PROMPT_PAUSE_MILLIS);
                } while (!other.isDone());
            });
            Crew.await(straggling, duration.toSeconds() + Race.CATCH_UP_SECONDS);
            Crew.await(beside, Race.CATCH_UP_SECONDS);
            List<Oid> stored = stage.sorted(collection);
            highest.complete(stored.get(stored.size() - 1));
            Crew.await(reading, Race.CATCH_UP_SECONDS);
            return new Trio(stored.size(), poller.result(stored), List.of(a.log(), b.log(), c.log()));
        }
    }

    /** Ends with the first write that lands after {@code end}. */
    private static void straggle(Straggler straggler, Straggler.Write write, long end, Straggler.Meanwhile last)
            throws IOException {
        CompletableFuture<Oid> ended = new CompletableFuture<>();
        while (!ended.isDone()) {
            write.run(id -> {
                if (System.currentTimeMillis() >= end) {
                    last.pass(id);
                    ended.complete(id);
                }
            });
            Pause.millis(straggler.pauseMillis);
        }
    }

    private static void awaitOvertaking(Poller poller, Oid id) throws IOException {
        long deadline = System.nanoTime() + Duration.ofSeconds(OVERTAKE_SECONDS).toNanos();
        while (!poller.hasPassed(id) && System.nanoTime() - deadline < 0) {
            Pause.millis(PROMPT_PAUSE_MILLIS);
        }
    }
}
