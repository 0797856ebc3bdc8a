package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.code;
import static dev.oidproxy.proxy.Traffic.failNext;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static dev.oidproxy.proxy.Traffic.newSession;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Run;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.ShardedCluster;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Replies that say less, or other, than what happened. The database is the judge of the log. */
@Tag("clusters")
class TrueOutcomesIT extends ProxyFixture {
    private static final long SEED = Long.getLong("outcomes.seed", 1);
    private static final int STEPS = Integer.getInteger("outcomes.steps", 100);

    enum Target {
        MONGOD,
        MONGOS
    }

    @AutoClose
    private static ReplicaSet set;

    @AutoClose
    private static ShardedCluster cluster;

    /** The servers that do the writing: the mongod, or each shard. */
    private final List<RawConnection> writers = new ArrayList<>();

    private ServerProcess server;
    private RawConnection direct;
    private RawConnection client;
    private Ledger ledger;

    @BeforeAll
    static void startServers() {
        set = ReplicaSet.start(1, ServerOptions.forTests());
        cluster = ShardedCluster.start(ServerOptions.forTests());
    }

    private void open(Target target, String collectionOptions) throws IOException {
        server = target == Target.MONGOD ? set.primary() : cluster.routers().get(0);
        direct = closing(server.connect());
        if (target == Target.MONGOD) {
            writers.add(direct);
        } else {
            for (BsonValue shard : server.run(json("{listShards: 1}")).getArray("shards")) {
                String address = shard.asDocument().getString("host").getValue().split("/", 2)[1];
                writers.add(closing(Endpoint.of("mongodb://" + address).connect()));
            }
        }
        direct.require(database, json("{create: 'c', %s}", collectionOptions));
        client = startBefore(server.uri());
        ledger = new Ledger(proxy, direct, database);
        insertInGroupsOf(500);
    }

    /** A server can be stopped only between two groups of an insert. */
    private void insertInGroupsOf(int documents) throws IOException {
        tellWriters("{setParameter: 1, internalInsertMaxBatchSize: " + documents + "}");
    }

    private void tellWriters(String command) throws IOException {
        for (RawConnection writer : writers) {
            writer.require("admin", BsonDocument.parse(command));
        }
    }

    @AfterEach
    void mendWriters() throws IOException {
        tellWriters("{configureFailPoint: 'onPrimaryTransactionalWrite', mode: 'off'}");
        tellWriters("{configureFailPoint: 'hangDuringBatchInsert', mode: 'off'}");
    }

    private String send(OpMsg request) throws IOException {
        client.run(request);
        return ledger.check(request.body().toJson()).summary();
    }

    @ParameterizedTest
    @EnumSource
    void aReplyThatIsTooLargeProvesNothing(Target target) throws IOException {
        // Each refusal quotes the description.
        open(target, "validator: {$jsonSchema: {required: ['k'], description: '%s'}}".formatted("x".repeat(8000)));
        List<BsonDocument> documents = IntStream.range(0, 6000)
                .mapToObj(n -> json(n % 60 == 0 ? "{k: 1}" : "{}"))
                .toList();

        assertThat(send(OpMsg.insert(database, "c", documents).withFields(json("{ordered: false}"))))
                .isEqualTo("100 written; 6000 unconfirmed");
        assertThat(proxy.logText()).contains("\"code\":10334");
    }

    @ParameterizedTest
    @EnumSource
    void anInsertThatIsKilledForOverloadMayHaveWritten(Target target) throws IOException {
        open(target, "");
        tellWriters("{configureFailPoint: 'hangDuringBatchInsert', mode: {skip: 2}, data: {nss: '" + namespace + "'}}");
        client.send(insertOf(database, 3000).withFields(json("{ordered: false}")));
        await().until(this::killHangingInsert);
        mendWriters();
        client.receive();

        assertThat(ledger.check("the kill").summary()).isEqualTo("1000 written; 3000 unconfirmed");
        assertThat(proxy.logText()).contains("\"code\":473");
    }

    private boolean killHangingInsert() throws IOException {
        for (RawConnection writer : writers) {
            BsonArray hanging = writer.require(
                            "admin", json("{currentOp: 1, failpointMsg: 'hangDuringBatchInsert', ns: '%s'}", namespace))
                    .getArray("inprog");
            if (!hanging.isEmpty()) {
                BsonValue operation = hanging.get(0).asDocument().get("opid");
                writer.require("admin", json("{killOp: 1, errorCode: 473}").append("op", operation));
                return true;
            }
        }
        return false;
    }

    @Test
    void noInterruptionOfAShardIsTakenForARefusal() throws IOException {
        open(Target.MONGOS, "");
        insertInGroupsOf(1);
        for (int code : OddWrites.INTERRUPTIONS) {
            tellWriters("{configureFailPoint: 'onPrimaryTransactionalWrite', mode: {skip: 2},"
                    + " data: {closeConnection: false, failBeforeCommitExceptionCode: " + code + "}}");

            assertThat(send(insertOf(database, 5).withFields(newSession())))
                    .as("code %d", code)
                    .isEqualTo("2 written; 5 unconfirmed");
        }
    }

    @ParameterizedTest
    @EnumSource
    void anUpsertWhoseProjectionFailsIsCounted(Target target) throws IOException {
        open(target, "");
        for (int k = 1; k < OddWrites.PROJECTIONS.size(); k++) {
            assertThat(send(command(
                            "{findAndModify: 'c', query: {k: %d}, update: {$set: {a: 1}}, upsert: true, new: true,"
                                    + " fields: {a: %s}}",
                            k, OddWrites.PROJECTIONS.get(k))))
                    .isEqualTo("1 written; 1 unconfirmed");
        }
        assertThat(proxy.writes(namespace)).extracting(write -> write.code()).containsExactly(2, 14, 9);
    }

    @ParameterizedTest
    @EnumSource
    void anUpsertBeforeAStatementThatEndsItsBatchIsCounted(Target target) throws IOException {
        open(target, "");

        assertThat(send(command("{update: 'c', updates: [{q: {k: 1}, u: {$set: {a: 1}}, upsert: true},"
                        + " {q: {}, u: {$set: {a: 2}}, sort: {k: 1}, multi: true}]}")))
                .isEqualTo("1 written; 1 unconfirmed");
    }

    @ParameterizedTest
    @EnumSource
    void everydayRefusalsStayFailed(Target target) throws IOException {
        open(target, "validator: " + OddWrites.VALIDATOR);

        assertThat(send(insert("{_id: [1]}", "{invalid: 1}", OddWrites.TAKEN).withFields(json("{ordered: false}"))))
                .isEqualTo("1 written; 2 failed, 1 stored");
        assertThat(send(insert(OddWrites.TAKEN, "{}"))).isEqualTo("0 written; 2 failed");
        assertThat(proxy.runs(namespace)).filteredOn(Run::duplicateId).hasSize(1);
        assertThat(send(insert("{}", "{}").withFields(json("{ordered: 'yes'}"))))
                .isEqualTo("0 written; 2 failed");
        assertThat(send(command("{update: 'c', updates: [{q: {k: 0}, u: {$inc: {text: 1}}, upsert: true},"
                        + " {q: {k: 1}, u: {a: 1}, upsert: true}]}")))
                .isEqualTo("0 written; ");
    }

    @ParameterizedTest
    @EnumSource
    void anEncryptedRetryDoesNotClaimIdsThatItsFirstTryLacked(Target target) throws IOException {
        BsonBinary key = new BsonBinary(UUID.randomUUID());
        BsonDocument field = json("{path: 'secret', bsonType: 'string', queries: {queryType: 'equality'}}")
                .append("keyId", key);
        String fields = "{escCollection: 'enxcol_.c.esc', ecocCollection: 'enxcol_.c.ecoc', fields: [%s]}"
                .formatted(field.toJson());
        open(target, "encryptedFields: " + fields);
        BsonDocument encrypted = json("{encryptionInformation: {type: 1, schema: {'%s': %s}}}", namespace, fields);
        Random random = new Random(SEED);
        List<BsonDocument> documents = Stream.generate(() -> new BsonDocument("secret", ciphertext(key, random)))
                .limit(4)
                .toList();

        for (int storedByFirstTry : List.of(4, 1)) {
            BsonDocument session = newSession();
            direct.run(OpMsg.insert(database, "c", documents.subList(0, storedByFirstTry))
                    .withFields(encrypted)
                    .withFields(session));
            BsonDocument reply = client.run(
                    OpMsg.insert(database, "c", documents).withFields(encrypted).withFields(session));

            assertThat(reply.getArray("retriedStmtIds"))
                    .map(number -> number.asNumber().intValue())
                    .isEqualTo(List.of(2, 5, 8, 11).subList(0, storedByFirstTry));
            assertThat(ledger.check("the retry").summary()).isEqualTo("4 written; 4 stored");
        }
        OpMsg throughout =
                OpMsg.insert(database, "c", documents).withFields(encrypted).withFields(newSession());
        client.run(throughout);
        client.run(throughout);
        assertThat(ledger.check("two tries").ids("stored")).hasSize(4).doesNotContainNull();
    }

    /** An indexed value as a driver sends it. A server has no key, so random bytes do for the tokens. */
    private static BsonBinary ciphertext(BsonBinary key, Random random) {
        BsonDocument payload = json("{t: 2, k: {$numberLong: '0'}}").append("u", key);
        for (String token : List.of("d", "s", "e", "l", "p", "v")) {
            byte[] bytes = new byte["pv".contains(token) ? 48 : 32];
            random.nextBytes(bytes);
            payload.append(token, new BsonBinary(bytes));
        }
        byte[] bson = Documents.bytes(payload);
        return new BsonBinary(
                (byte) 6,
                ByteBuffer.allocate(1 + bson.length).put((byte) 11).put(bson).array());
    }

    @ParameterizedTest
    @EnumSource
    void aRetryWithItsOwnStatementNumbersDoesNotClaimIdsEither(Target target) throws IOException {
        open(target, "");
        for (String numbers : List.of("{stmtIds: [2, 3, 4]}", "{stmtIds: [200000, 200001, 200002]}")) {
            OpMsg insert = insertOf(database, 3).withFields(json(numbers)).withFields(newSession());
            direct.run(insert);

            assertThat(send(insert)).isEqualTo("3 written; 3 stored");
        }
    }

    @Test
    void aTimeSeriesRetryThroughMongosDoesNotClaimIds() throws IOException {
        open(Target.MONGOS, "timeseries: {timeField: 't'}");
        OpMsg measurements = insert("{t: {$date: 1}}", "{t: {$date: 2}}");
        OpMsg retryable = measurements.withFields(newSession());
        direct.run(retryable);

        assertThat(client.run(retryable)).doesNotContainKey("retriedStmtIds");
        assertThat(send(retryable)).isEqualTo("2 written; 2 stored");
        client.run(measurements);
        assertThat(ledger.check("a write with no retries").ids("stored"))
                .hasSize(2)
                .doesNotContainNull();
    }

    @Test
    void idsAreStillAddedWhenMongosDoesNotSayWhatACollectionIs() throws IOException {
        open(Target.MONGOS, "");
        failNext(server, "listCollections", "errorCode: 50");
        client.run(insertOf(database, 1).withFields(newSession()));
        Ledger.Step unsure = ledger.check("a failed probe");
        client.run(insertOf(database, 1).withFields(newSession()));
        String named = ledger.check("an answered probe").ids("stored").get(0);

        assertThat(unsure.ids("stored")).hasSize(1).containsOnlyNulls();
        assertThat(unsure.written())
                .map(id -> Oid.parse(id).generator())
                .containsExactly(Oid.parse(named).generator());
    }

    @Test
    void aTryThatWasRefusedHereIsNotTheOneThatStored() throws IOException {
        open(Target.MONGOD, "");
        OpMsg insert = insertOf(database, 1).withFields(newSession());
        failNext(server, "insert", "errorCode: 10107");
        client.run(insert);
        direct.run(insert);

        assertThat(send(insert)).isEqualTo("1 written; 1 failed, 1 stored");
    }

    @ParameterizedTest
    @EnumSource
    void aStatementRepeatedAfterOverloadIsListedOnce(Target target) throws IOException {
        open(target, "");
        BsonDocument transaction = newTransaction();
        OpMsg first = insert("{}", "{}").withFields(json("{startTransaction: true}"));
        for (OpMsg statement : List.of(first, insert("{}", "{}"), insert(OddWrites.TAKEN))) {
            turnAway(statement.withFields(transaction));
            turnAway(statement.withFields(transaction));
            client.run(statement.withFields(transaction));
        }
        assertThat(commit(transaction)).isZero();

        assertThat(ledger.check("the commit").summary()).isEqualTo("5 written; 5 stored");
    }

    @Test
    void aStatementGivenUpAfterOverloadStaysFailed() throws IOException {
        open(Target.MONGOD, "");
        BsonDocument transaction = newTransaction();
        client.run(insert("{}").withFields(json("{startTransaction: true}")).withFields(transaction));
        turnAway(insert(OddWrites.TAKEN).withFields(transaction));
        client.run(insert("{}").withFields(transaction));
        turnAway(insert("{}", "{}").withFields(transaction));
        client.run(insert("{}").withFields(transaction));
        client.run(insert("{}", "{}").withFields(transaction));
        assertThat(commit(transaction)).isZero();

        assertThat(ledger.check("the commit").summary()).isEqualTo("5 written; 3 failed, 5 stored");
    }

    /** With the code and labels of the server's rate limiter, whose own fail point would also hit other connections. */
    private void turnAway(OpMsg statement) throws IOException {
        failNext(
                server,
                "insert",
                "errorCode: 462, errorLabels: ['SystemOverloadedError', 'RetryableError', 'NoWritesPerformed']");
        assertThat(code(client.run(statement))).isEqualTo(462);
    }

    @Test
    void aTransactionThatOutlivesARoutingErrorIsNotTakenForAborted() throws IOException {
        open(Target.MONGOS, "");
        server.run(json("{shardCollection: '%s', key: {k: 'hashed'}}", namespace));
        BsonDocument transaction = newTransaction();
        client.run(insert("{k: 1}").withFields(json("{startTransaction: true}")).withFields(transaction));
        String ops = "{insert: 0, document: {k: 2}}, {update: 0, filter: {k: 3}, updateMods: {$set: {a: 1}},"
                + " collation: {locale: 'none'}, upsert: true}";
        client.run(OpMsg.command("admin", json("{bulkWrite: 1, ops: [%s], nsInfo: [{ns: '%s'}]}", ops, namespace))
                .withFields(transaction));
        assertThat(commit(transaction)).isZero();

        assertThat(ledger.check("the commit").summary()).endsWith("written; 1 stored, 1 unconfirmed");
    }

    /** Another seed or more steps: {@code -Doutcomes.seed} and {@code -Doutcomes.steps}. */
    @ParameterizedTest
    @EnumSource
    void theDatabaseNeverContradictsTheLogOfOddWrites(Target target) throws IOException {
        open(target, "validator: " + OddWrites.VALIDATOR);
        if (target == Target.MONGOS) {
            server.run(json("{shardCollection: '%s', key: {k: 'hashed'}}", namespace));
        }
        send(insert(OddWrites.TAKEN));
        insertInGroupsOf(1);
        Random random = new Random(SEED);
        OddWrites writes = new OddWrites(random, database);
        List<Ledger.Step> steps = new ArrayList<>();
        for (int i = 0; i < STEPS; i++) {
            OpMsg write = writes.next();
            String how = sendSomehow(write, writes.failPoint(), random);
            steps.add(ledger.check("step %d of seed %d, %s: %s"
                    .formatted(i, SEED, how, write.body().toJson())));
        }

        // A log that called everything unconfirmed would never be contradicted.
        for (String outcome : List.of("stored", "failed", "aborted")) {
            assertThat(steps.stream().flatMap(step -> step.ids(outcome).stream()))
                    .as(outcome)
                    .anyMatch(Objects::nonNull);
        }
        assertThat(steps).anyMatch(step -> step.ids("unconfirmed").stream().anyMatch(step.written()::contains));
    }

    private String sendSomehow(OpMsg write, String failPoint, Random random) throws IOException {
        OpMsg retryable = write.withFields(newSession());
        int way = random.nextInt(7);
        if (way < 2) {
            client.run(write);
            return "plainly";
        }
        if (way == 2) {
            BsonDocument transaction = newTransaction();
            client.run(write.withFields(json("{startTransaction: true}")).withFields(transaction));
            return "committed with code " + commit(transaction);
        }
        boolean roundTheProxy = way == 3;
        tellWriters(failPoint);
        (roundTheProxy ? direct : client).run(retryable);
        mendWriters();
        if (way > 4) {
            return "cut short by " + failPoint;
        }
        client.run(retryable);
        return (roundTheProxy ? "first sent directly, and " : "") + "retried after " + failPoint;
    }

    private static BsonDocument newTransaction() {
        return newSession().append("autocommit", BsonBoolean.FALSE);
    }

    private int commit(BsonDocument transaction) throws IOException {
        return code(client.run(
                OpMsg.command("admin", json("{commitTransaction: 1}")).withFields(transaction)));
    }
}
