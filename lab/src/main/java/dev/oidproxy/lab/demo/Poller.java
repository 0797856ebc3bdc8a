package dev.oidproxy.lab.demo;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * The reader of many an export job: {@code find({_id: {$gt: last}}).sort({_id: 1}).limit(1000)} every 100 ms, and at
 * once again after a full page.
 */
final class Poller {
    static final int LIMIT = 1000;
    static final int PAUSE_MILLIS = 100;

    private final MongoCollection<Document> collection;
    private final Map<Oid, Long> delayMicros = new HashMap<>();
    private @Nullable Oid last;

    /** @param medianDelay from the making of a document to its reading, over those that were read */
    record Result(Set<Oid> lost, Duration medianDelay) {}

    Poller(MongoCollection<Document> collection) {
        this.collection = collection;
    }

    /** Reads until it has passed the highest id, which is known once the writers have ended. */
    void run(CompletableFuture<Oid> highest) throws IOException {
        while (last == null || !highest.isDone() || last.isBelow(highest.join())) {
            if (readPage() < LIMIT) {
                Pause.millis(PAUSE_MILLIS);
            }
        }
    }

    private int readPage() {
        Bson filter = last == null ? new Document() : Filters.gt("_id", Ids.toDriver(last));
        List<Document> page = collection
                .find(filter)
                .sort(Sorts.ascending("_id"))
                .limit(LIMIT)
                .into(new ArrayList<>());
        long now = WriterMain.now();
        for (Document document : page) {
            last = Ids.of(document);
            delayMicros.put(last, now - document.getLong(WriterMain.MADE));
        }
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
