package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.numbered;
import static dev.oidproxy.lab.compare.Scenario.CLOSED;
import static dev.oidproxy.lab.compare.Scenario.OK;
import static dev.oidproxy.lab.compare.WireScenarios.METADATA;
import static dev.oidproxy.lab.compare.WireScenarios.UNSUPPORTED_OP_QUERY;
import static dev.oidproxy.lab.compare.WireScenarios.compressed;
import static dev.oidproxy.lab.compare.WireScenarios.query;

import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import java.util.List;

/** Messages that no driver sends: removed opcodes, and wrong compression and checksums. */
final class OddWireScenarios {

    private OddWireScenarios() {}

    static List<Scenario> all() {
        return List.of(
                Scenario.of("hello: first sent after an insert", t -> {
                            t.ask(t.insert("{a: 1}"));
                            t.ask(t.adminCommand("{isMaster: 1, " + METADATA + "}"));
                        })
                        .onTestServer(),
                Scenario.of("OP_QUERY: ping, buildInfo and saslStart", t -> {
                            query(t, "{ping: 1}");
                            query(t, "{buildInfo: 1}");
                            query(t, "{saslStart: 1, mechanism: 'NONE', payload: ''}");
                        })
                        .gives(UNSUPPORTED_OP_QUERY, 2, 334)
                        .onTestServer(),
                Scenario.of("OP_INSERT", t -> {
                            t.send(Message.legacyInsert(1, t.database() + "." + t.collection(), numbered(2))
                                    .bytes());
                            t.ask(t.command("{count: '@c'}"));
                        })
                        .gives(OK, CLOSED)
                        .leavesIdsToServer()
                        .onTestServer(),
                Scenario.of("getLastError after an insert", t -> {
                            t.send(t.insert("{a: 1}", "{_id: 1}", "{_id: 1}").withFlags(OpMsg.MORE_TO_COME));
                            t.ask(t.command("{getLastError: 1}"));
                        })
                        .gives(11000, 59, 5739000)
                        .onTestServer(),
                compressed(Compressor.NOOP).onTestServer(),
                Scenario.of(
                                "compression: noop not enabled",
                                t -> t.ask(t.insert("{a: 1}").encode(1).compressed(Compressor.NOOP)))
                        .gives(CLOSED)
                        .onSecuredServer(),
                Scenario.of("compression: unknown compressor", t -> {
                            Message plain = t.insert("{a: 1}").encode(1);
                            t.ask(plain.wrapped(plain.payload().length, 9, plain.payload()));
                        })
                        .gives(CLOSED)
                        .onTestServer(),
                misstatedSize("overstated", 10),
                misstatedSize("understated", -10),
                Scenario.of("checksum: right, over TLS", WireScenarios::rightChecksum)
                        .onSecuredServer(),
                Scenario.of("checksum: wrong", t -> t.ask(wrongChecksum(t)))
                        .gives(CLOSED)
                        .onTestServer(),
                Scenario.of("checksum: wrong, over TLS", t -> t.ask(wrongChecksum(t)))
                        .gives(CLOSED)
                        .onSecuredServer(),
                Scenario.of(
                                "checksum: wrong, compressed",
                                t -> t.ask(wrongChecksum(t).compressed(Compressor.SNAPPY)))
                        .gives(CLOSED)
                        .onTestServer());
    }

    /** Old servers parse whatever lay in the unfilled part of their buffer, so only the refusal is compared. */
    private static Scenario misstatedSize(String how, int error) {
        return Scenario.of("compression: size " + how, t -> {
                    Message plain = t.insert("{a: 1}").encode(1);
                    byte[] packed = Compressor.ZLIB.compress(plain.payload());
                    t.send(plain.wrapped(plain.payload().length + error, Compressor.ZLIB.id(), packed)
                            .bytes());
                    t.note(
                            "ok",
                            t.connection()
                                    .read()
                                    .map(reply -> reply.body().getNumber("ok").toString())
                                    .orElse("closed"));
                })
                .onTestServer();
    }

    /** The checksum covers the header, so another request id spoils it. */
    private static Message wrongChecksum(Trial t) {
        Message right = t.insert("{a: 1}").withFlags(OpMsg.CHECKSUM_PRESENT).encode(1);
        return new Message(2, 0, Message.OP_MSG, right.payload());
    }
}
