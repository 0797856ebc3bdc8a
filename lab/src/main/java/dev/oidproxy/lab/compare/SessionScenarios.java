package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.UNORDERED;
import static dev.oidproxy.lab.compare.Fixtures.numbered;

import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import java.io.IOException;
import java.util.List;
import org.bson.BsonDocument;

/** Transactions and retryable writes. */
final class SessionScenarios {
    private static final String START = "{startTransaction: true}";
    private static final String CREATE = "{create: '@c', writeConcern: {w: 'majority'}}";
    private static final int HASHED_BATCH = 100;

    private SessionScenarios() {}

    static List<Scenario> all() {
        return List.of(
                Scenario.of("transaction: commit", t -> transaction(t, "{commitTransaction: 1}"))
                        .needs(Need.CLUSTER),
                Scenario.of("transaction: abort", t -> transaction(t, "{abortTransaction: 1}"))
                        .needs(Need.CLUSTER),
                Scenario.of("transaction: write error", SessionScenarios::writeError)
                        .needs(Need.CLUSTER),
                Scenario.of("transaction: into time-series", SessionScenarios::timeSeries)
                        .needs(Need.CLUSTER.and(Need.V5)),
                Scenario.of("retry: on another connection", t -> retry(t, t.insert(numbered(3))))
                        .needs(Need.CLUSTER),
                Scenario.of(
                                "retry: upsert",
                                t -> retry(
                                        t,
                                        t.command(
                                                "{update: '@c', updates: [{q: {k: 1}, u: {$set: {a: 1}}, upsert: true}]}")))
                        .needs(Need.CLUSTER),
                Scenario.of("retry: older txnNumber", SessionScenarios::olderNumber)
                        .needs(Need.CLUSTER),
                Scenario.of("retry: sharded by hashed _id", SessionScenarios::hashedId)
                        .needs(Need.SHARDS));
    }

    private static BsonDocument numberedWrite(Trial t, BsonDocument session, int number) {
        return Documents.join(session, t.json("{txnNumber: {$numberLong: '" + number + "'}}"));
    }

    private static BsonDocument newTransaction(Trial t) {
        return Documents.join(numberedWrite(t, t.newSession(), 1), t.json("{autocommit: false}"));
    }

    /** The second statement is the first without an id, so the proxy's look-up falls inside the transaction. */
    private static void transaction(Trial t, String end) throws IOException {
        t.prepare(t.command(CREATE));
        BsonDocument transaction = newTransaction(t);
        t.ask(t.insert("{_id: 1}").withFields(transaction).withFields(t.json(START)));
        t.ask(t.insert(numbered(2)).withFields(transaction));
        t.ask(t.insert(numbered(2)).withFields(transaction));
        t.ask(t.adminCommand(end).withFields(transaction));
    }

    private static void writeError(Trial t) throws IOException {
        t.prepare(t.command(CREATE));
        failing(t, t.insert("{a: 1}", "{_id: 1}", "{_id: 1}", "{a: 4}").withFields(t.json(UNORDERED)));
    }

    private static void timeSeries(Trial t) throws IOException {
        t.prepare(t.command(Fixtures.CREATE_TIME_SERIES));
        failing(t, t.insert(Fixtures.measurement(0, "v: 1")));
    }

    private static void failing(Trial t, OpMsg insert) throws IOException {
        BsonDocument transaction = newTransaction(t);
        t.ask(insert.withFields(transaction).withFields(t.json(START)));
        t.ask(t.adminCommand("{commitTransaction: 1}").withFields(transaction));
    }

    private static void retry(Trial t, OpMsg write) throws IOException {
        OpMsg retryable = write.withFields(numberedWrite(t, t.newSession(), 1));
        t.ask(retryable);
        t.reconnect();
        t.ask(retryable);
    }

    private static void olderNumber(Trial t) throws IOException {
        BsonDocument session = t.newSession();
        t.ask(t.insert("{a: 2}").withFields(numberedWrite(t, session, 2)));
        t.ask(t.insert("{a: 1}").withFields(numberedWrite(t, session, 1)));
    }

    /**
     * Directly, the retry gets new ids, which send some documents to a shard that has not seen them. Which ones is
     * chance, so only the fact of duplicates is recorded.
     */
    private static void hashedId(Trial t) throws IOException {
        t.prepareDirectly(t.adminCommand("{enableSharding: '@db'}"));
        t.prepareDirectly(t.adminCommand("{shardCollection: '@db.@c', key: {_id: 'hashed'}}"));
        OpMsg insert = t.insert(numbered(HASHED_BATCH)).withFields(numberedWrite(t, t.newSession(), 1));
        t.prepare(insert);
        t.prepare(insert);
        t.transcript().addException("a retry keeps its ids", t.countStored() > HASHED_BATCH ? "duplicates" : "none");
        t.note(
                "distinct documents",
                t.connection()
                        .require(t.database(), t.json("{distinct: '@c', key: 'i'}"))
                        .getArray("values")
                        .size());
        t.readBack(t.database(), t.json("{find: '@c', filter: {i: 0}, limit: 1}"));
    }
}
