package dev.oidproxy.lab.demo;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.bson.Document;

/** A writer whose documents land well after the time in their ids. Only the proxy that it uses can know that. */
enum Straggler {
    TRANSACTIONS("4 s transactions", 0, 0),
    SLOW_CLOCK("a clock 3 s slow", 3, 20);

    private static final int TRANSACTION_MILLIS = 4000;
    private static final int TRANSACTION_DOCUMENTS = 200;
    private static final long GENERATORS = 1L << 40;

    final String description;
    final int pauseMillis;
    private final int secondsBehind;

    /** What happens between the making of an id and the moment that lets its document land. */
    @FunctionalInterface
    interface Meanwhile {
        void pass(Oid id) throws IOException;
    }

    /** One insert, or one transaction. */
    @FunctionalInterface
    interface Write {
        void run(Meanwhile meanwhile) throws IOException;
    }

    Straggler(String description, int secondsBehind, int pauseMillis) {
        this.description = description;
        this.secondsBehind = secondsBehind;
        this.pauseMillis = pauseMillis;
    }

    Write connect(Station proxy, String name) throws IOException {
        String app = this == TRANSACTIONS ? "transactions" : "slow-clock";
        MongoCollection<Document> collection = proxy.collection(app, name);
        IdGenerator ids = new IdGenerator(
                IdScheme.STANDARD,
                ThreadLocalRandom.current().nextLong(GENERATORS),
                0,
                InstantSource.offset(InstantSource.system(), Duration.ofSeconds(-secondsBehind)));
        return switch (this) {
            case TRANSACTIONS ->
                meanwhile -> {
                    try (ClientSession session = proxy.client(app).startSession()) {
                        List<Document> batch = Stream.generate(() -> document(ids))
                                .limit(TRANSACTION_DOCUMENTS)
                                .toList();
                        session.startTransaction();
                        collection.insertMany(session, batch);
                        Pause.millis(TRANSACTION_MILLIS);
                        meanwhile.pass(Ids.of(batch.get(0)));
                        session.commitTransaction();
                    }
                };
            case SLOW_CLOCK ->
                meanwhile -> {
                    Document document = document(ids);
                    meanwhile.pass(Ids.of(document));
                    collection.insertOne(document);
                };
        };
    }

    private static Document document(IdGenerator ids) {
        return new Document("_id", Ids.toDriver(ids.next())).append(WriterMain.MADE, WriterMain.now());
    }
}
