package dev.oidproxy.proxy;

import static dev.oidproxy.proxy.Traffic.withoutIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.MongoException;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** An application that goes on inserting with majority writes: one document with an id, then three without. */
final class SteadyWriter implements AutoCloseable {
    private final AtomicInteger acknowledged = new AtomicInteger();
    private final List<MongoException> failures = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> running;
    private volatile boolean stopping;

    SteadyWriter(MongoClient client, String database) {
        // A first retry may go to the primary that is stepping down. With a time limit the driver tries again.
        MongoCollection<Document> collection = client.getDatabase(database)
                .getCollection("c")
                .withWriteConcern(WriteConcern.MAJORITY)
                .withTimeout(1, TimeUnit.MINUTES);
        running = CompletableFuture.runAsync(() -> write(collection), task -> new Thread(task).start());
    }

    private void write(MongoCollection<Document> collection) {
        while (!stopping) {
            try {
                collection.insertOne(new Document());
                acknowledged.incrementAndGet();
                collection.withDocumentClass(RawBsonDocument.class).insertMany(withoutIds(3));
                acknowledged.addAndGet(3);
            } catch (MongoException e) {
                failures.add(e);
            }
        }
    }

    void awaitProgress() {
        int before = acknowledged.get();
        await().until(() -> acknowledged.get() >= before + 12);
    }

    /** Stops, and returns how many documents were acknowledged. No insert may have failed. */
    int finish() {
        close();
        assertThat(failures).isEmpty();
        return acknowledged.get();
    }

    @Override
    public void close() {
        stopping = true;
        running.join();
    }
}
