package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a held read ends. Each is held by an open transaction, with three old documents below it and one new above. */
@Tag("clusters")
class FenceWaitIT extends FenceFixture {
    @AutoClose
    private static ReplicaSet set;

    private BsonDocument transaction;

    @BeforeAll
    static void startSet() {
        set = ReplicaSet.start(1, ServerOptions.forTests());
    }

    private RawConnection startBehindATransaction(String maxWait) throws IOException {
        RawConnection connection = startFenced(set, "fence-max-wait", maxWait, "threads", "1");
        connection.run(insertFrom(idAged(1000), 3));
        transaction = begin(insertOf(database, 1));
        connection.run(insertOf(database, 1));
        connection.run(command("{profile: 2}"));
        return connection;
    }

    /** The server has answered the fence's probe, so the read has nothing left to do but wait. */
    private RawConnection heldRead() throws IOException {
        RawConnection reader = connect();
        reader.send(command(SORTED));
        await().until(() ->
                proxy.run(command("{count: 'system.profile', query: {'command.comment': 'oidproxy fence'}}"))
                                .getNumber("n")
                                .intValue()
                        > 0);
        return reader;
    }

    @Test
    void itBlocksNoThreadAndGoesOnAtTheCommit() throws IOException {
        RawConnection other = startBehindATransaction("1m");
        RawConnection reader = heldRead();

        assertThat(ids(other.run(command("{find: 'c'}")))).hasSize(4);
        end("commitTransaction", transaction);

        assertThat(ids(reader.receive().body())).hasSize(5);
        assertThat(unfenced()).isEmpty();
    }

    @Test
    void atTheLongestWaitAnOpenEndIsCutAndAnUpperEndIsNot() throws IOException {
        RawConnection connection = startBehindATransaction("300ms");

        assertThat(ids(connection.run(command(SORTED)))).hasSize(3);
        Oid soon = Oid.firstOf(idAged(-1).seconds());
        assertThat(ids(connection.run(command("{find: 'c', filter: {_id: {$lt: %s}}}", oid(soon)))))
                .hasSize(4);

        assertThat(unfenced()).containsExactly(Cause.MAX_WAIT, Cause.MAX_WAIT);
        assertThat(reads("gave_up", "max_wait")).isEqualTo(2);
    }

    @Test
    void itIsAnsweredWithinItsOwnMaxTime() throws IOException {
        RawConnection connection = startBehindATransaction("1h");

        assertThat(ids(connection.run(command(SORTED).withFields(json("{maxTimeMS: 1000}")))))
                .hasSize(3);
        assertThat(unfenced()).containsExactly(Cause.MAX_TIME);
    }

    @ParameterizedTest
    @CsvSource({"socketTimeoutMS=1000, HANG_UP", "timeoutMS=2000, MAX_TIME"})
    void aDriverWithAShortTimeoutKeepsMakingProgress(String option, Cause cause) throws IOException {
        startBehindATransaction("1h");
        MongoClient driver = closing(MongoClients.create(Uris.with(proxy.uri(), option + "&retryReads=false")));

        await().atMost(Duration.ofSeconds(30))
                .pollInSameThread()
                .ignoreExceptions()
                .until(() -> driver.getDatabase(database)
                                .getCollection("c")
                                .find()
                                .sort(json("{_id: 1}"))
                                .into(new ArrayList<>())
                                .size()
                        == 3);

        assertThat(unfenced()).contains(cause);
    }

    @Test
    void aHangUpDuringAProbeCountsToo() throws IOException {
        RawConnection connection = startBehindATransaction("1h");
        Traffic.failNext(set, "aggregate", "blockConnection: true, blockTimeMS: 900");
        RawConnection impatient = connect();
        impatient.socket().setSoTimeout(400);
        assertThatThrownBy(() -> impatient.run(command(SORTED))).isInstanceOf(SocketTimeoutException.class);
        impatient.close();
        await().until(() -> reads("gave_up", "hang_up") == 1);

        assertThat(ids(connection.run(command(SORTED)))).hasSize(3);
        assertThat(unfenced()).containsExactly(Cause.HANG_UP);
    }

    @Test
    void itEndsWhenItsClientLeaves() throws IOException {
        startBehindATransaction("1h");
        RawConnection reader = heldRead();

        reader.close();

        await().until(() -> Admin.of(proxy).metric("connections_open") == 1);
        assertThat(reads("gave_up", "hang_up")).isOne();
        assertThat(unfenced()).isEmpty();
    }

    @Test
    void itIsAnsweredBeforeTheProxyStops() throws IOException {
        startBehindATransaction("1h");
        RawConnection reader = heldRead();

        proxy.close();

        assertThat(ids(reader.receive().body())).hasSize(3);
        assertThat(unfenced()).containsExactly(Cause.DRAIN);
    }

    @Test
    void aViewWaitsForTheCollectionsOfItsDatabaseAndAnotherCollectionDoesNot() throws IOException {
        RawConnection connection = startBehindATransaction("300ms");
        connection.require(database, json("{create: 'v', viewOn: 'c', pipeline: []}"));
        connection.require(database, json("{insert: 'other', documents: [{}]}"));
        String window =
                "{find: '%s', filter: {_id: {$lt: " + oid(Oid.firstOf(idAged(-1).seconds())) + "}}}";
        await().until(() -> delay() > 4);

        assertThat(ids(connection.run(command(window, "other")))).hasSize(1);
        assertThat(unfenced()).isEmpty();
        assertThat(ids(connection.run(command("{find: 'v', sort: {_id: 1}}")))).hasSize(3);
        assertThat(unfenced()).containsExactly(Cause.MAX_WAIT);
    }
}
