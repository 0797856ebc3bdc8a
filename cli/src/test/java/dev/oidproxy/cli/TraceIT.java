package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.MongoNamespace;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** One history, traced in a proxy's log and in the database behind it. */
class TraceIT {
    private static final long NOW = Instant.now().getEpochSecond();
    private static final String HIGHER = id(0, 1);
    private static final String LATE = id(-5, 2);
    private static final String IN_TRANSACTION = id(1, 3);
    private static final String DELETED = id(2, 4);
    private static final String AFTER_DROP = id(-9, 5);
    private static final String NEVER = id(3, 6);

    private static ReplicaSet set;
    private static String log;
    private static String byServer;

    @BeforeAll
    static void write(@TempDir Path directory) throws IOException {
        set = ReplicaSet.start(1, ServerOptions.forTests());
        log = directory.toString();
        try (ProxyLauncher.Running proxy = TestCli.PROXIES.startBefore(set.uri(), directory, Map.of());
                MongoClient client = MongoClients.create(proxy.uri());
                ClientSession session = client.startSession()) {
            MongoCollection<Document> orders = client.getDatabase("shop").getCollection("orders");
            orders.insertMany(List.of(document(HIGHER), document(id(0, 2))));
            orders.insertOne(document(LATE));
            session.withTransaction(() -> orders.insertOne(session, document(IN_TRANSACTION)));
            orders.insertOne(document(DELETED));
            orders.deleteOne(document(DELETED));
            byServer = orders.updateOne(Filters.eq("k", 1), Updates.set("v", 1), new UpdateOptions().upsert(true))
                    .getUpsertedId()
                    .asObjectId()
                    .getValue()
                    .toHexString();
            MongoCollection<Document> carts = client.getDatabase("shop").getCollection("carts");
            carts.insertOne(document(id(0, 7)));
            carts.drop();
            carts.insertOne(document(AFTER_DROP));
            carts.renameCollection(new MongoNamespace("shop.baskets"));
        }
    }

    @AfterAll
    static void stop() {
        set.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"oplog", "change-stream"})
    void aDatabasesHistoryTellsWhatOvertookAnId(String source) {
        Invocation trace = Invocation.of("trace", LATE, IN_TRANSACTION, DELETED, set.uri(), "--source", source);

        assertThat(oneLine(trace))
                .containsSubsequence(
                        LATE,
                        "stored in shop.orders visible",
                        "overtaken by 2 higher ids. The first was " + HIGHER,
                        "not seen A database records no reads",
                        IN_TRANSACTION,
                        "stored in shop.orders, in a transaction",
                        "Nothing that was read overtook it",
                        DELETED,
                        "stored in shop.orders");
        assertThat(trace.status()).isEqualTo(Exit.OK);
    }

    @Test
    void aScanClaimsNoTime() {
        JsonNode trace = json(LATE, set.uri(), "--source", "scan");

        assertThat(trace.at("/stored/0/higherBefore").asInt()).isEqualTo(2);
        assertThat(trace.at("/stored/0/committed").isNull()).isTrue();
        assertThat(trace.at("/searched/what").asString()).startsWith("a scan of the collections");
    }

    @Test
    void theServersOwnIdIsKnownByItsGenerator() {
        // MongoDB 4.2 does not tell its generator.
        boolean told = set.primary().run(BsonDocument.parse("{isMaster: 1}")).containsKey("topologyVersion");

        assertThat(json(byServer, set.uri()).get("origin").asString()).isEqualTo(told ? "server" : "");
    }

    @Test
    void anIdThatIsNotThereIsToldWithWhatWasSearched() {
        Invocation trace = Invocation.of("trace", NEVER, set.uri(), "--ns", "shop.orders");

        assertThat(oneLine(trace)).contains(NEVER + " is not in the selected part of the oplog (mongodb://");
        assertThat(trace.status()).isEqualTo(Exit.FOUND);
    }

    @Test
    void idsFromBeforeADropOvertakeNothing() {
        assertThat(json(AFTER_DROP, log).at("/uses/0/overtakenBy").isNull()).isTrue();
        assertThat(json(AFTER_DROP, set.uri()).at("/stored/0/higherBefore").asInt())
                .isZero();
        assertThat(json(LATE, log).at("/uses/0/overtakenBy/count").asInt()).isEqualTo(2);
    }

    @Test
    void theDatabaseSaysWhetherALoggedDocumentIsThereNow() {
        Invocation there = Invocation.of("trace", LATE, AFTER_DROP, log, "--db", set.uri());
        Invocation gone = Invocation.of("trace", DELETED, log, "--db", set.uri(), "--format", "json");

        assertThat(oneLine(there)).containsSubsequence("It is in shop.orders now.", "It is in shop.baskets now.");
        assertThat(there.status()).isEqualTo(Exit.OK);
        assertThat(gone.json().at("/uses/0/outcome").asString()).isEqualTo("stored");
        assertThat(gone.json().at("/now/present").asBoolean()).isFalse();
        assertThat(gone.status()).isEqualTo(Exit.FOUND);
    }

    private static JsonNode json(String id, String... more) {
        List<String> words = new ArrayList<>(List.of("trace", "--format", "json", id));
        words.addAll(List.of(more));
        return Invocation.of(words.toArray(String[]::new)).json();
    }

    private static String oneLine(Invocation trace) {
        return (trace.out() + trace.err()).replaceAll("\\s+", " ");
    }

    private static String id(long secondsFromNow, int counter) {
        return Oid.of(NOW + secondsFromNow, 0xaa_0000_00aaL + (secondsFromNow << 24), counter)
                .toString();
    }

    private static Document document(String id) {
        return new Document("_id", new ObjectId(id));
    }
}
