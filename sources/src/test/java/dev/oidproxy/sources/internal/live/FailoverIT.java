package dev.oidproxy.sources.internal.live;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.sources.internal.live.Seen.documents;
import static dev.oidproxy.sources.internal.live.Seen.idsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import dev.oidproxy.audit.internal.pipeline.Coverage.Kind;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.bson.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The member that is being read fails after its first batch. The tests share a set, and the last leaves it short. */
@Tag("clusters")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FailoverIT {
    private static final List<Kind> KINDS = List.of(Kind.OPLOG, Kind.CHANGE_STREAM, Kind.SCAN);

    private static final int LONG_IDS = 18;
    private static final List<Document> ORDERS = documents(LONG_IDS);
    private static final ExecutorService THREADS = Executors.newCachedThreadPool();

    private static ReplicaSet set;
    private static MongoClient client;

    @BeforeAll
    static void start() {
        set = ReplicaSet.startSteady(
                List.of("{}", "{}", "{priority: 0, tags: {use: 'reports'}}"), ServerOptions.forTests());
        client = set.client();
        Histories.awaitWholeSecond(set);
        fill("orders", ORDERS, new WriteConcern(3));
        Histories.awaitApplied(set);
    }

    @AfterAll
    static void stop() {
        THREADS.shutdownNow();
        client.close();
        set.close();
    }

    @Test
    @Order(1)
    void theReadPreferenceKeepsEveryReadOffThePrimary() throws Exception {
        ServerProcess primary = set.primary();
        primary.run(
                json(
                        "{configureFailPoint: 'failCommand', mode: 'alwaysOn', data: {appName: 'oidproxy', errorCode: 2,"
                                + " failCommands: ['find', 'aggregate', 'count', 'getMore', 'listCollections', 'listDatabases']}}"));
        try {
            for (Kind kind : KINDS) {
                assertWhole(Seen.of(set.uri() + "/?readPreference=secondary", kind));
            }
        } finally {
            primary.run(json("{configureFailPoint: 'failCommand', mode: 'off'}"));
        }
    }

    @Test
    @Order(2)
    void aFrozenMemberIsLeftBehind() throws Exception {
        ServerProcess reports = set.members().get(2);
        List<Future<Seen>> readings = begin(
                reports,
                "/?readPreference=secondaryPreferred&readPreferenceTags=use:reports"
                        + "&heartbeatFrequencyMS=500&connectTimeoutMS=3000");
        reports.pause();
        try {
            for (Future<Seen> reading : readings) {
                assertWhole(reading.get(2, TimeUnit.MINUTES));
            }
        } finally {
            reports.resume();
        }
    }

    @Test
    @Order(3)
    void aKilledPrimaryCostsNoIdAndRepeatsNone() throws Exception {
        ServerProcess primary = set.primary();
        List<ServerProcess> others = set.members().subList(1, 3);
        List<Future<Seen>> readings = begin(primary, "");
        others.forEach(member -> member.run(json("{configureFailPoint: 'stopReplProducer', mode: 'alwaysOn'}")));
        fill("doomed", documents(LONG_IDS), WriteConcern.W1);
        Future<Seen> doomed = begin(Kind.OPLOG, "", "shop.doomed");

        primary.kill();
        others.forEach(member -> member.run(json("{configureFailPoint: 'stopReplProducer', mode: 'off'}")));
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> others.get(0).run(json("{replSetStepUp: 1}")) != null);

        for (Future<Seen> reading : readings) {
            assertWhole(reading.get(2, TimeUnit.MINUTES));
        }
        assertThat(doomed.get(2, TimeUnit.MINUTES).notes()).contains("A failover rolled back writes");
    }

    private static void assertWhole(Seen seen) {
        assertThat(seen.damage).isEmpty();
        assertThat(seen.notes()).doesNotContain("rolled back");
        assertThat(seen.others.stream().mapToInt(OtherIds::count).sum())
                .as(seen.coverage::toString)
                .isEqualTo(LONG_IDS);
        if (seen.coverage.kind() == Kind.SCAN) {
            assertThat(seen.ids()).containsExactlyInAnyOrderElementsOf(idsOf(ORDERS));
        } else {
            assertThat(seen.ids()).isEqualTo(idsOf(ORDERS));
        }
    }

    /** Returns when a reading of each kind has taken its first batch, and can get no second. */
    private static List<Future<Seen>> begin(ServerProcess member, String options) throws InterruptedException {
        member.run(json("{configureFailPoint: 'failCommand', mode: 'alwaysOn', data: {appName: 'oidproxy',"
                + " failCommands: ['getMore'], blockConnection: true, blockTimeMS: 600000}}"));
        List<Future<Seen>> readings = new ArrayList<>();
        for (Kind kind : KINDS) {
            readings.add(begin(kind, options, "shop.orders"));
        }
        assertThat(readings).noneMatch(Future::isDone);
        return readings;
    }

    private static Future<Seen> begin(Kind kind, String options, String ns) throws InterruptedException {
        Seen seen = new Seen();
        Selection selection = new Selection(List.of(ns), List.of(), null, null);
        Future<Seen> reading = THREADS.submit(() -> seen.read(set.uri() + options, kind, selection));
        assertThat(seen.begun.await(1, TimeUnit.MINUTES)).as("%s began", kind).isTrue();
        return reading;
    }

    /** With a long {@code _id} after each document, so that they do not fit in one batch. */
    private static void fill(String collection, List<Document> documents, WriteConcern concern) {
        List<Document> all = new ArrayList<>();
        for (Document document : documents) {
            all.add(document);
            all.add(new Document("_id", all.size() + "x".repeat(1 << 20)));
        }
        client.getDatabase("shop")
                .getCollection(collection)
                .withWriteConcern(concern)
                .insertMany(all);
    }
}
