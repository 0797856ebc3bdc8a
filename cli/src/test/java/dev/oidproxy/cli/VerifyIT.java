package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.MongoNamespace;
import com.mongodb.WriteConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ShardedCluster;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.verify.Presence;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The log of a real proxy against the server behind it. */
class VerifyIT {
    private static final long STRANGER = 0xbb_0000_00bbL;

    private final String database = TestServers.newDatabase();
    private int counter;

    @TempDir
    private Path log;

    @Test
    void eachKindOfDifferenceIsListedAndNothingElse() throws IOException {
        Deployment server = TestServers.shared();
        try (MongoClient direct = server.client()) {
            MongoCollection<RawBsonDocument> orders = collection(direct, "orders");
            insert(orders, STRANGER, now(), 3);
            List<String> deleted;
            List<String> unconfirmed;
            List<String> bypassed;
            List<String> elsewhere;
            try (ProxyLauncher.Running proxy = start(server, "assign");
                    MongoClient client = MongoClients.create(proxy.uri())) {
                MongoCollection<RawBsonDocument> proxied = collection(client, "orders");
                List<String> recent = insert(proxied, 1, now(), 50);
                List<String> restored = insert(proxied, 2, 1_000_000_000, 5);
                List<String> future = insert(proxied, 3, now() + 86_400, 5);
                withoutIds(proxied, 20);
                proxied.updateOne(Filters.eq("k", 1), Updates.set("v", 1), new UpdateOptions().upsert(true));
                proxied.insertOne(RawBsonDocument.parse("{_id: 'word'}"));
                unconfirmed = insert(proxied.withWriteConcern(WriteConcern.UNACKNOWLEDGED), 1, now(), 2);
                await().until(() -> orders.countDocuments() == 87);
                assertThat(verify(server).ids("present")).isEqualTo(unconfirmed);

                bypassed = insert(orders, STRANGER, now(), 4);
                elsewhere = insert(collection(direct, "other"), STRANGER, now(), 1);
                deleted = List.of(restored.get(1), recent.get(0), recent.get(49), future.get(4));
                deleted.forEach(id -> orders.deleteOne(Filters.eq(new ObjectId(id))));
            }
            insert(orders, STRANGER, now() + 1, 3);

            Verified verified = verify(server);

            assertThat(verified.status()).isEqualTo(Exit.FOUND);
            assertThat(verified.ids("absent")).isEqualTo(deleted);
            assertThat(verified.ids("present")).isEqualTo(unconfirmed);
            assertThat(verified.ids("unlogged"))
                    .hasSize(5)
                    .containsAll(bypassed)
                    .containsAll(elsewhere);
            assertThat(verified.count("checked")).isEqualTo(83);
            assertThat(verified.notes()).contains("no ObjectId for them: 1 document");
            JsonNode writer = verified.summary().get("writers").get(0);
            assertThat(writer.get("generator").asString()).isEqualTo("bb000000bb");
            assertThat(writer.get("count").asInt()).isEqualTo(4);
            assertThat(writer.get("since").asString())
                    .isEqualTo(Oid.parse(bypassed.get(0)).time().toString());
            assertThat(Invocation.of("verify", log.toString(), "--db", server.uri(), "--ns", database + ".*")
                            .out())
                    .startsWith("The database differs from the log: 4 absent (stored, now gone), 5 unlogged")
                    .containsPattern("bb000000bb +" + database + ".orders +4 .* never seen in the log");
        }
    }

    @Test
    void idsThatTheServerMadeForLoggedWritesAreNoBypass() throws IOException {
        serverMakesIds(TestServers.shared());
    }

    @Test
    @Tag("clusters")
    void norAreThoseOfRouters() throws IOException {
        try (ShardedCluster cluster = ShardedCluster.start(ServerOptions.forTests())) {
            cluster.shardByHashedId(database, "orders");
            serverMakesIds(cluster);
        }
    }

    private void serverMakesIds(Deployment server) throws IOException {
        try (MongoClient direct = server.client()) {
            MongoCollection<RawBsonDocument> orders = collection(direct, "orders");
            withoutIds(orders, 7);
            List<String> bypassed;
            try (ProxyLauncher.Running proxy = start(server, "observe");
                    MongoClient client = MongoClients.create(proxy.uri())) {
                IntStream.range(0, 10).forEach(batch -> withoutIds(collection(client, "orders"), 30));
                bypassed = insert(orders, 1, now(), 9);
            }

            assertThat(verify(server).ids("unlogged")).isEqualTo(bypassed);

            bypassed.forEach(id -> orders.deleteOne(Filters.eq(new ObjectId(id))));
            Verified clean = verify(server);
            assertThat(clean.status()).as("%s", clean).isEqualTo(Exit.OK);
            assertThat(clean.count("checked")).isEqualTo(300);

            orders.deleteOne(orders.find().sort(new Document("_id", -1)).first());
            assertThat(verify(server).ids("absent")).containsExactly("1");
        }
    }

    @Test
    void writesThatPassWhileItRunsAreNoDifference() throws IOException {
        Deployment server = TestServers.shared();
        AtomicBoolean writing = new AtomicBoolean(true);
        try (ProxyLauncher.Running proxy = start(server, "observe");
                MongoClient client = MongoClients.create(proxy.uri())) {
            MongoCollection<RawBsonDocument> orders = collection(client, "orders");
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                while (writing.get()) {
                    insert(orders, 1, now(), 1);
                    withoutIds(orders, 1);
                }
            });
            try {
                await().atMost(Duration.ofMinutes(1)).until(() -> orders.countDocuments() > 50);
                Verified verified = verify(server);

                assertThat(verified.rows()).isEmpty();
                assertThat(verified.count("checked")).isGreaterThanOrEqualTo(50);
            } finally {
                writing.set(false);
                writer.join();
            }
        }
    }

    @Test
    void aRenameIsFollowedAndADropIsNamed() throws IOException {
        Deployment server = TestServers.shared();
        List<String> dropped;
        List<String> moved;
        try (ProxyLauncher.Running proxy = start(server, "assign");
                MongoClient client = MongoClients.create(proxy.uri())) {
            dropped = insert(collection(client, "new"), 1, now(), 2);
            collection(client, "new").drop();
            moved = insert(collection(client, "new"), 1, now(), 3);
            collection(client, "new").renameCollection(new MongoNamespace(database, "current"));
            insert(collection(client, "new"), 1, now(), 4);
        }

        Verified verified = verify(server);

        assertThat(verified.rows()).hasSize(2);
        assertThat(verified.ids("absent")).isEqualTo(dropped);
        assertThat(verified.count("checked")).isEqualTo(9);
        assertThat(verified.notes()).contains("according to the log: " + database + ".new");
        DatabaseUri uri = DatabaseUri.parse(server.uri());
        assertThat(Presence.lookUp(uri, Oid.parse(moved.get(0)), List.of(database + ".new"))
                        .sentence())
                .contains("It is in", database + ".current");
    }

    @Test
    @Tag("clusters")
    void aUserWhoMayOnlyReadOneDatabaseChecksThatOne() throws IOException {
        try (ReplicaSet set = ReplicaSet.start(1, ServerOptions.forTests().withAuth());
                MongoClient direct = set.client()) {
            direct.getDatabase(database)
                    .runCommand(Document.parse("{createUser: 'ann', pwd: 'only-reads', roles: ['read']}"));
            direct.getDatabase(database).createCollection("orders");
            List<String> committed;
            List<String> bypassed;
            try (ProxyLauncher.Running proxy = start(set, "assign");
                    MongoClient client = MongoClients.create(proxy.uri()
                            .replace("://", "://" + ServerOptions.USER + ":" + ServerOptions.PASSWORD + "@"));
                    ClientSession session = client.startSession()) {
                MongoCollection<Document> orders = client.getDatabase(database).getCollection("orders");
                session.startTransaction();
                orders.insertOne(session, new Document());
                session.abortTransaction();
                Document kept = new Document();
                session.withTransaction(() -> orders.insertOne(session, kept));
                committed = List.of(kept.getObjectId("_id").toHexString());
                client.getDatabase("secret").getCollection("plans").insertOne(new Document());
                bypassed = insert(collection(direct, "orders"), STRANGER, now(), 2);
            }
            String ann = "mongodb://ann:only-reads@" + set.addresses().get(0) + "/?authSource=" + database;

            Verified verified = Verified.of(log, ann);

            assertThat(verified.rows()).hasSize(2);
            assertThat(verified.ids("unlogged")).isEqualTo(bypassed);
            assertThat(verified.count("checked")).isEqualTo(1);
            assertThat(verified.notes()).contains("may not read them: secret.plans");
            assertThat(Presence.lookUp(DatabaseUri.parse(ann), Oid.parse(committed.get(0)), List.of())
                            .foundIn())
                    .containsExactly(database + ".orders");
            for (String refused : List.of(ann.replace("only-reads", "only-reads2"), set.anonymousUri())) {
                Invocation run = Invocation.of("verify", log.toString(), "--db", refused);
                assertThat(run.status()).isEqualTo(Exit.COULD_NOT_RUN);
                assertThat(run.err()).contains("login").doesNotContain("only-reads");
            }
            Invocation secret = Invocation.of("verify", log.toString(), "--db", ann, "--ns", "secret.*");
            assertThat(secret.status()).isEqualTo(Exit.COULD_NOT_RUN);
            assertThat(secret.err()).contains("may not read");
        }
    }

    /** Returns when the log's first second, of which nothing is judged, is over, and no write can be taken for one of it. */
    private ProxyLauncher.Running start(Deployment server, String mode) throws IOException {
        ProxyLauncher.Running proxy = TestCli.PROXIES.startBefore(server.uri(), log, Map.of("mode", mode));
        Instant clear = Instant.ofEpochSecond(now() + 1).plusMillis(100);
        await().until(() -> Instant.now().isAfter(clear));
        return proxy;
    }

    private Verified verify(Deployment server) {
        return Verified.of(log, server.uri(), "--ns", database + ".*");
    }

    private MongoCollection<RawBsonDocument> collection(MongoClient client, String name) {
        return client.getDatabase(database).getCollection(name, RawBsonDocument.class);
    }

    private List<String> insert(MongoCollection<RawBsonDocument> into, long generator, long second, int count) {
        List<String> ids = IntStream.range(0, count)
                .mapToObj(i -> Oid.of(second, generator, counter++).toString())
                .toList();
        into.insertMany(ids.stream()
                .map(id -> RawBsonDocument.parse("{_id: {$oid: '" + id + "'}}"))
                .toList());
        return ids;
    }

    /** The driver adds no id to a raw document. */
    private static void withoutIds(MongoCollection<RawBsonDocument> into, int count) {
        into.insertMany(Collections.nCopies(count, RawBsonDocument.parse("{}")));
    }

    private static long now() {
        return Instant.now().getEpochSecond();
    }
}
