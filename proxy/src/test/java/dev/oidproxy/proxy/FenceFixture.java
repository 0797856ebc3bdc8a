package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.audit.Event;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;

/** A proxy that fences the test's database on a replica set. */
abstract class FenceFixture extends ProxyFixture {
    static final String SORTED = "{find: 'c', sort: {_id: 1}, batchSize: 5000}";

    RawConnection startFenced(Deployment server, String... settings) throws IOException {
        try (RawConnection direct = server.connect()) {
            direct.require(database, json("{create: 'c'}"));
        }
        return startBefore(
                server.uri(),
                Stream.concat(Stream.of("fence", database + ".*", "admin", "127.0.0.1:0"), Stream.of(settings))
                        .toArray(String[]::new));
    }

    static Oid idAged(long seconds) {
        return Oid.of(Instant.now().getEpochSecond() - seconds, 1, 0);
    }

    static String oid(Oid id) {
        return "{$oid: '" + id + "'}";
    }

    OpMsg insertFrom(Oid first, int count) {
        return insert(IntStream.range(0, count)
                .mapToObj(i -> "{_id: " + oid(first.plus(i)) + "}")
                .toArray(String[]::new));
    }

    static List<Oid> ids(BsonDocument reply) {
        BsonDocument cursor = reply.getDocument("cursor");
        return cursor.getArray(cursor.containsKey("firstBatch") ? "firstBatch" : "nextBatch").stream()
                .map(document -> Oid.parse(
                        document.asDocument().getObjectId("_id").getValue().toHexString()))
                .toList();
    }

    /** Leaves a transaction open with this write in it, and returns the fields that go on with it. */
    BsonDocument begin(OpMsg write) throws IOException {
        BsonDocument transaction = Traffic.newSession().append("autocommit", BsonBoolean.FALSE);
        proxy.run(write.withFields(transaction).withFields(json("{startTransaction: true}")));
        return transaction;
    }

    BsonDocument end(String command, BsonDocument transaction) throws IOException {
        return proxy.run(OpMsg.command("admin", json("{%s: 1}", command)).withFields(transaction));
    }

    int reads(String result, String reason) {
        return (int) Admin.of(proxy).metric("fence_reads_total{reason=\"" + reason + "\",result=\"" + result + "\"}");
    }

    double delay() {
        return Admin.of(proxy).metric("fence_delay_seconds");
    }

    List<Event.Unfenced.Cause> unfenced() {
        return proxy.events(Event.Unfenced.class).stream()
                .map(Event.Unfenced::cause)
                .toList();
    }
}
