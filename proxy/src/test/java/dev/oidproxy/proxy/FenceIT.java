package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.Test;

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

    /** With no time to wait, a read that reaches past the bound is cut at once, which shows what the cut spares. */
    @Test
    void cutsOnlyNewObjectIdsAndOnlyForReadsThatGoById() throws IOException {
        RawConnection connection =
                startWithDocuments("fence", database + ".*", "fence-lag", "1m", "fence-max-wait", "0");
        String newest = oid(proxy.storedIds(namespace).get(2));

        assertThat(names(connection.run(command("{find: 'c', sort: {_id: 1}}"))))
                .containsExactly("number", "old", "flag");
        assertThat(names(connection.run(command("{find: 'c', filter: {_id: {$gte: %s}}}", oid(OLD)))))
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
        assertThat(names(connection.run(command("{find: 'c', filter: {_id: {$lte: %s}}}", newest))))
                .containsExactly("old", "new");
        assertThat(names(connection.run(command("{find: 'c', sort: {_id: -1}}"))))
                .contains("new");
        assertThat(names(connection.run(command("{find: 'c'}")))).contains("new");
        assertThat(unfenced()).hasSize(5).containsOnly(Cause.MAX_WAIT);
    }

    private List<Cause> unfenced() {
        return proxy.events(Event.Unfenced.class).stream()
                .map(Event.Unfenced::cause)
                .toList();
    }

    private RawConnection connectAs(String app) throws IOException {
        RawConnection connection = connect();
        connection.require(
                "admin",
                json(
                        "{isMaster: 1, client: {application: {name: '%s'}, driver: {name: 'x', version: '1'}, os: {type: 'x'}}}",
                        app));
        return connection;
    }

    @Test
    void canBeLimitedToNamedApplicationsAndReportsThoseThatGoBySomethingElse() throws IOException {
        RawConnection anonymous = startWithDocuments(
                "fence", namespace, "fence-app", "sync", "fence-lag", "1m", "fence-max-wait", "0", "mode", "observe");
        RawConnection sync = connectAs("sync");

        assertThat(names(anonymous.run(command("{find: 'c', sort: {_id: 1}}")))).contains("new");
        assertThat(names(sync.run(command("{find: 'c', sort: {_id: 1}}")))).doesNotContain("new");
        for (RawConnection reader : List.of(anonymous, sync)) {
            reader.run(command("{find: 'c', filter: {updatedAt: {$gt: 5}}, sort: {updatedAt: 1}}"));
            reader.run(command("{find: 'c', filter: {_id: 1}}"));
            reader.run(command("{find: 'c', sort: {_id: -1}, limit: 1}"));
        }
        assertThat(unfenced()).containsExactly(Cause.MAX_WAIT, Cause.NOT_BY_ID);
    }

    @Test
    void aFencedReadScansOnlyTheIndexRangeThatItReturns() throws IOException {
        RawConnection connection = startWithDocuments("fence", namespace, "fence-lag", "1m", "fence-max-wait", "0");
        connection.run(command("{profile: 2}"));

        connection.run(command("{find: 'c', filter: {_id: {$gte: %s}}, sort: {_id: 1}}", oid(OLD)));

        BsonArray profiled = connection
                .run(command("{find: 'system.profile', filter: {ns: '%s'}}", namespace))
                .getDocument("cursor")
                .getArray("firstBatch");
        assertThat(profiled).hasSize(2).map(BsonValue::asDocument).allSatisfy(probeOrRead -> {
            assertThat(probeOrRead.getString("planSummary").getValue()).isEqualTo("IXSCAN { _id: 1 }");
            assertThat(probeOrRead).doesNotContainKey("hasSortStage");
        });
        assertThat(profiled)
                .map(entry -> entry.asDocument().getNumber("docsExamined").intValue())
                .containsExactly(0, 1);
    }

    @Test
    void allowsForAServerWhoseClockIsBehindTheProxys() throws IOException {
        Environment fast = Environment.system(() -> Instant.now().plus(Duration.ofMinutes(10)));
        String[] settings = {"fence", namespace, "fence-lag", "1m", "fence-max-wait", "0", "mode", "observe"};
        proxy = closing(TestProxy.start(fast, TestServers.shared().uri(), audit, settings));
        RawConnection connection = connect();
        connection.run(insert("{n: 'made by the server'}"));

        assertThat(names(connection.run(command("{find: 'c', sort: {_id: 1}}"))))
                .isEmpty();
    }

    @Test
    void warnsOnceOfAPatternOrAnApplicationThatMatchedNothing() throws IOException {
        try (StandardError log = StandardError.capture()) {
            startWithDocuments("fence", namespace + ",shop.ordres", "fence-app", "sync,snyc");
            connectAs("sync").run(command("{find: 'c', filter: {_id: {$lt: %s}}}", oid(OLD)));
            proxy.close();

            assertThat(log.text().lines().filter(line -> line.contains("--fence")))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("--fence shop.ordres has matched no"),
                            line -> assertThat(line).contains("--fence-app snyc has not read"));
        }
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
