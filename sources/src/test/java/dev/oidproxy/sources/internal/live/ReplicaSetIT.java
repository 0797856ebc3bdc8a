package dev.oidproxy.sources.internal.live;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.sources.internal.live.Seen.documents;
import static dev.oidproxy.sources.internal.live.Seen.idsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.mongodb.MongoNamespace;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.UpdateOptions;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage.Kind;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each way of reading, on a replica set with authentication. */
@Tag("clusters")
class ReplicaSetIT {
    private static final String PASSWORD = "reader-secret";
    private static final int WIRE_VERSION_OF_5 = 13;

    private static ReplicaSet set;
    private static MongoClient root;
    private static boolean modern;

    private final String name = TestServers.newDatabase();
    private final MongoDatabase database = root.getDatabase(name);
    private final MongoCollection<Document> orders = database.getCollection("orders");

    @BeforeAll
    static void start() {
        set = ReplicaSet.start(1, ServerOptions.forTests().withAuth());
        root = set.client();
        modern = set.primary()
                        .run(json("{isMaster: 1}"))
                        .getInt32("maxWireVersion")
                        .getValue()
                >= WIRE_VERSION_OF_5;
    }

    @AfterAll
    static void stop() {
        root.close();
        set.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"OPLOG", "CHANGE_STREAM"})
    void givesEveryInsertOnceInTheOrderOfCommit(Kind kind) throws IOException {
        Instant before = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        List<Document> early = documents(3);
        List<Document> batch = documents(1500);
        List<Document> single = documents(1);
        orders.insertMany(batch);
        try (ClientSession committed = root.startSession();
                ClientSession aborted = root.startSession()) {
            committed.startTransaction();
            orders.insertMany(committed, early);
            aborted.startTransaction();
            orders.insertMany(aborted, documents(2));
            orders.insertOne(single.get(0));
            aborted.abortTransaction();
            committed.commitTransaction();
        }
        orders.updateMany(json("{}"), json("{$set: {paid: true}}"));
        orders.replaceOne(batch.get(0), new Document("replaced", true));
        orders.deleteOne(batch.get(1));

        Seen seen = read(kind);

        assertThat(seen.ids()).isEqualTo(idsOf(joined(batch, single, early)));
        assertThat(seen.ids(Arrival::transaction)).isEqualTo(idsOf(early));
        assertThat(seen.arrivals).hasSizeLessThan(200).allSatisfy(run -> {
            assertThat(run.isCommit()).isTrue();
            assertThat(run.origin()).isEqualTo(Origin.UNKNOWN);
            assertThat(Micros.instant(run.time())).isBetween(before, seen.coverage.to());
            assertThat(Micros.instant(run.time())).isAfterOrEqualTo(seen.coverage.from());
        });
        assertThat(seen.coverage.kind()).isEqualTo(kind);
        assertThat(seen.notes()).doesNotContain("rolled off");
        assertThat(seen.progress).hasSizeGreaterThan(1).isSorted().endsWith(1.0);
    }

    @Test
    void aTransactionLargerThanAnEntryComesWholeAtItsCommit() throws IOException {
        database.createCollection("orders");
        List<Document> large = documents(20);
        large.forEach(document -> document.put("text", "x".repeat(1 << 20)));
        try (ClientSession session = root.startSession()) {
            session.withTransaction(() -> orders.insertMany(session, large));
        }
        assertThat(root.getDatabase("local").getCollection("oplog.rs").countDocuments(json("{'o.partialTxn': true}")))
                .isPositive();

        for (Kind kind : List.of(Kind.OPLOG, Kind.CHANGE_STREAM)) {
            long sent = bytesSent();
            Seen seen = read(kind);

            assertThat(seen.ids(Arrival::transaction)).isEqualTo(idsOf(large));
            assertThat(seen.arrivals)
                    .map(Arrival::time)
                    .containsOnly(seen.arrivals.get(0).time());
            assertThat(bytesSent() - sent).as("no contents were fetched").isLessThan(1 << 20);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OPLOG", "CHANGE_STREAM", "SCAN"})
    void knowsTheIdsThatTheServerMade(Kind kind) throws IOException {
        List<Document> own = documents(2);
        orders.insertMany(own);
        orders.updateOne(json("{n: 1}"), json("{$set: {by: 'upsert'}}"), new UpdateOptions().upsert(true));
        database.runCommand(json("{insert: 'orders', documents: [{by: 'insert'}]}"));
        database.getCollection("source").insertMany(documents(3));
        database.getCollection("source")
                .aggregate(List.of(json("{$project: {_id: 0, by: 'merge'}}"), json("{$merge: 'orders'}")))
                .toCollection();
        List<ObjectId> made = idsOf(orders.find(json("{by: {$exists: true}}")).into(new ArrayList<>()));

        Seen seen = Seen.of(set.uri(), kind, name + ".orders");

        assertThat(made).hasSize(5);
        assertThat(seen.ids()).hasSize(7).startsWith(own.get(0).getObjectId("_id"));
        assertThat(seen.ids(run -> run.origin() == Origin.SERVER)).isEqualTo(modern ? made : List.of());
        assertThat(seen.ids(Arrival::transaction)).isEmpty();
        assertThat(seen.notes()).contains(modern ? "since it last started" : "does not tell its generator");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPLOG", "CHANGE_STREAM"})
    void followsDropsAndRenames(Kind kind) throws IOException {
        orders.insertMany(documents(1));
        orders.drop();
        orders.insertMany(documents(1));
        orders.aggregate(List.of(json("{$out: 'totals'}"))).toCollection();
        orders.renameCollection(new MongoNamespace(name, "old"));
        database.getCollection("totals").drop();
        database.drop();
        // A document may have the fields of a command.
        orders.insertOne(new Document("drop", 1).append("applyOps", "x").append("to", List.of()));

        Seen seen = read(kind);

        assertThat(seen.story)
                .map(step -> step.replace(name, "db"))
                .containsExactly(
                        "insert db.orders",
                        "drop db.orders",
                        "insert db.orders",
                        "drop db.totals",
                        "rename db.orders db.old",
                        "drop db.totals",
                        "drop db.old",
                        "drop db",
                        "insert db.orders");
        assertThat(seen.notes()).contains("by $out").contains(name + ".totals");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPLOG", "CHANGE_STREAM", "SCAN"})
    void countsOtherTypesOfIdAndLeavesOutViewsAndBuckets(Kind kind) throws IOException {
        orders.insertMany(List.of(
                new Document("_id", 1),
                new Document("_id", new ObjectId().toHexString()),
                new Document("_id", "name"),
                new Document("_id", new Document("_id", new ObjectId()))));
        database.createView("view", "orders", List.of());
        if (modern) {
            database.runCommand(json("{create: 'readings', timeseries: {timeField: 't'}}"));
            database.runCommand(json("{insert: 'readings', documents: [{t: {$date: 1700000000000}}]}"));
        }

        Seen seen = read(kind);

        assertThat(seen.arrivals).isEmpty();
        assertThat(seen.others)
                .extracting(OtherIds::type, OtherIds::count)
                .containsExactly(
                        tuple(IdType.INT, 1),
                        tuple(IdType.HEX_STRING, 1),
                        tuple(IdType.STRING, 1),
                        tuple(IdType.OBJECT, 1));
    }

    @ParameterizedTest
    @EnumSource(names = {"OPLOG", "CHANGE_STREAM", "SCAN"})
    void readsOnlyTheSelectedNamespaces(Kind kind) throws IOException {
        for (String collection : List.of("a+(b).é", "a+(b).é2", "aab.é", "z1", "z22")) {
            database.getCollection(collection).insertMany(documents(2));
        }
        root.getDatabase(name + "x").getCollection("z1").insertMany(documents(2));

        assertThat(Seen.of(set.uri(), kind, name + ".a+(b).é", name + ".z?").story)
                .containsOnly("insert " + name + ".a+(b).é", "insert " + name + ".z1");
        assertThat(Seen.of(set.uri(), kind, name + "x*.z1", name + ".z22").story)
                .containsOnly("insert " + name + "x.z1", "insert " + name + ".z22");
        Seen byPath = Seen.of(set.uri() + "/" + name + "x?authSource=admin", kind);
        assertThat(byPath.story).containsOnly("insert " + name + "x.z1");
        assertThat(byPath.notes()).contains("Only the database " + name + "x was read");
    }

    @Test
    void readsOnlyTheSelectedPeriod() throws IOException {
        orders.insertMany(documents(1));
        Instant from = nextSecond();
        List<Document> within = documents(2);
        orders.insertMany(within);
        Instant to = nextSecond();
        orders.insertMany(documents(1));

        for (Kind kind : List.of(Kind.OPLOG, Kind.CHANGE_STREAM, Kind.SCAN)) {
            Seen seen = Seen.of(set.uri(), kind, new Selection(List.of(name + ".*"), List.of(), from, to));
            assertThat(seen.ids()).as("%s", kind).isEqualTo(idsOf(within));
            assertThat(List.of(seen.coverage.from(), seen.coverage.to())).containsExactly(from, to);

            Selection future = new Selection(List.of(), List.of(), Instant.parse("2200-01-01T00:00:00Z"), null);
            assertThat(Seen.of(set.uri(), kind, future).arrivals).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"OPLOG", "CHANGE_STREAM"})
    void endsWhileWritesGoOn(Kind kind) throws IOException {
        List<Document> first = documents(5);
        orders.insertMany(first);
        AtomicBoolean reading = new AtomicBoolean(true);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            while (reading.get()) {
                orders.insertMany(documents(1));
            }
        });
        try {
            assertThat(read(kind).ids()).containsSequence(idsOf(first));
        } finally {
            reading.set(false);
            writer.join();
        }
    }

    @Test
    void prefersTheOplogAndWritesNothing() throws IOException {
        orders.insertMany(documents(1));
        long writes = writes();

        assertThat(Seen.of(set.uri(), null, name + ".*").coverage.kind()).isEqualTo(Kind.OPLOG);
        read(Kind.CHANGE_STREAM);
        read(Kind.SCAN);

        assertThat(writes()).isEqualTo(writes);
    }

    @Test
    void aUserWithOnlyReadOnOneDatabaseGetsItsChangeStream() throws IOException {
        List<Document> mine = documents(3);
        orders.insertMany(mine);
        root.getDatabase(name + "x").getCollection("orders").insertMany(documents(1));
        String uri = user("[{role: 'read', db: '%s'}]".formatted(name));

        Seen seen = Seen.of(uri, null);

        assertThat(seen.coverage.kind()).isEqualTo(Kind.CHANGE_STREAM);
        assertThat(seen.ids()).isEqualTo(idsOf(mine));
        assertThat(seen.notes())
                .contains("the user may not read local.oplog.rs")
                .contains("Only what the user may watch was read: " + name + ".");
        assertThat(seen.coverage.toString()).doesNotContain(PASSWORD);
        assertThatThrownBy(() -> Seen.of(uri, Kind.OPLOG))
                .hasMessageContaining("the oplog cannot be read, since the user may not read local.oplog.rs")
                .hasMessageNotContaining(PASSWORD);
        assertThatThrownBy(() -> Seen.of(uri, null, name + "x.orders")).hasMessageContaining("grant the role read");
    }

    @Test
    void theStreamsOfADatabaseAndOfACollectionAreMergedInOrder() throws IOException {
        MongoCollection<Document> other = root.getDatabase(name + "x").getCollection("other");
        List<Document> all = documents(8);
        for (int i = 0; i < all.size(); i++) {
            if (i == 4) {
                other.drop();
            }
            (i % 2 == 0 ? orders : other).insertOne(all.get(i));
        }
        String role = role(name + "x", "other", "'find', 'changeStream'");

        Seen seen = Seen.of(user("[{role: 'read', db: '%s'}, '%s']".formatted(name, role)), null);

        assertThat(seen.ids()).isEqualTo(idsOf(all));
        assertThat(seen.story.get(4)).isEqualTo("drop " + name + "x.other");
    }

    @Test
    void aUserWhoMayOnlyFindGetsAScan() throws IOException {
        List<Document> all = documents(3);
        orders.insertMany(List.of(all.get(2), all.get(0), all.get(1)));
        database.getCollection("inbox").insertMany(documents(1));
        String roles = "['%s', '%s']".formatted(role(name, "orders", "'find'"), role(name, "inbox", "'insert'"));

        Seen seen = Seen.of(user(roles), null);

        assertThat(seen.coverage.kind()).isEqualTo(Kind.SCAN);
        assertThat(seen.ids(run -> !run.timed())).isEqualTo(idsOf(List.of(all.get(2), all.get(0), all.get(1))));
        assertThat(seen.notes())
                .contains("may not open a change stream")
                .contains("The user may not read " + name + ".inbox.");
    }

    @Test
    void saysWhatIsWrongWithALogin() {
        String powerless = user("[]");

        assertThatThrownBy(() -> Seen.of(set.anonymousUri(), null)).hasMessageContaining("it requires a login");
        assertThatThrownBy(() -> Seen.of(powerless, null)).hasMessageContaining("grant the role read");
        assertThatThrownBy(() -> Seen.of(powerless.replace(PASSWORD, "wrong-secret"), null))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("check the password")
                .hasMessageNotContaining("secret");
    }

    private Seen read(Kind kind) throws IOException {
        return Seen.of(set.uri(), kind, name + ".*");
    }

    private String user(String roles) {
        set.primary().run(json("{createUser: '%s', pwd: '%s', roles: %s}", name, PASSWORD, roles));
        return "mongodb://" + name + ":" + PASSWORD + "@" + set.addresses().get(0);
    }

    private static String role(String database, String collection, String actions) {
        String role = database + collection;
        set.primary()
                .run(json(
                        "{createRole: '%s', roles: [], privileges: [{resource: {db: '%s', collection: '%s'}, actions: [%s]}]}",
                        role, database, collection, actions));
        return role;
    }

    private static long bytesSent() {
        BsonDocument status = set.primary().run(json("{serverStatus: 1}"));
        return status.getDocument("network").getNumber("bytesOut").longValue();
    }

    /** The server keeps its sessions, keys and the like in {@code config} and {@code admin} on its own. */
    private static long writes() {
        return root.getDatabase("local")
                .getCollection("oplog.rs")
                .countDocuments(json("{op: {$ne: 'n'}, ns: {$not: /^(config\\.|admin\\.system\\.keys)/}}"));
    }

    private static Instant nextSecond() {
        Instant next = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
        await().until(() -> Instant.now().isAfter(next.plusMillis(20)));
        return next;
    }

    @SafeVarargs
    private static List<Document> joined(List<Document>... parts) {
        List<Document> all = new ArrayList<>();
        for (List<Document> part : parts) {
            all.addAll(part);
        }
        return all;
    }
}
