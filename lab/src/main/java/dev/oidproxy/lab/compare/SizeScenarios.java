package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Scenario.CLOSED;
import static dev.oidproxy.lab.compare.Scenario.OK;

import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.bson.BsonDocument;

/** The limits near which 17 more bytes would turn a success into a failure. */
final class SizeScenarios {
    private static final int ID_SIZE = 17;
    private static final int MAX_DOCUMENT = 16 * 1024 * 1024;
    private static final int MAX_BODY = MAX_DOCUMENT + 16 * 1024;
    private static final int MAX_BODY_SINCE_8_3 = 33_619_968;
    private static final int MAX_MESSAGE = 48_000_000;
    private static final int MAX_MESSAGE_BEFORE_LOGIN = 16 * 1024;
    private static final int MAX_BATCH = 100_000;
    private static final int TOO_LARGE = 10334;

    private SizeScenarios() {}

    static List<Scenario> all() {
        return List.of(
                document("document with room for an id", MAX_DOCUMENT - ID_SIZE),
                document("document one byte short of room", MAX_DOCUMENT - ID_SIZE + 1)
                        .leavesIdsToServer(),
                document("document of 16 MiB", MAX_DOCUMENT).leavesIdsToServer().onTestServer(),
                document("document over 16 MiB", MAX_DOCUMENT + 1).gives(TOO_LARGE, 2),
                document("document far over 16 MiB", MAX_BODY + 1)
                        .gives(TOO_LARGE)
                        .onTestServer(),
                Scenario.of("size: bulkWrite document one byte short of room", SizeScenarios::bulkWrite)
                        .needs(Need.V8)
                        .leavesIdsToServer()
                        .onTestServer(),
                body("largest inline body before 8.3", MAX_BODY).gives(OK, TOO_LARGE),
                body("inline body one byte over that", MAX_BODY + 1).gives(OK, TOO_LARGE),
                body("largest inline body since 8.3", MAX_BODY_SINCE_8_3).gives(OK, TOO_LARGE),
                body("inline body over every limit", MAX_BODY_SINCE_8_3 + 1).gives(TOO_LARGE),
                Scenario.of("size: largest message", t -> t.ask(message(t, MAX_MESSAGE)))
                        .leavesIdsToServer()
                        .onTestServer(),
                Scenario.of("size: message one byte too large", t -> t.ask(message(t, MAX_MESSAGE + 1)))
                        .gives(CLOSED)
                        .onTestServer(),
                Scenario.of(
                                "size: message too large once expanded",
                                t -> t.ask(message(t, MAX_MESSAGE + 1).encode(1).compressed(Compressor.ZSTD)))
                        .gives(CLOSED)
                        .onTestServer(),
                Scenario.of("size: 100,000 documents", t -> t.ask(emptyDocuments(t, MAX_BATCH)))
                        .onTestServer(),
                Scenario.of("size: 100,001 documents", t -> t.ask(emptyDocuments(t, MAX_BATCH + 1)))
                        .gives(16),
                Scenario.of("size: largest message before login", t -> beforeLogin(t, MAX_MESSAGE_BEFORE_LOGIN))
                        .gives(13)
                        .onSecuredServer(),
                Scenario.of("size: message too large before login", t -> beforeLogin(t, MAX_MESSAGE_BEFORE_LOGIN + 1))
                        .gives(13, CLOSED)
                        .onSecuredServer());
    }

    private static BsonDocument ofSize(int size) {
        return Documents.padded(new BsonDocument(), size);
    }

    private static Scenario document(String name, int size) {
        return Scenario.of("size: " + name, t -> t.ask(t.insert(List.of(ofSize(size)))));
    }

    private static void bulkWrite(Trial t) throws IOException {
        BsonDocument insert = t.json("{insert: 0}").append("document", ofSize(MAX_DOCUMENT - ID_SIZE + 1));
        t.ask(BulkWriteScenarios.bulk(t, List.of(insert)));
    }

    private static Scenario body(String name, int size) {
        return Scenario.of(
                        "size: " + name,
                        t -> t.ask(filled(size, t::insertInline, insert -> Documents.bytes(insert.body()).length)))
                .leavesIdsToServer()
                .onTestServer();
    }

    private static OpMsg message(Trial t, int size) {
        return filled(size, t::insert, insert -> insert.encode(0).size());
    }

    /** An insert of four documents, padded until {@code measure} gives exactly {@code size}. */
    private static OpMsg filled(int size, Function<List<BsonDocument>, OpMsg> form, ToIntFunction<OpMsg> measure) {
        int count = 4;
        int small = 20;
        int room = size - measure.applyAsInt(form.apply(Collections.nCopies(count, ofSize(small)))) + count * small;
        List<BsonDocument> documents = new ArrayList<>(Collections.nCopies(count - 1, ofSize(room / count)));
        documents.add(ofSize(room / count + room % count));
        return form.apply(documents);
    }

    private static OpMsg emptyDocuments(Trial t, int count) {
        return t.insert(Collections.nCopies(count, new BsonDocument()));
    }

    /** The first insert lets the proxy learn the collection's kind, so that it is ready to grow the others. */
    private static void beforeLogin(Trial t, int size) throws IOException {
        t.prepare(t.command("{create: '@c'}"));
        t.ask(t.insert("{a: 1}"));
        t.reconnectAnonymously();
        t.ask(message(t, size));
        t.reconnectAnonymously();
        t.ask(message(t, size).encode(1).compressed(Compressor.ZLIB));
    }
}
