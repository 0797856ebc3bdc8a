package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Scenario.CLOSED;
import static dev.oidproxy.lab.compare.Scenario.OK;
import static dev.oidproxy.lab.compare.SizeScenarios.ID_SIZE;
import static dev.oidproxy.lab.compare.SizeScenarios.MAX_BATCH;
import static dev.oidproxy.lab.compare.SizeScenarios.MAX_DOCUMENT;
import static dev.oidproxy.lab.compare.SizeScenarios.TOO_LARGE;
import static dev.oidproxy.lab.compare.SizeScenarios.document;
import static dev.oidproxy.lab.compare.SizeScenarios.emptyDocuments;
import static dev.oidproxy.lab.compare.SizeScenarios.ofSize;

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

/** The size limits that are too heavy for a user's server, and those before login. */
final class LargeMessageScenarios {
    private static final int MAX_BODY = MAX_DOCUMENT + 16 * 1024;
    private static final int MAX_BODY_SINCE_8_3 = 33_619_968;
    private static final int MAX_MESSAGE = 48_000_000;
    private static final int MAX_MESSAGE_BEFORE_LOGIN = 16 * 1024;

    private LargeMessageScenarios() {}

    static List<Scenario> all() {
        return List.of(
                document("document of 16 MiB", MAX_DOCUMENT).leavesIdsToServer().onTestServer(),
                document("document far over 16 MiB", MAX_BODY + 1)
                        .gives(TOO_LARGE)
                        .onTestServer(),
                Scenario.of("size: bulkWrite document one byte short of room", LargeMessageScenarios::bulkWrite)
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
                Scenario.of("size: largest message before login", t -> beforeLogin(t, MAX_MESSAGE_BEFORE_LOGIN))
                        .gives(13)
                        .onSecuredServer(),
                Scenario.of("size: message too large before login", t -> beforeLogin(t, MAX_MESSAGE_BEFORE_LOGIN + 1))
                        .gives(13, CLOSED)
                        .onSecuredServer());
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
