package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Run;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;

/** The log says of each document what the server's reply said, and no more. */
class OutcomesIT extends ProxyFixture {
    private static final String ID = "{$oid: '65a1b2c3d4e5f60718293a4b'}";
    private static final int WIRE_VERSION_8_0 = 25;

    @Test
    void anOrderedBatchStopsAtItsFirstError() throws IOException {
        start().run(insert("{}", "{_id: " + ID + "}", "{_id: " + ID + "}", "{}", "{}"));

        assertThat(logged())
                .containsExactly("1 proxy stored", "1 client stored", "1 client failed 11000", "2 proxy failed");
        assertThat(proxy.runs(namespace).get(2).duplicateId()).isTrue();
        assertThat(proxy.storedIds(namespace)).isEqualTo(idsInDatabase());
    }

    @Test
    void anUnorderedBatchGoesOnAndAnotherIndexIsNoDuplicateId() throws IOException {
        RawConnection connection = start();
        connection.run(command("{createIndexes: 'c', indexes: [{key: {k: 1}, name: 'k', unique: true}]}"));
        connection.run(insert("{k: 1}", "{k: 1}", "{k: 2}", "{k: 3}", "{k: 3}").withFields(json("{ordered: false}")));

        assertThat(logged())
                .containsExactly("1 proxy stored", "1 proxy failed 11000", "2 proxy stored", "1 proxy failed 11000");
        assertThat(proxy.runs(namespace)).noneMatch(Run::duplicateId);
        assertThat(proxy.storedIds(namespace)).isEqualTo(idsInDatabase());
    }

    @Test
    void skippedNullElementsDoNotShiftAnError() throws IOException {
        start().run(command("{insert: 'c', documents: [{}, null, {}, {_id: [1]}, {}], ordered: false}"));

        assertThat(proxy.runs(namespace))
                .extracting(Run::count, Run::type)
                .containsExactly(tuple(2, IdType.OBJECT_ID), tuple(1, IdType.ARRAY), tuple(1, IdType.OBJECT_ID));
        assertThat(proxy.storedIds(namespace)).isEqualTo(idsInDatabase()).hasSize(3);
    }

    @Test
    void aRefusedCommandFailedAndAnInterruptedOneIsUnconfirmed() throws IOException {
        RawConnection connection = start();
        connection.run(insert("{}").withFields(json("{noSuchOption: 1}")));
        Traffic.failNext(TestServers.shared(), "insert", "errorCode: 11601");
        connection.run(insert("{}", "{}"));

        assertThat(logged()).containsExactly("1 proxy failed", "2 proxy unconfirmed");
        assertThat(proxy.writes(namespace)).extracting(Event.Write::code).containsExactly(40415, 11601);
    }

    @Test
    void aWriteConcernErrorLeavesDocumentsUnconfirmed() throws IOException {
        RawConnection connection = start();
        Traffic.failNext(TestServers.shared(), "insert", "writeConcernError: {code: 64, errmsg: 'timed out'}");
        connection.run(insert("{}").withFields(json("{writeConcern: {w: 'majority'}}")));

        assertThat(logged()).containsExactly("1 proxy unconfirmed");
        assertThat(proxy.writes(namespace))
                .extracting(Event.Write::concernCode, Event.Write::writeConcern)
                .containsExactly(tuple(64, "majority"));
    }

    @Test
    void aConnectionLostBeforeTheReplyLeavesDocumentsUnconfirmed() throws IOException {
        RawConnection connection = start();
        Traffic.failNext(TestServers.shared(), "insert", "closeConnection: true");
        connection.send(insert("{}"));

        assertThat(connection.read()).isEmpty();
        assertThat(logged()).containsExactly("1 proxy unconfirmed");
        assertThat(proxy.writes(namespace).get(0).answered()).isFalse();
    }

    @Test
    void unacknowledgedInsertsAwaitNoReplyAndStayUnconfirmed() throws IOException {
        RawConnection connection = start();
        OpMsg unacknowledged = insert("{}").withFields(json("{writeConcern: {w: 0}}"));
        for (int i = 0; i < 1000; i++) {
            connection.send(unacknowledged.withFlags(OpMsg.MORE_TO_COME));
        }
        connection.run(unacknowledged);

        assertThat(connection.run(command("{count: 'c'}")).getNumber("n").intValue())
                .isEqualTo(1001);
        assertThat(logged()).hasSize(1001).containsOnly("1 proxy unconfirmed");
    }

    @Test
    void observeModeLeavesIdsToTheServerWhoseGeneratorIsNoted() throws IOException {
        start("mode", "observe").run(insert("{}", "{}"));

        assertThat(logged()).containsExactly("2 server stored");
        assertThat(proxy.runs(namespace).get(0).first()).isNull();
        assertThat(proxy.writes(namespace).get(0).untouched()).isEqualTo(Reason.OBSERVE_MODE);
        Long made = Oid.parse(idsInDatabase().get(0)).generator();
        // MongoDB 4.2 does not tell.
        assertThat(proxy.events(Event.Server.class).get(0).generator()).isEqualTo(wireVersion() > 8 ? made : null);
    }

    @Test
    void upsertsAreLoggedWithTheIdsThatTheirRepliesName() throws IOException {
        RawConnection connection = start();
        connection.run(command(
                "{update: 'c', updates: [{q: {a: 1}, u: {$set: {b: 1}}, upsert: true},"
                        + " {q: {a: 1}, u: {$set: {b: 2}}, upsert: true}, {q: {}, u: {$set: {c: 1}}},"
                        + " {q: {a: 2}, u: {$setOnInsert: {_id: %s}}, upsert: true}]}",
                ID));
        connection.run(command("{findAndModify: 'c', query: {a: 3}, update: {$set: {b: 1}}, upsert: true}"));
        connection.run(command("{findandmodify: 'c', query: {a: 3}, update: {$set: {b: 2}}, upsert: true}"));

        assertThat(logged()).containsExactly("1 server stored", "1 client stored", "1 server stored");
        assertThat(proxy.storedIds(namespace)).isEqualTo(idsInDatabase());
    }

    @Test
    void aFindAndModifyThatMeetsADuplicateKeyLeavesNoDoubt() throws IOException {
        RawConnection connection = start();
        connection.run(insert("{_id: 1}"));
        BsonDocument reply = connection.run(
                command("{findAndModify: 'c', query: {a: 1}, update: {$setOnInsert: {_id: 1}}, upsert: true}"));

        assertThat(Traffic.code(reply)).isEqualTo(11000);
        assertThat(logged()).containsExactly("1 client stored");
    }

    @Test
    void bulkWriteIsAuditedByNamespaceAndHiddenUpsertsAreCounted() throws IOException {
        RawConnection connection = start();
        String ops = "{insert: 0, document: {}}, {insert: 1, document: {}}, {delete: 1, filter: {x: 1}},"
                + " {update: 0, filter: {u: %d}, updateMods: {$set: {b: 1}}, upsert: true},"
                + " {update: 0, filter: {}, updateMods: {$set: {b: 1}}, upsert: true}";
        BsonDocument reply = connection.run(bulkWrite(ops.formatted(1), ""));
        connection.run(bulkWrite(ops.formatted(2), ", errorsOnly: true"));

        if (wireVersion() < WIRE_VERSION_8_0) {
            assertThat(reply.getNumber("ok").intValue()).isZero();
            assertThat(proxy.storedIds(namespace)).isEmpty();
            return;
        }
        assertThat(logged()).containsExactly("1 proxy stored", "1 server stored", "1 proxy stored", "1 unknown stored");
        assertThat(proxy.storedIds(namespace).subList(0, 3))
                .isEqualTo(idsInDatabase().subList(0, 3));
        assertThat(proxy.storedIds(database + ".other")).hasSize(2).doesNotContainNull();
    }

    @Test
    void bulkWriteErrorsLeftBehindACursorAreNotGuessed() throws IOException {
        String ops = "{insert: 0, document: {}}, {insert: 0, document: {_id: [1]}}, {insert: 0, document: {}}";
        start().run(bulkWrite(ops, ", ordered: false, cursor: {batchSize: 1}"));

        assertThat(logged())
                .isEqualTo(
                        wireVersion() < WIRE_VERSION_8_0
                                ? List.of("1 proxy failed", "1 client failed", "1 proxy failed")
                                : List.of("1 proxy stored", "1 client unconfirmed", "1 proxy unconfirmed"));
    }

    private OpMsg bulkWrite(String ops, String options) {
        return OpMsg.command(
                "admin",
                json(
                        "{bulkWrite: 1, ops: [%s], nsInfo: [{ns: '%s'}, {ns: '%s.other'}]%s}",
                        ops, namespace, database, options));
    }

    @Test
    void aDocumentWithNoRoomForAnIdIsLeftToTheServer() throws IOException {
        BsonDocument full = Documents.padded(json("{}"), 16 * 1024 * 1024 - 16);
        start().run(OpMsg.insert(database, "c", List.of(json("{}"), full)));

        assertThat(logged()).containsExactly("1 proxy stored", "1 server stored");
        assertThat(proxy.writes(namespace).get(0).untouched()).isEqualTo(Reason.DOCUMENT_TOO_LARGE);
    }

    @Test
    void scatteredAndHugeIdsMakeBoundedLinesAndAreAllCounted() throws IOException {
        Random random = new Random(4);
        List<BsonDocument> scattered = Stream.generate(() -> new Oid(1_700_000_000, random.nextLong()))
                .limit(100_000)
                .map(id -> json("{_id: {$oid: '%s'}}", id))
                .toList();
        RawConnection connection = start();
        connection.run(OpMsg.insert(database, "c", scattered));
        connection.run(insert("{_id: '" + "x".repeat(1 << 20) + "'}"));

        List<Run> runs = proxy.runs(namespace);
        assertThat(runs).hasSize(100_001).allMatch(run -> run.origin() == Origin.CLIENT);
        assertThat(runs.get(100_000).type()).isEqualTo(IdType.STRING);
        assertThat(proxy.logText().lines()).allMatch(line -> line.length() < 32 * 1024);
    }

    @Test
    void recordsComeInReplyOrderAndCarryTheirArrivalOrder() throws IOException {
        CompletableFuture<Void> forwarded = new CompletableFuture<>();
        CompletableFuture<Void> overtaken = new CompletableFuture<>();
        RawConnection slow = startBefore(relay(
                request -> {
                    if (request.body().containsKey("update")) {
                        forwarded.complete(null);
                        overtaken.join();
                    }
                    return request;
                },
                reply -> reply));
        RawConnection quick = connect();
        quick.run(insert("{n: 0}"));
        slow.send(command("{update: 'c', updates: [{q: {n: 1}, u: {n: 1}, upsert: true}]}"));
        forwarded.join();
        quick.run(insert("{n: 2}"));
        overtaken.complete(null);
        slow.receive();

        List<Event.Write> writes = proxy.writes(namespace);
        assertThat(writes).extracting(Event.Write::command).containsExactly("insert", "update", "insert");
        assertThat(writes.get(2).timing().low())
                .isEqualTo(writes.get(1).timing().seq());
    }
}
