package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.OpMsg;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A proxy without a fleet goes on from where its last run left off. */
@Tag("clusters")
class FenceRestartIT extends FenceFixture {
    @AutoClose
    private static ReplicaSet set;

    private final Poller poller = new Poller(database);

    @BeforeAll
    static void startSet() {
        set = ReplicaSet.start(1, ServerOptions.forTests());
    }

    private void startOn(Deployment server) throws IOException {
        String[] settings = {"fence", namespace, "admin", "0", "fence-max-wait", "0", "fence-grace", "1s"};
        proxy = closing(TestProxy.start(server.uri(), audit, settings));
    }

    private Path file() {
        return audit.resolve(".fence-0");
    }

    /** Two documents in an open transaction, and one above them that is visible. */
    private BsonDocument overtakenTransaction() throws IOException {
        proxy.run(command("{create: 'c'}"));
        BsonDocument transaction = begin(insertOf(2));
        proxy.run(insertOf(1));
        return transaction;
    }

    private OpMsg insertOf(int count) {
        return Traffic.insertOf(database, count);
    }

    @Test
    void aTransactionThatIsOpenAtAStopHoldsTheNextRunUntilItsCommit() throws IOException {
        startOn(set);
        BsonDocument transaction = overtakenTransaction();
        proxy.close();
        startOn(set);

        assertThat(poller.pollOn(proxy)).isZero();
        end("commitTransaction", transaction);

        poller.pollUntil(3, proxy);
    }

    @Test
    void anotherProxyWithTheSameDirectoryAndPortKeepsAFileOfItsOwn() throws IOException {
        startOn(set);
        TestProxy first = proxy;
        BsonDocument transaction = overtakenTransaction();
        startOn(set);
        TestProxy second = proxy;
        first.close();
        startOn(set);
        second.close();

        assertThat(audit.resolve(".fence-0-2"))
                .content()
                .startsWith("stopped")
                .doesNotContain("TRANSACTION", "UNCLEAN");
        assertThat(poller.pollOn(proxy)).isZero();
        end("commitTransaction", transaction);
        poller.pollUntil(3, proxy);
    }

    @Test
    void aFileThatCannotBeKeptUpIsEmptiedSoThatItCountsAsACrash() throws IOException {
        startOn(set);
        Path draft = audit.resolve(".fence-0.new");

        await().ignoreExceptions().until(() -> Files.createDirectory(draft) != null);

        await().until(() -> Files.size(file()) == 0);
    }

    @Test
    void withoutTheFileItsDocumentsAreLost() throws IOException {
        startOn(set);
        BsonDocument transaction = overtakenTransaction();
        proxy.close();
        Files.delete(file());
        startOn(set);

        poller.pollUntil(1, proxy);
        end("commitTransaction", transaction);

        assertThat(Traffic.idsIn(set, database)).hasSize(3);
        assertThat(poller.poll(proxy)).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"from before the transaction", "emptied", "cut short"})
    void afterACrashItStaysBehindForATransactionThatItDoesNotKnow(String damage) throws IOException {
        startOn(set);
        String before = Files.readString(file());
        overtakenTransaction();
        proxy.close();
        Files.writeString(
                file(),
                before.substring(
                        0,
                        switch (damage) {
                            case "emptied" -> 0;
                            case "cut short" -> before.length() / 2;
                            default -> before.length();
                        }));
        startOn(set);

        assertThat(poller.pollOn(proxy)).isZero();
    }

    @Test
    void afterACrashBeforeAStandaloneItStaysBehindOnlyForTheGrace() throws IOException {
        startOn(TestServers.shared());
        proxy.run(insertOf(1));
        String running = await().until(() -> Files.readString(file()), text -> text.contains("\"transactions\":false"));
        proxy.close();
        Files.writeString(file(), running);
        startOn(TestServers.shared());

        // A transaction would be waited for longer than this test waits.
        poller.pollUntil(1, proxy);
    }

    @Test
    void aLearnedLagAndWhatReadersWereGivenAreKept() throws IOException {
        startOn(set);
        poller.poll(proxy);
        proxy.run(insertFrom(idAged(50), 1));
        proxy.close();
        startOn(set);

        proxy.run(insertFrom(idAged(20), 2));

        assertThat(Admin.of(proxy).metric("fence_late_documents_total")).isEqualTo(2);
        assertThat(delay()).isGreaterThan(50);
    }

    @Test
    void aProxyWithoutAFenceKeepsNoFile() throws IOException {
        start().run(insertOf(1));
        proxy.close();

        assertThat(file()).doesNotExist();
    }
}
