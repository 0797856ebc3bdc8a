package dev.oidproxy.lab.demo;

import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.bson.Document;
import org.bson.types.ObjectId;

/** The reader of many an export job. It asks every 100 ms, and at once again after a full page. */
final class Poller {
    static final int LIMIT = 1000;
    static final int PAUSE_MILLIS = 100;

    enum Query {
        SORTED("poller", "find({_id: {$gt: last}}).sort({_id: 1}).limit(" + LIMIT + ")"),
        UNSORTED("unsorted", "find({_id: {$gt: highest}})"),
        TIME_WINDOW("time-window", "find({_id: {$gte: lastRun, $lt: now}})");

        final String app;
        final String text;

        Query(String app, String text) {
            this.app = app;
            this.text = text;
        }

        String fencedApp() {
            return "fenced-" + app;
        }
    }

    private final Query query;
    private final MongoCollection<Document> collection;
    private final Map<Oid, Long> delayMicros = new HashMap<>();
    private volatile Oid checkpoint = Oid.firstOf(0);

    /** @param medianDelay from the making of a document to its reading, over those that were read */
    record Result(Set<Oid> lost, Duration medianDelay) {}

    Poller(Query query, MongoCollection<Document> collection) {
        this.query = query;
        this.collection = collection;
    }

    /** Reads until it has passed the highest id, which is known once the writers have ended. */
    void run(CompletableFuture<Oid> highest) throws IOException {
        while (!highest.isDone() || checkpoint.isBelow(highest.join())) {
            if (read() != LIMIT) {
                Pause.millis(PAUSE_MILLIS);
            }
        }
        // The log learns how far a read got from the read after it.
        read();
    }

    /** Whether it will never again ask for this id. */
    boolean hasPassed(Oid id) {
        return id.isBelow(checkpoint);
    }

    private int read() {
        ObjectId from = Ids.toDriver(checkpoint);
        Oid now = Oid.firstOf(Instant.now().getEpochSecond());
        FindIterable<Document> found = switch (query) {
            case SORTED ->
                collection
                        .find(Filters.gt("_id", from))
                        .sort(Sorts.ascending("_id"))
                        .limit(LIMIT);
            case UNSORTED -> collection.find(Filters.gt("_id", from));
            case TIME_WINDOW ->
                collection.find(Filters.and(Filters.gte("_id", from), Filters.lt("_id", Ids.toDriver(now))));
        };
        List<Document> page = found.into(new ArrayList<>());
        long read = WriterMain.now();
        page.forEach(document -> delayMicros.put(Ids.of(document), read - document.getLong(WriterMain.MADE)));
        checkpoint = query == Query.TIME_WINDOW
                ? now
                : page.stream().map(Ids::of).max(Oid::compareTo).orElse(checkpoint);
        return page.size();
    }

    Result result(List<Oid> stored) {
        long median = delayMicros.values().stream()
                .sorted()
                .skip(delayMicros.size() / 2)
                .findFirst()
                .orElseThrow();
        return new Result(
                stored.stream().filter(id -> !delayMicros.containsKey(id)).collect(Collectors.toSet()),
                Duration.of(median, ChronoUnit.MICROS));
    }
}
