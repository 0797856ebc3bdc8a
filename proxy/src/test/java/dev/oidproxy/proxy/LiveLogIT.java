package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The running proxy cannot wait for the end of a transaction, as {@code report} does, yet must say the same. */
@Tag("clusters")
class LiveLogIT extends ProxyFixture {
    private static final Duration TRANSACTION = Duration.ofSeconds(8);
    private static final List<String> COLLECTIONS = List.of("committed", "abandoned");

    @Test
    void aLongOrAbandonedTransactionIsNotBlamedOnAClock() throws IOException {
        ReplicaSet set = closing(ReplicaSet.start(1, ServerOptions.forTests()));
        StandardError log = closing(StandardError.capture());
        proxy = closing(TestProxy.start(set.uri(), audit));
        MongoClient client = closing(proxy.client());
        MongoDatabase db = client.getDatabase(database);
        Runnable steadyWriter =
                () -> COLLECTIONS.forEach(name -> db.getCollection(name).insertOne(new Document()));
        steadyWriter.run();

        ClientSession slow = begin(client, "committed");
        // Never closed, since that would abort it.
        begin(client, "abandoned");
        Instant due = Instant.now().plus(TRANSACTION);
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(50))
                .until(() -> {
                    steadyWriter.run();
                    return Instant.now().isAfter(due);
                });
        slow.commitTransaction();
        steadyWriter.run();
        proxy.close();

        Summary report = Review.ofLogs(List.of(audit)).summary();
        assertThat(report.findings()).isEmpty();
        assertThat(report.namespaces())
                .filteredOn(row -> row.ns().endsWith(".committed"))
                .singleElement()
                .satisfies(row -> assertThat(row.lag().seconds()).isGreaterThan(TRANSACTION.toSeconds()));
        assertThat(log.text())
                .contains("totals: " + report.documents() + " documents", " 0 inversions")
                .doesNotContain("clock", "out_of_order");
    }

    @Test
    void aFindingIsPrintedWithItsCommand() throws IOException {
        StandardError log = closing(StandardError.capture());
        ObjectId lower = new ObjectId();

        start().run(insert("{_id: {$oid: '" + new ObjectId() + "'}}", "{_id: {$oid: '" + lower + "'}}"));
        proxy.close();

        assertThat(log.text()).contains("oidproxy export " + audit + " --at-risk --ns " + namespace);
    }

    private ClientSession begin(MongoClient client, String collection) {
        ClientSession session = client.startSession();
        session.startTransaction();
        client.getDatabase(database).getCollection(collection).insertOne(session, new Document());
        return session;
    }
}
