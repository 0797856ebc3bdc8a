package dev.oidproxy.bench.fleet;

import com.mongodb.MongoException;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.faults.Period;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.Document;
import org.bson.types.ObjectId;

/** A job that follows the collection by {@code _id}. It saves its position after each whole read, and never goes back. */
final class Reader {
    private static final int PAGE = 100;
    private static final int REST_MILLIS = 100;

    enum Kind {
        /** Pages upward from the last id that it got. */
        SORTED,
        /** Asks for all above the highest id that it got. */
        UNSORTED,
        /** Reads from the end of its last range to the present second, by its own clock. */
        WINDOW
    }

    final String name;
    final Map<ObjectId, Long> received = new ConcurrentHashMap<>();
    final AtomicInteger reads = new AtomicInteger();
    final AtomicInteger errors = new AtomicInteger();

    private final Kind kind;
    private final MongoCollection<Document> collection;
    private volatile ObjectId position = presentSecond();

    Reader(String name, Kind kind, MongoClient client) {
        this.name = name;
        this.kind = kind;
        this.collection = Database.collection(client);
    }

    ObjectId position() {
        return position;
    }

    void poll() {
        try {
            if (read() >= PAGE) {
                return;
            }
        } catch (MongoException e) {
            errors.incrementAndGet();
        }
        Wait.millis(REST_MILLIS);
    }

    private int read() {
        ObjectId present = presentSecond();
        if (kind == Kind.WINDOW && present.compareTo(position) <= 0) {
            return 0;
        }
        FindIterable<Document> query = switch (kind) {
            case SORTED ->
                collection
                        .find(Filters.gt("_id", position))
                        .sort(Sorts.ascending("_id"))
                        .limit(PAGE);
            case UNSORTED -> collection.find(Filters.gt("_id", position));
            case WINDOW -> collection.find(Filters.and(Filters.gte("_id", position), Filters.lt("_id", present)));
        };
        List<ObjectId> ids = query.map(found -> found.getObjectId("_id")).into(new ArrayList<>());
        long now = Period.now();
        ids.forEach(id -> received.putIfAbsent(id, now));
        if (kind == Kind.WINDOW) {
            position = present;
        } else if (!ids.isEmpty()) {
            position = Collections.max(ids);
        }
        reads.incrementAndGet();
        return ids.size();
    }

    private static ObjectId presentSecond() {
        return ObjectId.getSmallestWithDate(Date.from(Instant.now()));
    }
}
