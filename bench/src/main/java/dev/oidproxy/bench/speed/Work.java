package dev.oidproxy.bench.speed;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.bson.BsonDocument;

/**
 * One request, repeated on so many connections.
 *
 * @param inserts documents inserted by each request
 * @param freshIds whether the documents, which end the request, need new ids each time
 */
record Work(String name, int connections, OpMsg request, int inserts, int documentSize, boolean freshIds) {
    static final String DATABASE = "bench";
    static final int DOCUMENT_SIZE = 200;

    private static final BsonDocument FIELDS =
            json("{customer: 'c-1029384756', quantity: 3, price: 19.99, placed: {$date: 1700000000000}}");

    /** Five fields in 200 bytes. */
    static final BsonDocument DOCUMENT = Documents.padded(FIELDS, DOCUMENT_SIZE);

    private static final BsonDocument ID = json("{_id: {$oid: '%s'}}", "0".repeat(24));

    /** Drivers send one with every command. */
    private static final BsonDocument SESSION = json("{lsid: {id: {$uuid: '00000000-0000-4000-8000-000000000001'}}}");

    static List<Work> all() {
        return List.of(
                inserts("single inserts, 1 connection", 1, 1, false),
                inserts("single inserts, 32 connections", 32, 1, false),
                inserts("batches of 1,000 with ids", 4, 1000, true),
                inserts("batches of 1,000 without ids", 4, 1000, false),
                reads("point reads, 8 connections", 8, "{find: 'points', filter: {_id: 1}, limit: 1}"),
                reads("16 MB replies", 2, "{find: 'large'}"));
    }

    /**
     * The JVM compiles code once it has run some thousands of times, which at the pace of batches takes minutes. A few
     * long documents take the same path many times as often.
     */
    static List<Work> warmUps() {
        BsonDocument longer = Documents.padded(FIELDS, 10_000);
        return List.of(
                inserts("warm-up", 32, 1, false),
                inserts("warm-up", 4, 10, longer, true),
                inserts("warm-up", 4, 10, longer, false));
    }

    static Work inserts(String name, int connections, int documents, boolean withIds) {
        return inserts(name, connections, documents, DOCUMENT, withIds);
    }

    private static Work inserts(String name, int connections, int documents, BsonDocument fields, boolean withIds) {
        BsonDocument document = withIds ? Documents.join(ID, fields) : fields;
        OpMsg request = OpMsg.insert(DATABASE, "inserted", Collections.nCopies(documents, document));
        // A session runs one write at a time only if it has a txnNumber, so connections can share this one.
        return new Work(
                name, connections, request.withFields(SESSION), documents, Documents.bytes(document).length, withIds);
    }

    static Work reads(String name, int connections, String command) {
        return new Work(
                name, connections, OpMsg.command(DATABASE, json(command)).withFields(SESSION), 0, 0, false);
    }

    static void storeDocumentsToRead(RawConnection server) throws IOException {
        server.run(OpMsg.insert(DATABASE, "points", List.of(Documents.join(json("{_id: 1}"), DOCUMENT))));
        server.run(OpMsg.insert(DATABASE, "large", Collections.nCopies(16, Documents.padded(json("{}"), 1_000_000))));
    }
}
