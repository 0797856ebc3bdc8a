package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.numbered;
import static dev.oidproxy.lab.compare.Scenario.OK;

import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;

/** Handshakes, legacy opcodes, streams, compression and checksums. */
final class WireScenarios {
    static final int UNSUPPORTED_OP_QUERY = 352;
    static final String METADATA =
            "client: {application: {name: 'oidproxy compare'}, driver: {name: 'raw', version: '1'}, os: {type: 'any'}}";

    private WireScenarios() {}

    static List<Scenario> all() {
        return Stream.of(handshakes(), streams(), compression(), checksums())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Scenario> handshakes() {
        return List.of(
                Scenario.of("hello: each spelling and opcode", t -> greetings(t, "hello", "isMaster", "ismaster")),
                Scenario.of("hello: wrong capitals", t -> greetings(t, "Hello", "ISMASTER"))
                        .gives(59, UNSUPPORTED_OP_QUERY),
                Scenario.of("hello: wrapped in $query", t -> query(t, "{$query: {isMaster: 1}}"))
                        .gives(OK, UNSUPPORTED_OP_QUERY),
                Scenario.of("hello: compressors offered", t -> {
                    t.ask(t.adminCommand("{isMaster: 1, compression: ['zlib', 'unknown', 'snappy']}"));
                    t.reconnectAnonymously();
                    t.ask(t.adminCommand("{isMaster: 1, compression: ['unknown']}"));
                }),
                Scenario.of("hello: metadata twice", t -> {
                            t.reconnectAnonymously();
                            t.ask(t.adminCommand("{isMaster: 1, " + METADATA + "}"));
                            t.ask(t.adminCommand("{isMaster: 1, " + METADATA + "}"));
                        })
                        .gives(186),
                Scenario.of("OP_QUERY: insert", t -> query(t, "{insert: '@c', documents: [{a: 1}]}"))
                        .gives(OK, UNSUPPORTED_OP_QUERY)
                        .leavesIdsToServer());
    }

    private static void greetings(Trial t, String... names) throws IOException {
        for (String name : names) {
            t.ask(t.adminCommand("{" + name + ": 1}"));
            t.ask(Message.query(1, "admin", t.json("{" + name + ": true}")));
            query(t, "{" + name + ": 1.0}");
        }
    }

    static void query(Trial t, String command) throws IOException {
        t.ask(Message.query(1, t.database(), t.json(command)));
    }

    private static List<Scenario> streams() {
        return List.of(
                Scenario.of("pipelined requests with odd ids", WireScenarios::pipelined),
                Scenario.of("cursor: streamed", t -> streamedCursor(t, 0)),
                Scenario.of("cursor: streamed with checksums", t -> streamedCursor(t, OpMsg.CHECKSUM_PRESENT)),
                Scenario.of("hello: streamed", WireScenarios::streamedHello).needs(Need.V4_4));
    }

    private static void pipelined(Trial t) throws IOException {
        int[] requestIds = {7, 7, 0, -1, Integer.MIN_VALUE};
        for (int requestId : requestIds) {
            t.send(t.insert("{request: " + requestId + "}").encode(requestId).bytes());
            t.send(t.command("{count: '@c'}").encode(requestId).bytes());
        }
        for (int i = 0; i < 2 * requestIds.length; i++) {
            t.hear();
        }
    }

    private static void streamedCursor(Trial t, int flags) throws IOException {
        t.prepare(t.insert(numbered(7)));
        BsonDocument found = t.ask(t.command("{find: '@c', batchSize: 2}").withFlags(OpMsg.EXHAUST_ALLOWED | flags));
        BsonDocument getMore = Cursors.getMore(found).orElseThrow(() -> new IOException("find left no cursor"));
        t.ask(OpMsg.command(t.database(), getMore.append("batchSize", new BsonInt32(2)))
                .withFlags(OpMsg.EXHAUST_ALLOWED | flags));
        while (t.moreToCome()) {
            t.hear();
        }
        t.ask(t.insert("{after: 1}"));
    }

    /** A version from some other process is answered at once, and the second reply follows the wait. */
    private static void streamedHello(Trial t) throws IOException {
        String version = "{processId: " + Fixtures.id(1) + ", counter: {$numberLong: '0'}}";
        t.ask(t.adminCommand("{hello: 1, maxAwaitTimeMS: 20, topologyVersion: " + version + "}")
                .withFlags(OpMsg.EXHAUST_ALLOWED));
        t.hear();
    }

    private static List<Scenario> compression() {
        return List.of(
                compressed(Compressor.SNAPPY),
                compressed(Compressor.ZLIB),
                compressed(Compressor.ZSTD),
                Scenario.of("compression: of the first message", t -> {
                            t.reconnectAnonymously();
                            t.ask(Message.query(1, "admin", t.json("{isMaster: 1}"))
                                    .compressed(Compressor.ZLIB));
                            t.ask(t.adminCommand("{isMaster: 1}").encode(2).compressed(Compressor.ZLIB));
                        })
                        .needs(Need.compressor(Compressor.ZLIB)));
    }

    /** Not negotiated, which a server does not insist on. Each reply must be packed as its request was. */
    static Scenario compressed(Compressor compressor) {
        return Scenario.of("compression: " + compressor.wireName(), t -> {
                    t.ask(t.insert(numbered(50)).encode(1).compressed(compressor));
                    t.ask(t.insert("{plain: 1}"));
                    t.ask(t.insertInline(numbered(2))
                            .withFlags(OpMsg.CHECKSUM_PRESENT)
                            .encode(2)
                            .compressed(compressor));
                })
                .needs(Need.compressor(compressor));
    }

    private static List<Scenario> checksums() {
        return List.of(Scenario.of("checksum: right", WireScenarios::rightChecksum));
    }

    static void rightChecksum(Trial t) throws IOException {
        t.ask(t.insert("{a: 1}", "{_id: 2}").withFlags(OpMsg.CHECKSUM_PRESENT));
        t.ask(t.adminCommand("{isMaster: 1}").withFlags(OpMsg.CHECKSUM_PRESENT));
        t.ask(t.insert("{a: 3}"));
    }
}
