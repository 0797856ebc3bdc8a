package dev.oidproxy.lab.demo;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Indexes;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import dev.oidproxy.lab.wire.Documents;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.RawBsonDocument;

/** Ways of writing that make a poller lose documents. */
enum Workload {
    MIXED("five mixed writers, one 3 s slow", "assign"),
    TWO_DRIVERS("two drivers, both clocks right", "assign"),
    SERVER_BATCHES("server's ids, 8 x batches of 200", "observe"),
    PROXY_BATCHES("proxy's ids, batches of 20,000", "assign"),
    TRANSACTIONS("server's ids, 4 s transactions", "observe");

    private static final int SINGLE_PAUSE_MILLIS = 10;
    private static final int TRANSACTION_MILLIS = 4000;

    final String description;
    final String mode;

    /** Connected, and ready to write until a time in milliseconds since 1970. */
    @FunctionalInterface
    interface Writer {
        void writeUntil(long end) throws IOException;
    }

    @FunctionalInterface
    interface Step {
        void run() throws IOException;
    }

    Workload(String description, String mode) {
        this.description = description;
        this.mode = mode;
    }

    List<Writer> prepare(Station proxy, String collection) throws IOException {
        MongoCollection<RawBsonDocument> raw = proxy.rawCollection("without-ids", collection);
        // Also creates the collection, which older servers cannot do in a transaction.
        raw.createIndex(Indexes.ascending(this == MIXED ? WriterMain.MADE : "_id"));
        Writer singles = repeat(SINGLE_PAUSE_MILLIS, () -> raw.insertOne(document()));
        return switch (this) {
            case MIXED -> {
                List<Writer> writers = processes(
                        proxy,
                        collection,
                        WriterProcess.THREE.get(0),
                        WriterProcess.THREE.get(1),
                        WriterProcess.Role.slow("slow-clock", Skew.SECONDS_BEHIND));
                writers.add(singles);
                writers.add(repeat(
                        SINGLE_PAUSE_MILLIS,
                        () -> raw.updateOne(document(), Updates.set("n", 1), new UpdateOptions().upsert(true))));
                yield writers;
            }
            case TWO_DRIVERS -> processes(proxy, collection, WriterProcess.THREE.get(0), WriterProcess.THREE.get(1));
            case SERVER_BATCHES ->
                Collections.nCopies(8, repeat(100, () -> raw.insertMany(Collections.nCopies(200, document()))));
            case PROXY_BATCHES ->
                List.of(singles, repeat(1000, () -> raw.insertMany(Collections.nCopies(20_000, document()))));
            case TRANSACTIONS -> {
                MongoClient client = proxy.client("transactions");
                MongoCollection<RawBsonDocument> target = proxy.rawCollection("transactions", collection);
                yield List.of(singles, repeat(0, () -> transaction(client, target)));
            }
        };
    }

    private static List<Writer> processes(Station proxy, String collection, WriterProcess.Role... roles)
            throws IOException {
        List<Writer> writers = new ArrayList<>();
        for (WriterProcess process : proxy.writers(collection, List.of(roles))) {
            writers.add(end -> process.insertUntil(end, SINGLE_PAUSE_MILLIS));
        }
        return writers;
    }

    private static void transaction(MongoClient client, MongoCollection<RawBsonDocument> collection)
            throws IOException {
        try (ClientSession session = client.startSession()) {
            session.startTransaction();
            collection.insertMany(session, Collections.nCopies(100, document()));
            Pause.millis(TRANSACTION_MILLIS);
            session.commitTransaction();
        }
    }

    static Writer repeat(int pauseMillis, Step step) {
        return end -> {
            do {
                step.run();
                Pause.millis(pauseMillis);
            } while (System.currentTimeMillis() < end);
        };
    }

    static RawBsonDocument document() {
        return new RawBsonDocument(Documents.bytes(new BsonDocument(WriterMain.MADE, new BsonInt64(WriterMain.now()))));
    }
}
