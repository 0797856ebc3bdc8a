package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.code;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.ServerAddress;
import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fence leaves no client with less than a direct connection would, and says when it promises nothing. */
@Tag("clusters")
class FenceHarmIT extends FenceFixture {
    @AutoClose
    private static ReplicaSet set;

    @BeforeAll
    static void startSet() {
        set = ReplicaSet.start(1, ServerOptions.forTests());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {$sort: {_id: 1}}, {$group: {_id: '$_id'}}, {$out: 'c'}         | c
            {$sort: {_id: 1}}, {$merge: 'copy'}                             | copy
            {$sort: {_id: 1}}, {$limit: 500}, {$out: 'c'}                   | c
            {$match: {_id: {$gt: {$oid: '000000000000000000000000'}}}}, {$out: 'c'} | c
            """)
    void aPipelineThatWritesGetsEveryDocument(String stages, String target) throws IOException {
        RawConnection connection = startFenced(set, "fence-lag", "1m");
        connection.run(insertOf(database, 100));

        connection.require(database, json("{aggregate: 'c', pipeline: [%s], cursor: {}}", stages));

        assertThat(connection
                        .run(command("{count: '%s'}", target))
                        .getNumber("n")
                        .intValue())
                .isEqualTo(100);
        assertThat(unfenced())
                .isEqualTo(
                        stages.contains("$limit") || stages.contains("$match")
                                ? List.of(Cause.PIPELINE_WRITES)
                                : List.of());
    }

    @Test
    void aListingShowsWhatWasJustInsertedAndRequestsBehindItKeepTheirPlace() throws IOException {
        RawConnection connection = startFenced(set, "fence-lag", "3s");
        connection.run(insertOf(database, 51));

        connection.send(command(SORTED));
        connection.send(command("{count: 'c'}"));

        assertThat(ids(connection.receive().body())).hasSize(51);
        assertThat(connection.receive().body().getNumber("n").intValue()).isEqualTo(51);
        assertThat(reads("waited", "none")).isOne();
        assertThat(unfenced()).isEmpty();
    }

    @Test
    void aNewestFirstHintAndADistinctSeeWhatADirectReadWould() throws IOException {
        RawConnection connection = startFenced(set, "fence-lag", "2s");
        Oid old = idAged(1000);
        connection.run(insertFrom(old, 5));
        Oid fresh = idAged(0);
        connection.run(insertFrom(fresh, 2));

        RawConnection other = connect();
        other.send(command("{distinct: 'c', key: '_id', query: {_id: {$gt: %s}}}", oid(old)));
        assertThat(ids(connection.run(
                        command("{find: 'c', filter: {_id: {$gt: %s}}, hint: {$natural: -1}, limit: 2}", oid(old)))))
                .containsExactly(fresh.plus(1), fresh);
        assertThat(other.receive().body().getArray("values")).hasSize(6);
        assertThat(reads("waited", "none")).isEqualTo(2);
    }

    @Test
    void aWrongQueryGetsTheServersError() throws IOException {
        OpMsg wrong = command("{find: 'c', filter: {a: {$nonsense: 1}}, sort: {_id: 1}}");
        BsonDocument reply = startFenced(set).run(wrong);

        try (RawConnection direct = set.connect()) {
            assertThat(reply.get("errmsg"))
                    .isNotNull()
                    .isEqualTo(direct.run(wrong).get("errmsg"));
        }
    }

    @Test
    void aFilterThatNoProbeCanUseStillSeesEverything() throws IOException {
        RawConnection connection = startFenced(set);
        connection.run(insert("{at: [1, 1]}", "{_id: " + oid(idAged(-3)) + ", at: [2, 2]}"));
        connection.require(database, json("{createIndexes: 'c', indexes: [{key: {at: '2d'}, name: 'at'}]}"));

        assertThat(ids(connection.run(command("{find: 'c', filter: {at: {$near: [0, 0]}}, sort: {_id: 1}}"))))
                .hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", n: null"})
    void pagingThroughOldDocumentsNeverWaits(String condition) throws IOException {
        RawConnection connection = startFenced(set, "fence-lag", "1m");
        Oid first = idAged(1000);
        connection.run(insertFrom(first.plus(1), 500));
        connection.run(insert("{}"));

        List<Oid> got = new ArrayList<>(List.of(first));
        for (int page = 0; page < 10; page++) {
            got.addAll(ids(connection.run(command(
                    "{find: 'c', filter: {_id: {$gt: %s}%s}, sort: {_id: 1}, limit: 50}",
                    oid(got.get(got.size() - 1)), condition))));
        }

        assertThat(got).hasSize(501).doesNotHaveDuplicates();
        assertThat(reads("at_once", "none")).isEqualTo(10);
    }

    @Test
    void aReadWithNothingNewInItsReachDoesNotWait() throws IOException {
        RawConnection connection = startFenced(set, "fence-lag", "1m");
        connection.run(insertFrom(idAged(1000), 5));
        assertThat(ids(connection.run(command(SORTED)))).hasSize(5);

        connection.run(insert("{customer: 'another'}"));
        assertThat(ids(connection.run(command("{find: 'c', filter: {customer: null}, sort: {_id: 1}}"))))
                .hasSize(5);
        assertThat(reads("at_once", "none")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void randomIdsAreShownAndReportedUnlessTheOperatorHoldsTheFuture(boolean holdFuture) throws IOException {
        RawConnection connection = startFenced(set, "fence-hold-future", String.valueOf(holdFuture));
        Random random = new Random(1);
        List<Oid> all = Stream.generate(() -> new Oid(random.nextLong(Oid.MAX_SECONDS), random.nextLong()))
                .limit(1000)
                .sorted()
                .toList();
        connection.run(insert(all.stream().map(id -> "{_id: " + oid(id) + "}").toArray(String[]::new)));

        List<Oid> paged = new ArrayList<>();
        for (List<Oid> page = List.of(Oid.firstOf(0)); !page.isEmpty(); paged.addAll(page)) {
            page = ids(connection.run(command(
                    "{find: 'c', filter: {_id: {$gt: %s}}, sort: {_id: 1}, limit: 100}",
                    oid(page.get(page.size() - 1)))));
        }

        List<Oid> expected =
                all.stream().filter(id -> !holdFuture || id.isBelow(idAged(0))).toList();
        assertThat(paged).isEqualTo(expected);
        assertThat(ids(connection.run(command(SORTED)))).isEqualTo(expected);
        assertThat(unfenced().stream().distinct()).isEqualTo(holdFuture ? List.of() : List.of(Cause.FUTURE_IDS));
    }

    @Test
    void aReadInATransactionOrOfAFixedSnapshotIsUntouchedAndReported() throws IOException {
        RawConnection connection = startFenced(set, "fence-lag", "1m");
        BsonDocument written = connection.run(insertOf(database, 3));
        BsonDocument transaction = begin(insertOf(database, 1));

        assertThat(ids(proxy.run(command(SORTED).withFields(transaction)))).hasSize(4);
        proxy.run(command("{find: 'c', filter: {_id: {$lt: %s}}}", oid(idAged(5000)))
                .withFields(transaction));
        end("abortTransaction", transaction);
        BsonDocument concern = json("{level: 'snapshot'}").append("atClusterTime", written.get("operationTime"));
        assertThat(ids(connection.run(command(SORTED).withFields(new BsonDocument("readConcern", concern)))))
                .hasSize(3);
        assertThat(unfenced()).containsExactly(Cause.TRANSACTION, Cause.SNAPSHOT);
    }

    @Test
    void aMajorityReadOfWeakerWritesIsReported() throws IOException {
        RawConnection connection = startFenced(set);
        OpMsg majority = command(SORTED).withFields(json("{readConcern: {level: 'majority'}}"));
        connection.run(majority);
        assertThat(unfenced()).isEmpty();

        connection.run(insertFrom(idAged(1000), 1).withFields(json("{writeConcern: {w: 1}}")));
        connection.run(majority);

        assertThat(unfenced()).containsExactly(Cause.WEAK_WRITES);
    }

    @Test
    void aReadOfASecondaryIsReportedUnlessItIsRefusedThere() throws IOException {
        ReplicaSet two = closing(ReplicaSet.start(List.of("{}", "{priority: 0}"), ServerOptions.forTests()));
        RawConnection any = startBefore(two.uri(), "fence", namespace, "fence-lag", "1m");
        String passive = any.run("admin", json("{hello: 1}"))
                .getArray("passives")
                .get(0)
                .asString()
                .getValue();
        RawConnection secondary = closing(Endpoint.of(proxy.uri()).connect(new ServerAddress(passive)));

        assertThat(code(secondary.run(command(SORTED)))).isEqualTo(13435);
        assertThat(unfenced()).isEmpty();
        secondary.require(database, json("{find: 'c', sort: {_id: 1}, $readPreference: {mode: 'secondary'}}"));
        assertThat(unfenced()).containsExactly(Cause.SECONDARY);
    }

    @Test
    void aTailableCursorStaysOpenUntilItsReaderShowsThatItResumes() throws IOException {
        RawConnection connection = startFenced(set);
        connection.require(database, json("{drop: 'c'}"));
        connection.require(database, json("{create: 'c', capped: true, size: 100000}"));
        Oid first = idAged(1000);
        connection.run(insertFrom(first, 150));
        String tail = "{find: 'c', filter: {_id: {$gt: %s}}, tailable: true, awaitData: true}";

        long cursor = cursorOf(connection.run(command(tail, oid(first))));
        connection.run(insertOf(database, 1));
        assertThat(ids(connection.run(command("{getMore: {$numberLong: '%d'}, collection: 'c'}", cursor))))
                .hasSize(49);
        assertThat(unfenced()).containsExactly(Cause.TAILABLE);

        BsonDocument resumed = connection.run(command(tail, oid(first.plus(1))));
        assertThat(ids(resumed)).hasSize(149).isSorted();
        assertThat(cursorOf(resumed)).isZero();
        assertThat(unfenced()).hasSize(1);
    }

    private static long cursorOf(BsonDocument reply) {
        return reply.getDocument("cursor").getNumber("id").longValue();
    }

    @Test
    void aRefusedDuplicateWithAnOldIdStallsNobody() throws IOException {
        OpMsg old = insertFrom(idAged(100), 1);
        RawConnection connection = startFenced(set);
        try (RawConnection direct = set.connect()) {
            direct.run(old);
        }

        assertThat(connection.run(old.withFields(Traffic.newSession()))).containsKey("writeErrors");
        begin(old);

        assertThat(delay()).isLessThanOrEqualTo(3);
    }

    /** The fail point refuses both tries as a former primary would, which is all that the fence needs to see. */
    @Test
    void aRetryHoldsTheFenceAtTheIdsOfItsFirstTry() throws IOException {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.now().truncatedTo(ChronoUnit.SECONDS));
        String[] settings = {"fence", namespace, "admin", "127.0.0.1:0"};
        proxy = closing(TestProxy.start(Environment.system(now::get), set.uri(), audit, settings));
        OpMsg retryable = insert("{}").withFields(Traffic.newSession());
        Traffic.failNext(set, "insert", "errorCode: 10107");
        connect().run(retryable);
        now.set(now.get().plusSeconds(30));
        assertThat(Admin.of(proxy).metric("fence_delay_seconds")).isLessThan(30);

        Traffic.failNext(set, "insert", "errorCode: 10107");
        connect().run(retryable);

        assertThat(Admin.of(proxy).metric("fence_delay_seconds")).isGreaterThanOrEqualTo(30);
    }

    @Test
    void anAbortEndsTheHoldAtOnce() throws IOException {
        startFenced(set, "fence-grace", "1m");
        BsonDocument transaction = begin(insertOf(database, 1));
        await().until(() -> delay() > 3);

        end("abortTransaction", transaction);

        assertThat(delay()).isLessThanOrEqualTo(3);
    }

    @Test
    void aStatementAnsweredAfterTheAbortDoesNotHoldAgain() throws IOException {
        startFenced(set, "fence-grace", "1m");
        BsonDocument transaction = begin(insertOf(database, 1));
        Traffic.failNext(set, "insert", "blockConnection: true, blockTimeMS: 4000");
        RawConnection slow = connect();
        slow.send(insertFrom(idAged(50), 1).withFields(transaction));
        await().until(() -> delay() >= 50);

        end("abortTransaction", transaction);
        assertThat(code(slow.receive().body())).isEqualTo(251);

        assertThat(delay()).isLessThanOrEqualTo(3);
    }

    @Test
    void anAbandonedTransactionHoldsOnlyUntilTheServerHasEndedIt() throws IOException {
        ReplicaSet brief = closing(ReplicaSet.start(
                1, ServerOptions.forTests().with("--setParameter", "transactionLifetimeLimitSeconds=2")));
        RawConnection connection = startFenced(brief, "fence-max-wait", "20s");
        BsonDocument transaction = begin(insertOf(database, 1));
        connection.run(insertOf(database, 1));

        assertThat(ids(connection.run(command(SORTED)))).hasSize(1);

        assertThat(unfenced()).isEmpty();
        await().atMost(Duration.ofSeconds(5))
                .until(() -> brief.primary()
                                .run(json("{serverStatus: 1}"))
                                .getDocument("transactions")
                                .getNumber("currentOpen")
                                .intValue()
                        == 0);
        assertThat(code(end("commitTransaction", transaction))).isEqualTo(251);
    }
}
