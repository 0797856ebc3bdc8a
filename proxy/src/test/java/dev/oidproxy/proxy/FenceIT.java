package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.Event;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which reads the fence touches on a real server, and what the log keeps of a poller. */
class FenceIT extends ProxyFixture {
    private static final Oid OLD = Oid.of(1_700_000_000, 1, 1);

    private RawConnection startWithDocuments(String... settings) throws IOException {
        RawConnection connection = start(settings);
        connection.run(insert(
                "{_id: 1, n: 'number'}", "{_id: " + oid(OLD) + ", n: 'old'}", "{n: 'new'}", "{_id: true, n: 'flag'}"));
        return connection;
    }

    private static String oid(Object id) {
        return "{$oid: '" + id + "'}";
    }

    private static List<String> names(BsonDocument reply) {
        return reply.getDocument("cursor").getArray("firstBatch").stream()
                .map(document -> document.asDocument().getString("n").getValue())
                .toList();
    }

    @Test
    void delaysOnlyNewObjectIdsAndOnlyForReadsThatPageUpward() throws IOException {
        RawConnection connection = startWithDocuments("fence", database + ".*", "fence-lag", "1m");
        String newest = oid(proxy.storedIds(namespace).get(2));

        assertThat(names(connection.run(command("{find: 'c', sort: {_id: 1}}"))))
                .containsExactly("number", "old", "flag");
        assertThat(names(connection.run(command("{find: 'c', filter: {_id: {$gte: %s}}, sort: {_id: 1}}", oid(OLD)))))
                .containsExactly("old");
        assertThat(names(connection.run(command("{aggregate: 'c', pipeline: [{$sort: {_id: 1}}], cursor: {}}"))))
                .containsExactly("number", "old", "flag");
        connection.send(command("{find: 'c', sort: {_id: 1}}")
                .withFlags(OpMsg.CHECKSUM_PRESENT)
                .encode(9)
                .compressed(Compressor.SNAPPY));
        assertThat(names(connection.receive().body())).doesNotContain("new");

        assertThat(names(connection.run(command("{find: 'c', filter: {_id: %s}, sort: {_id: 1}}", newest))))
                .containsExactly("new");
        assertThat(names(connection.run(command("{find: 'c', sort: {_id: -1}}"))))
                .contains("new");
        assertThat(names(connection.run(command("{find: 'c'}")))).contains("new");
    }

    @ParameterizedTest
    @CsvSource({"{$out: 'c'}, c", "{$merge: 'copy'}, copy"})
    void aPipelineThatWritesGetsEveryDocument(String stage, String target) throws IOException {
        RawConnection connection = start("fence", database + ".*", "fence-lag", "1m");
        connection.run(Traffic.insertOf(database, 100));

        connection.run(command(
                "{aggregate: 'c', pipeline: [{$sort: {_id: 1}}, {$group: {_id: '$_id'}}, %s], cursor: {}}", stage));

        assertThat(connection
                        .run(command("{count: '%s'}", target))
                        .getNumber("n")
                        .intValue())
                .isEqualTo(100);
    }

    @Test
    void canBeLimitedToNamedApplications() throws IOException {
        RawConnection anonymous =
                startWithDocuments("fence", namespace, "fence-app", "sync", "fence-lag", "1m", "mode", "observe");
        RawConnection sync = connect();
        sync.require(
                "admin",
                json(
                        "{isMaster: 1, client: {application: {name: 'sync'}, driver: {name: 'x', version: '1'}, os: {type: 'x'}}}"));

        assertThat(names(anonymous.run(command("{find: 'c', sort: {_id: 1}}")))).contains("new");
        assertThat(names(sync.run(command("{find: 'c', sort: {_id: 1}}")))).doesNotContain("new");
    }

    @Test
    void aFencedReadScansOnlyTheIndexRangeThatItReturns() throws IOException {
        RawConnection connection = startWithDocuments("fence", namespace, "fence-lag", "1m");
        connection.run(command("{profile: 2}"));
        connection.run(command("{find: 'c', filter: {_id: {$gte: %s}}, sort: {_id: 1}}", oid(OLD)));

        BsonDocument profiled = connection
                .run(command("{find: 'system.profile', filter: {ns: '%s'}}", namespace))
                .getDocument("cursor")
                .getArray("firstBatch")
                .get(0)
                .asDocument();
        assertThat(profiled.getString("planSummary").getValue()).isEqualTo("IXSCAN { _id: 1 }");
        assertThat(profiled.getNumber("docsExamined").intValue()).isEqualTo(1);
        assertThat(profiled).doesNotContainKey("hasSortStage");
    }

    @Test
    void allowsForAServerWhoseClockIsBehindTheProxys() throws IOException {
        Environment fast = Environment.system(() -> Instant.now().plus(Duration.ofMinutes(10)));
        proxy = closing(TestProxy.start(
                fast, TestServers.shared().uri(), audit, "fence", namespace, "fence-lag", "1m", "mode", "observe"));
        RawConnection connection = connect();
        connection.run(insert("{n: 'made by the server'}"));

        assertThat(names(connection.run(command("{find: 'c', sort: {_id: 1}}"))))
                .isEmpty();
    }

    /** A standalone refuses both tries, which is all that the fence needs to see. */
    @Test
    void aRetryHoldsTheFenceAtTheIdsOfItsFirstTry() throws IOException {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.now().truncatedTo(ChronoUnit.SECONDS));
        proxy = closing(TestProxy.start(
                Environment.system(now::get),
                TestServers.shared().uri(),
                audit,
                "fence",
                namespace,
                "admin",
                "127.0.0.1:0"));
        OpMsg retryable = insert("{}").withFields(Traffic.newSession());
        connect().run(retryable);
        now.set(now.get().plusSeconds(30));
        assertThat(Admin.of(proxy).metric("fence_delay_seconds")).isLessThan(30);

        connect().run(retryable);
        assertThat(Admin.of(proxy).metric("fence_delay_seconds")).isGreaterThanOrEqualTo(30);
    }

    @Test
    void aPollerLeavesALineOnlyWhenItHasMoved() throws IOException {
        RawConnection connection = startWithDocuments();
        connection.run(command("{find: 'c', sort: {_id: 1}}"));
        for (int i = 0; i < 100; i++) {
            connection.run(command("{find: 'c', filter: {_id: {$gt: %s}}, sort: {_id: 1}}", oid(OLD.plus(i / 50))));
        }

        assertThat(proxy.events(Event.Poll.class))
                .extracting(Event.Poll::bound, poll -> poll.previous().reads())
                .containsExactly(tuple(OLD, 1), tuple(OLD.plus(1), 50));
    }
}
