package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real poller loses documents to real writers; {@code export --missed} is compared with the database. */
class MissedIT {
    /** Counted in the ids that the poller has read, so that a busy machine only makes the test longer. */
    private static final int WRITING_SECONDS = 4;

    private interface Writer {
        void write(MongoClient client, MongoCollection<RawBsonDocument> orders) throws InterruptedException;
    }

    @TempDir
    private Path log;

    private volatile ObjectId first;
    private volatile ObjectId last;
    private volatile boolean awaitsCommit;

    /** The second in the bound of the last poll. The proxy learns how far a read went only from the next. */
    private volatile long polledFrom;

    /** The driver adds no id to a raw document. */
    private static Writer withoutIds(int batch) {
        return (client, orders) -> orders.insertMany(Collections.nCopies(batch, RawBsonDocument.parse("{}")));
    }

    private static Writer withClock(long generator, int offset) {
        IdGenerator ids = new IdGenerator(
                IdScheme.STANDARD,
                generator,
                0,
                InstantSource.offset(InstantSource.system(), Duration.ofSeconds(offset)));
        return (client, orders) -> orders.insertOne(RawBsonDocument.parse("{_id: {$oid: '" + ids.next() + "'}}"));
    }

    @Test
    void clientsAndTheProxyMakeTheIds() throws Exception {
        MissedRows missed = run(
                TestServers.shared(),
                "assign",
                List.of(withClock(0x10_0000_0000L, 0), withClock(0xf0_0000_0000L, -3), withoutIds(300)));

        assertThat(missed.certain()).isNotEmpty();
    }

    @Test
    void theServerMakesSomeIds() throws Exception {
        MissedRows missed = run(
                TestServers.shared(),
                "observe",
                List.of(withClock(0xff_ffff_fff0L, 0), withoutIds(20), withoutIds(20)));

        assertThat(missed.rows())
                .anyMatch(row -> row.get("id").isNull() && row.get("count").asInt() == 20);
    }

    @Test
    @Tag("clusters")
    void theServerMakesTheIdsOfLongTransactions() throws Exception {
        awaitsCommit = true;
        Writer slowly = (client, orders) -> {
            try (ClientSession session = client.startSession()) {
                session.startTransaction();
                orders.insertMany(session, Collections.nCopies(10, RawBsonDocument.parse("{}")));
                long opened = Instant.now().getEpochSecond();
                // The range of these ids may reach into the next second, and a certain miss needs a second more.
                await().atMost(Duration.ofMinutes(1)).until(() -> !isWriting() || polledFrom > opened + 2);
                session.commitTransaction();
                awaitsCommit = false;
            }
        };
        try (ReplicaSet set = ReplicaSet.start(1, ServerOptions.forTests())) {
            assertThat(run(set, "observe", List.of(slowly, withoutIds(1))).certain())
                    .isNotEmpty();
        }
    }

    private MissedRows run(Deployment server, String mode, List<Writer> writers) throws Exception {
        String database = TestServers.newDatabase();
        TreeSet<ObjectId> lost = new TreeSet<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        try (MongoClient direct = server.client();
                ProxyLauncher.Running proxy = new InProcessProxy()
                        .start(Map.of(
                                "upstream",
                                server.uri(),
                                "listen",
                                "127.0.0.1:0",
                                "audit-dir",
                                log.toString(),
                                "mode",
                                mode));
                MongoClient writing = client(proxy, "writer");
                MongoClient reading = client(proxy, "poller")) {
            direct.getDatabase(database).createCollection("orders");
            MongoCollection<RawBsonDocument> orders =
                    writing.getDatabase(database).getCollection("orders", RawBsonDocument.class);
            List<Future<?>> work = new ArrayList<>();
            writers.forEach(writer -> work.add(threads.submit(() -> repeat(writer, writing, orders))));
            Set<ObjectId> got = poll(reading.getDatabase(database).getCollection("orders"), work);
            for (Future<?> done : work) {
                done.get();
            }
            direct.getDatabase(database)
                    .getCollection("orders")
                    .find()
                    .forEach(document -> lost.add(document.getObjectId("_id")));
            got.forEach(lost::remove);
        } finally {
            threads.shutdownNow();
        }
        MissedRows missed = MissedRows.of(log);
        assertThat(lost.size()).isPositive();
        missed.assertTrueTo(lost);
        return missed;
    }

    private static MongoClient client(ProxyLauncher.Running proxy, String app) {
        return MongoClients.create(MongoClientSettings.builder()
                .applyConnectionString(new ConnectionString(proxy.uri()))
                .applicationName(app)
                .build());
    }

    private boolean isWriting() {
        return awaitsCommit || first == null || last.getTimestamp() <= first.getTimestamp() + WRITING_SECONDS;
    }

    private Void repeat(Writer writer, MongoClient client, MongoCollection<RawBsonDocument> orders)
            throws InterruptedException {
        for (; isWriting(); Thread.sleep(20)) {
            writer.write(client, orders);
        }
        return null;
    }

    /** Pages until the writers are done and a page comes back empty. */
    private Set<ObjectId> poll(MongoCollection<Document> orders, List<Future<?>> writers) throws InterruptedException {
        Set<ObjectId> got = new HashSet<>();
        for (boolean more = true; more; Thread.sleep(100)) {
            more = !writers.stream().allMatch(Future::isDone);
            long from = last == null ? 0 : last.getTimestamp();
            for (Document document : orders.find(last == null ? Filters.empty() : Filters.gt("_id", last))
                    .sort(Sorts.ascending("_id"))
                    .limit(2000)) {
                last = document.getObjectId("_id");
                got.add(last);
                more = true;
            }
            polledFrom = from;
            first = first == null ? last : first;
        }
        return got;
    }
}
