package dev.oidproxy.sources.internal.live;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.sources.internal.live.Seen.documents;
import static dev.oidproxy.sources.internal.live.Seen.idsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.pipeline.Coverage.Kind;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LostHistoryIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @Test
    void aStandaloneIsScanned() throws IOException {
        Deployment server = TestServers.shared();
        String name = TestServers.newDatabase();
        List<Document> orders = documents(5);
        try (MongoClient client = server.client()) {
            client.getDatabase(name).getCollection("orders").insertMany(orders);
        }

        Seen seen = Seen.of(server.uri(), null, name + ".*");

        assertThat(seen.coverage.kind()).isEqualTo(Kind.SCAN);
        assertThat(seen.ids()).isEqualTo(idsOf(orders));
        assertThat(seen.notes()).contains("a standalone server keeps no history");
        assertThatThrownBy(() -> Seen.of(server.uri(), Kind.CHANGE_STREAM))
                .hasMessageContaining("a change stream cannot be read, since a standalone server keeps no history");
    }

    @Test
    void aGeneratorThatFillsSeveralCollectionsOverALapHasOneWrapAndASoundClock() throws IOException {
        Deployment server = TestServers.shared();
        String name = TestServers.newDatabase();
        SplittableRandom random = new SplittableRandom(1);
        List<List<Document>> collections = List.of(new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < 20_000; i++) {
            Oid id = Oid.of(1_700_000_000 + i / 10, 0x12_3456_7890L, i * 1000);
            collections.get(random.nextInt(2)).add(new Document("_id", new ObjectId(id.toString())));
        }
        try (MongoClient client = server.client()) {
            client.getDatabase(name).getCollection("a").insertMany(collections.get(0));
            client.getDatabase(name).getCollection("b").insertMany(collections.get(1));
        }
        Selection selection = new Selection(List.of(name + ".*"), List.of(), null, null);

        Report report = Review.of(new LiveSource(DatabaseUri.parse(server.uri()), selection, done -> {}), selection);

        assertThat(report.summary().findings()).allMatch(finding -> finding.severity() == Finding.Severity.INFO);
        assertThat(report.summary().generators()).singleElement().returns(1L, Summary.GeneratorRow::wraps);
    }

    @Test
    @Tag("clusters")
    void whatHasRolledOffIsNamedOrScanned() throws Exception {
        ServerOptions small = ServerOptions.forTests().with("--replSet", "rs", "--oplogSize", "8", "--syncdelay", "1");
        try (ServerProcess server = ServerProcess.standalone(small);
                MongoClient client = server.client()) {
            server.run(json("{replSetInitiate: {_id: 'rs', members: [{_id: 0, host: '%s'}]}}", server.address()));
            Instant began = Instant.now();
            List<Document> old = documents(20_200);
            await().atMost(PATIENCE)
                    .until(() -> server.run(json("{isMaster: 1}"))
                            .getBoolean("ismaster")
                            .getValue());
            // With an oplog entry for each document, they fill more than two batches. The second, which
            // the fail point holds, may still come from an earlier snapshot.
            server.run(json("{setParameter: 1, internalInsertMaxBatchSize: 1}"));
            client.getDatabase("shop")
                    .getCollection("old")
                    .withWriteConcern(WriteConcern.MAJORITY)
                    .insertMany(old);

            for (Seen overtaken : readWhileItRollsOff(server, client)) {
                // A change stream may have had the rest in a buffer on the server.
                int most = overtaken.coverage.kind() == Kind.OPLOG ? old.size() - 1 : old.size();
                assertThat(overtaken.ids())
                        .hasSizeBetween(1, most)
                        .isEqualTo(idsOf(old).subList(0, overtaken.ids().size()));
                assertThat(overtaken.damage)
                        .singleElement()
                        .satisfies(gap -> assertThat(gap.detail()).contains("rolled off before it could be read"));
            }

            List<Document> recent = documents(3);
            client.getDatabase("shop").getCollection("recent").insertMany(recent);
            for (Kind kind : List.of(Kind.OPLOG, Kind.CHANGE_STREAM)) {
                Seen rest = Seen.of(server.uri(), kind, "shop.*");
                assertThat(rest.ids()).isEqualTo(idsOf(recent));
                assertThat(rest.coverage.from()).isAfter(began);
                assertThat(rest.notes()).contains("has rolled off. --source scan reads older");
            }

            Seen earlier = Seen.of(
                    server.uri(), null, new Selection(List.of("shop.*"), List.of(), began.minusSeconds(5), null));
            assertThat(earlier.coverage.kind()).isEqualTo(Kind.SCAN);
            assertThat(earlier.ids()).hasSize(old.size() + recent.size());
            assertThat(earlier.notes()).contains("has rolled off (--source oplog reads the rest)");

            Seen idle = Seen.of(server.uri(), null, "shop.old");
            assertThat(idle.coverage.kind()).isEqualTo(Kind.SCAN);
            assertThat(idle.ids()).isEqualTo(idsOf(old));
            assertThat(idle.notes()).contains("the oplog has no such insert");
        }
    }

    private static List<Seen> readWhileItRollsOff(ServerProcess server, MongoClient client) throws Exception {
        server.run(json("{configureFailPoint: 'waitAfterPinningCursorBeforeGetMoreBatch', mode: 'alwaysOn',"
                + " data: {shouldNotdropLock: false}}"));
        List<FutureTask<Seen>> readings = new ArrayList<>();
        for (Kind kind : List.of(Kind.OPLOG, Kind.CHANGE_STREAM)) {
            Seen seen = new Seen();
            readings.add(new FutureTask<>(() -> seen.read(server.uri(), kind, Selection.ALL)));
            new Thread(readings.get(readings.size() - 1)).start();
            assertThat(seen.begun.await(1, TimeUnit.MINUTES)).isTrue();
        }
        int last = edge(client, -1).getTime();
        MongoCollection<Document> filler = client.getDatabase("other").getCollection("filler");
        await().atMost(PATIENCE).until(() -> {
            filler.insertOne(new Document("_id", System.nanoTime()).append("text", "x".repeat(1 << 20)));
            return edge(client, 1).getTime() > last;
        });
        server.run(json("{configureFailPoint: 'waitAfterPinningCursorBeforeGetMoreBatch', mode: 'off'}"));
        // So that the next write is in a whole second of the history.
        int filled = edge(client, -1).getTime();
        await().until(() -> Instant.now().getEpochSecond() > filled);
        List<Seen> all = new ArrayList<>();
        for (FutureTask<Seen> reading : readings) {
            all.add(reading.get(2, TimeUnit.MINUTES));
        }
        return all;
    }

    private static BsonTimestamp edge(MongoClient client, int direction) {
        return client.getDatabase("local")
                .getCollection("oplog.rs")
                .find()
                .sort(json("{$natural: %d}", direction))
                .projection(json("{ts: 1}"))
                .first()
                .get("ts", BsonTimestamp.class);
    }
}
