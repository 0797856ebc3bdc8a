package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.UNACKNOWLEDGED;
import static dev.oidproxy.lab.compare.Fixtures.numbered;
import static dev.oidproxy.lab.compare.Scenario.CLOSED;
import static dev.oidproxy.lab.compare.Scenario.OK;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** What ends a connection, and what becomes of the work that was on its way. Only for test servers. */
final class ConnectionScenarios {
    private static final String PROXY_V2_HEADER =
            "0d0a0d0a000d0a515549540a" + "2111000c" + "7f0000017f000001" + "30396989";

    private interface Ending {
        void end(RawConnection connection) throws IOException;
    }

    private ConnectionScenarios() {}

    static List<Scenario> all() {
        return Stream.of(
                        flag(2).gives(CLOSED),
                        flag(15).gives(CLOSED),
                        flag(17),
                        flag(31),
                        Scenario.of(
                                        "garbage: three sequences",
                                        t -> t.ask(t.insert("{}")
                                                .withSequence("second", numbered(1))
                                                .withSequence("third", numbered(1))))
                                .gives(CLOSED),
                        Scenario.of(
                                        "garbage: responseTo in the first message",
                                        t -> t.ask(t.insert("{a: 1}").encode(1, 5)))
                                .gives(CLOSED),
                        Scenario.of("garbage: responseTo in a later message", t -> {
                            t.ask(t.command("{ping: 1}"));
                            t.ask(t.insert("{a: 1}").encode(2, 5));
                        }),
                        Scenario.of("garbage: unknown opcode", t -> {
                                    t.send(new Message(1, 0, 9999, new byte[8]).bytes());
                                    t.ask(t.insert("{a: 1}"));
                                })
                                .gives(OK, CLOSED)
                                .leavesIdsToServer(),
                        foreign("length under 16", HexFormat.of().parseHex("0f0000000100000000000000dd070000")),
                        foreign("HTTP", "GET / HTTP/1.1\r\n".getBytes(US_ASCII)),
                        foreign("PROXY v1 header", "PROXY TCP4 127.0.0.1 127.0.0.1 12345 27017\r\n".getBytes(US_ASCII)),
                        foreign("PROXY v2 header", HexFormat.of().parseHex(PROXY_V2_HEADER)),
                        unacknowledged("500 w:0 inserts, then close", 500, 1, RawConnection::close),
                        unacknowledged("500 w:0 inserts, then half-close", 500, 1, RawConnection::halfClose),
                        unacknowledged("20,000 w:0 documents, then close", 1, 20_000, RawConnection::close),
                        unacknowledged("one w:0 insert, then reset", 1, 1, RawConnection::reset),
                        Scenario.of("closing: insert answered after a half-close", t -> {
                            t.send(t.insert("{a: 1}"));
                            t.connection().halfClose();
                            t.hear();
                            t.note("then", t.connection().read().isEmpty() ? "closed" : "another reply");
                        }),
                        Scenario.of("closing: slow find stopped by a half-close", ConnectionScenarios::slowFind))
                .map(Scenario::onTestServer)
                .toList();
    }

    private static Scenario flag(int bit) {
        return Scenario.of(
                "flags: unknown bit " + bit, t -> t.ask(t.insert("{a: 1}").withFlags(1 << bit)));
    }

    /** Bytes that are no message. The first line of whatever comes back before the close is compared. */
    private static Scenario foreign(String name, byte[] bytes) {
        return Scenario.of("garbage: " + name, t -> {
            t.send(bytes);
            t.note(
                    "answer",
                    new String(t.connection().readToEnd(), US_ASCII)
                            .lines()
                            .findFirst()
                            .orElse("none"));
        });
    }

    private static Scenario unacknowledged(String name, int messages, int documents, Ending ending) {
        return Scenario.of("closing: " + name, t -> {
            t.ask(t.command("{ping: 1}"));
            OpMsg insert = t.insert(numbered(documents))
                    .withFields(t.json(UNACKNOWLEDGED))
                    .withFlags(OpMsg.MORE_TO_COME);
            for (int i = 0; i < messages; i++) {
                t.send(insert);
            }
            ending.end(t.connection());
            t.awaitStored(messages * documents);
        });
    }

    /** The error's text depends on where the query had got to, so only its code is compared. */
    private static void slowFind(Trial t) throws IOException {
        t.prepare(t.insert(numbered(200)));
        t.send(t.command("{find: '@c', filter: {$where: 'sleep(20); return false'}}"));
        t.connection().halfClose();
        t.note(
                "code",
                t.connection()
                        .read()
                        .map(reply -> String.valueOf(reply.body().get("code")))
                        .orElse("closed"));
    }
}
