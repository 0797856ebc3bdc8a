package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.code;
import static dev.oidproxy.proxy.Traffic.failNext;
import static dev.oidproxy.proxy.Traffic.idsIn;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static dev.oidproxy.proxy.Traffic.newSession;
import static dev.oidproxy.proxy.Traffic.withoutIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.mongodb.client.MongoClient;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Retryable writes, cut short by the server's fail points. The database is the judge of each outcome. */
@Tag("clusters")
class RetryIT extends ProxyFixture {
    @AutoClose
    private static ReplicaSet set;

    private final BsonDocument session = newSession();

    /** With batches of one, the server can be stopped between any two documents of an insert. */
    @BeforeAll
    static void startSet() {
        set = ReplicaSet.start(1, ServerOptions.forTests().with("--setParameter", "internalInsertMaxBatchSize=1"));
    }

    @BeforeEach
    void startProxy() throws IOException {
        proxy = closing(TestProxy.start(set.uri(), audit));
        try (RawConnection direct = set.connect()) {
            direct.require(database, json("{create: 'c'}"));
        }
    }

    @AfterEach
    void mendServer() {
        set.primary().run(json("{configureFailPoint: 'onPrimaryTransactionalWrite', mode: 'off'}"));
    }

    private void insertWithDriver(int count) {
        try (MongoClient client = proxy.client()) {
            client.getDatabase(database)
                    .getCollection("c", RawBsonDocument.class)
                    .insertMany(withoutIds(count));
        }
    }

    /** The server stores so many documents, then drops the connection. */
    private void cutShortAfter(int documents, TestProxy through, OpMsg request) throws IOException {
        set.primary()
                .run(json(
                        "{configureFailPoint: 'onPrimaryTransactionalWrite', mode: {skip: %d}, data: {failBeforeCommitExceptionCode: 11601}}",
                        documents));
        assertThatThrownBy(() -> through.run(request)).isInstanceOf(IOException.class);
        mendServer();
        assertThat(idsIn(set, database)).hasSize(documents);
    }

    private void assertEachIdStoredOnce(int count) {
        assertThat(proxy.export(namespace)).hasSize(count);
        assertThat(proxy.storedIds(namespace)).hasSize(count).isEqualTo(idsIn(set, database));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "closeConnection: true",
                "errorCode: 10107, errorLabels: ['RetryableWriteError']",
                "errorCode: 11602, errorLabels: ['RetryableWriteError']",
                "writeConcernError: {code: 91, errmsg: 'stopping'}, errorLabels: ['RetryableWriteError']"
            })
    void aDriversRetryGetsTheIdsOfItsFirstTry(String failure) throws IOException {
        failNext(set, "insert", failure);
        insertWithDriver(5);

        List<Run> tries = proxy.runs(namespace);
        assertThat(tries).extracting(Run::outcome).containsExactly(Outcome.UNCONFIRMED, Outcome.STORED);
        assertThat(tries.get(1).first()).isEqualTo(tries.get(0).first());
        assertEachIdStoredOnce(5);
    }

    @ParameterizedTest
    @CsvSource({"'{}', true", "'{failBeforeCommitExceptionCode: 11601}', false"})
    void aConnectionLostAtTheWriteLeavesItStoredOnce(String data, boolean firstTryStored) {
        set.primary()
                .run(json("{configureFailPoint: 'onPrimaryTransactionalWrite', mode: {times: 1}, data: %s}", data));
        insertWithDriver(1);

        assertThat(proxy.runs(namespace))
                .extracting(Run::outcome, Run::retried)
                .containsExactly(tuple(Outcome.UNCONFIRMED, false), tuple(Outcome.STORED, firstTryStored));
        assertEachIdStoredOnce(1);
    }

    @Test
    void aPartialFirstTryIsUnconfirmedUntilItsRetry() throws IOException {
        OpMsg insert = insertOf(database, 10).withFields(session);
        cutShortAfter(4, proxy, insert);
        assertThat(proxy.export(namespace, Outcome.UNCONFIRMED)).hasSize(10);

        assertThat(proxy.run(insert).getArray("retriedStmtIds")).hasSize(4);
        assertEachIdStoredOnce(10);
    }

    @Test
    void whatAnUnknownFirstTryStoredIsLoggedWithoutIds(@TempDir Path elsewhere) throws IOException {
        OpMsg insert = insertOf(database, 10).withFields(session);
        try (TestProxy other = TestProxy.start(set.uri(), elsewhere)) {
            cutShortAfter(4, other, insert);
        }
        // A further retry must not make the proxy believe in its own ids.
        proxy.run(insert);
        proxy.run(insert);

        List<String> stored = idsIn(set, database);
        List<String> logged = proxy.storedIds(namespace);
        assertThat(logged).hasSize(10).filteredOn(Objects::nonNull).isEqualTo(stored.subList(4, 10));
        assertThat(proxy.export(namespace))
                .filteredOn(row -> row.get("id") == null)
                .extracting(row -> row.get("origin"))
                .containsOnly("unknown");
        assertThat(TestProxy.export(List.of(elsewhere, audit), namespace))
                .filteredOn(row -> stored.contains(row.getString("id")))
                .extracting(row -> row.getString("id"))
                .containsExactlyInAnyOrderElementsOf(stored);
    }

    @Test
    void aRetryOfAnotherShapeOrALaterWriteGetsNewIds() throws IOException {
        proxy.run(insertOf(database, 2).withFields(session));
        proxy.run(insertOf(database, 3).withFields(session));
        proxy.run(insertOf(database, 2).withFields(session.clone().append("txnNumber", new BsonInt64(2))));

        assertThat(proxy.storedIds(namespace))
                .filteredOn(Objects::nonNull)
                .hasSize(5)
                .isEqualTo(idsIn(set, database));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{stmtId: 2}", "{stmtIds: [2, 3]}"})
    void otherStatementsUnderTheSameNumberGetNewIds(String numbers) throws IOException {
        OpMsg insert = insertOf(database, 2).withFields(session);
        proxy.run(insert);

        assertThat(proxy.run(insert.withFields(json(numbers)))).doesNotContainKey("writeErrors");
        assertEachIdStoredOnce(4);
    }

    @Test
    void aRetryThatComesAfterALaterWriteFails() throws IOException {
        proxy.run(insertOf(database, 2).withFields(session.clone().append("txnNumber", new BsonInt64(2))));

        assertThat(code(proxy.run(insertOf(database, 3).withFields(session)))).isEqualTo(225);
        assertThat(proxy.export(namespace, Outcome.FAILED)).hasSize(3);
        assertThat(proxy.storedIds(namespace)).isEqualTo(idsIn(set, database));
    }

    @Test
    void aRetriedUpsertIsListedOnce() throws IOException {
        OpMsg upsert = OpMsg.command(
                        database, json("{update: 'c', updates: [{q: {n: 1}, u: {$set: {m: 1}}, upsert: true}]}"))
                .withFields(session);
        set.primary().run(json("{configureFailPoint: 'onPrimaryTransactionalWrite', mode: {times: 1}}"));
        assertThatThrownBy(() -> proxy.run(upsert)).isInstanceOf(IOException.class);
        proxy.run(upsert);

        assertEachIdStoredOnce(1);
    }

    @Test
    void aRetriedBulkWriteKeepsItsIds() throws IOException {
        OpMsg bulk = OpMsg.command("admin", json("{bulkWrite: 1, nsInfo: [{ns: '%s'}]}", namespace))
                .withSequence("ops", Collections.nCopies(6, json("{insert: 0, document: {}}")))
                .withFields(session);
        cutShortAfter(2, proxy, bulk);
        proxy.run(bulk);

        assertEachIdStoredOnce(6);
    }
}
