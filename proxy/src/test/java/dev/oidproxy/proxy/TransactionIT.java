package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.code;
import static dev.oidproxy.proxy.Traffic.failNext;
import static dev.oidproxy.proxy.Traffic.idsIn;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static dev.oidproxy.proxy.Traffic.newSession;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.oidproxy.audit.Outcome;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How transactions end. Every request here comes on a connection of its own, as it may from a driver's pool. */
@Tag("clusters")
class TransactionIT extends ProxyFixture {
    private static final int NO_SUCH_TRANSACTION = 251;

    @AutoClose
    private static ReplicaSet set;

    private final BsonDocument transaction = newSession().append("autocommit", BsonBoolean.FALSE);

    @BeforeAll
    static void startSet() {
        set = ReplicaSet.start(1, ServerOptions.forTests());
    }

    /** Two statements of one shape, which must not be taken for a write and its retry. */
    @BeforeEach
    void insertFourInATransaction() throws IOException {
        proxy = closing(TestProxy.start(set.uri(), audit, "admin", "127.0.0.1:0"));
        try (RawConnection direct = set.connect()) {
            direct.require(database, json("{create: 'c'}"));
        }
        send(proxy, insertOf(database, 2).withFields(json("{startTransaction: true}")));
        send(proxy, insertOf(database, 2));
        assertThat(outcomes()).hasSize(4).containsOnly("unconfirmed");
    }

    private BsonDocument send(TestProxy through, OpMsg request) throws IOException {
        return through.run(request.withFields(transaction));
    }

    private int commit(TestProxy through) throws IOException {
        return code(
                send(through, OpMsg.command("admin", json("{commitTransaction: 1, writeConcern: {w: 'majority'}}"))));
    }

    private int abort() throws IOException {
        return code(send(proxy, OpMsg.command("admin", json("{abortTransaction: 1}"))));
    }

    private List<String> outcomes() {
        return proxy.export(namespace).stream()
                .map(row -> row.getString("outcome"))
                .toList();
    }

    private void assertStored() {
        assertThat(proxy.storedIds(namespace)).hasSize(4).isEqualTo(idsIn(set, database));
        assertThat(Admin.of(proxy).documents("proxy", "stored")).isEqualTo(4);
    }

    private void assertAborted() {
        assertThat(outcomes())
                .startsWith("aborted", "aborted", "aborted", "aborted")
                .doesNotContain("stored", "unconfirmed");
        assertThat(idsIn(set, database)).isEmpty();
        assertThat(Admin.of(proxy).documents("proxy", "aborted")).isEqualTo(4);
    }

    @Test
    void aCommitStoresThemOnceHoweverOftenItComes() throws IOException {
        assertThat(commit(proxy)).isZero();
        assertThat(commit(proxy)).isZero();
        assertThat(abort()).isNotZero();

        assertStored();
    }

    @Test
    void anAbortDiscardsThem() throws IOException {
        assertThat(abort()).isZero();

        assertAborted();
    }

    @Test
    void aWriteErrorAbortsAllOfIt() throws IOException {
        send(proxy, OpMsg.insert(database, "c", List.of(json("{_id: 1}"), json("{_id: 1}"), json("{_id: 2}"))));

        assertThat(outcomes()).endsWith("aborted", "failed", "failed");
        assertAborted();
        assertThat(commit(proxy)).isEqualTo(NO_SUCH_TRANSACTION);
    }

    @Test
    void aCommitThatFindsTheTransactionGoneAbortsThem() throws IOException {
        set.primary().run(new BsonDocument("killSessions", new BsonArray(List.of(transaction.get("lsid")))));

        assertThat(commit(proxy)).isEqualTo(NO_SUCH_TRANSACTION);
        assertAborted();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "closeConnection: true | 0",
                "errorCode: 11602, errorLabels: ['RetryableWriteError'] | 0",
                "writeConcernError: {code: 64, errmsg: 'timed out'} | 4"
            })
    void aCommitWithNoClearAnswerIsSettledByItsRetry(String failure, int storedByFirstTry) throws IOException {
        failNext(set, "commitTransaction", failure);
        catchThrowable(() -> commit(proxy));
        assertThat(outcomes()).containsOnly("unconfirmed");
        assertThat(idsIn(set, database)).hasSize(storedByFirstTry);

        assertThat(commit(proxy)).isZero();
        assertStored();
    }

    @Test
    void aCommitWhoseReplyIsLostStaysUnconfirmedUntilAnyProxySeesItRetried(@TempDir Path elsewhere) throws IOException {
        try (MockServer lossy = MockServer.start(client -> {
                    try (RawConnection server = set.connect()) {
                        server.send(client.receive());
                        server.receive();
                    }
                });
                TestProxy other = TestProxy.start(lossy.uri(), elsewhere)) {
            assertThatThrownBy(() -> commit(other)).isInstanceOf(IOException.class);
        }
        List<Path> both = List.of(audit, elsewhere);
        assertThat(idsIn(set, database)).hasSize(4);
        assertThat(TestProxy.export(both, namespace, Outcome.UNCONFIRMED)).hasSize(4);

        try (TestProxy other = TestProxy.start(set.uri(), elsewhere)) {
            assertThat(commit(other)).isZero();
        }
        assertThat(TestProxy.export(both, namespace, Outcome.STORED))
                .extracting(row -> row.getString("id"))
                .isEqualTo(idsIn(set, database));
    }

    @Test
    void aStatementThatGotNoReplyIsNotStoredByTheCommit() throws IOException {
        failNext(set, "insert", "closeConnection: true");
        assertThatThrownBy(() -> send(proxy, insertOf(database, 3))).isInstanceOf(IOException.class);
        assertThat(commit(proxy)).isZero();

        assertStored();
        assertThat(proxy.export(namespace, Outcome.UNCONFIRMED)).hasSize(3);
    }
}
