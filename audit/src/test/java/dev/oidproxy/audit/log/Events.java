package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.Outcome.FAILED;
import static dev.oidproxy.audit.Outcome.STORED;
import static dev.oidproxy.audit.Outcome.UNCONFIRMED;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;

/** Events for tests. */
final class Events {
    static final long T0 = Micros.of(Instant.parse("2026-10-12T01:14:53Z"));
    static final InstantSource CLOCK = InstantSource.fixed(Micros.instant(T0 + 9_000_000));
    static final Client SHOP = new Client(7, "10.0.0.5:50412", "shop", "nodejs", "7.10.0");

    private Events() {}

    static Event.Start start(String proxy) {
        return new Event.Start(T0, proxy, "0.1.0", "assign", "standard", 0x0a1b2c3d4eL);
    }

    static Oid id(int counter) {
        return Oid.of(T0 / 1_000_000, 0x25e7f1e741L, counter);
    }

    static Run run(int counter, int count, Outcome outcome) {
        return Run.of(id(counter), count, Origin.CLIENT, outcome);
    }

    /** A request that arrives at millisecond {@code seq}, alone, and takes half a millisecond. */
    static Timing timing(long seq) {
        return new Timing(seq, seq + 1, T0 + seq * 1000, T0 + seq * 1000 + 500);
    }

    static Event.Write insert(int seq) {
        return insert(timing(seq), SHOP, null, run(seq, 1, STORED));
    }

    static Event.Write insert(Timing timing, Client client, Session session, Run... runs) {
        return new Event.Write(
                timing,
                client,
                "insert",
                "shop.orders",
                session,
                null,
                true,
                0,
                0,
                null,
                1,
                1,
                List.of(runs),
                new Layout(false, null));
    }

    /** Every type of record and every field, as kept in the sample log. */
    static List<Event> everyKind() {
        Client odd = new Client(8, "[::1]:40000", "=caf\u00e9 \"1\"\\\u001b[2J", null, null);
        Session transaction = new Session(0xfedcba9876543210L, 3, true);
        Session retryable = new Session(0x1234, 1, false);
        List<Run> mixed = List.of(
                new Run(id(0xffffff), 1, IdType.OBJECT_ID, Origin.CLIENT, FAILED, 11000, true, false),
                new Run(null, 2, IdType.HEX_STRING, Origin.CLIENT, UNCONFIRMED, 0, false, false));
        List<Run> retried = List.of(new Run(null, 1, IdType.OBJECT_ID, Origin.UNKNOWN, STORED, 0, false, true));
        return List.of(
                new Event.Server(T0 + 1, "db1:27017", true, 0x00ff00ff00L, -1500),
                new Event.Server(T0 + 2, "db2:27017", false, null, 0),
                insert(
                        timing(1),
                        SHOP,
                        null,
                        Run.of(Oid.of(T0 / 1_000_000, 0x0a1b2c3d4eL, 10), 3, Origin.PROXY, STORED)),
                new Event.Write(
                        timing(2),
                        odd,
                        "bulkWrite",
                        "shop.orders",
                        retryable,
                        "majority",
                        true,
                        0,
                        64,
                        Reason.DOCUMENT_TOO_LARGE,
                        1,
                        2,
                        mixed,
                        new Layout(true, Layout.Position.LAST)),
                new Event.Write(
                        timing(2),
                        odd,
                        "bulkWrite",
                        "shop.items",
                        retryable,
                        "majority",
                        true,
                        0,
                        64,
                        null,
                        2,
                        2,
                        retried,
                        new Layout(false, null)),
                new Event.Write(
                        timing(3),
                        SHOP,
                        "insert",
                        "shop.orders",
                        null,
                        "0",
                        false,
                        6,
                        0,
                        null,
                        1,
                        1,
                        List.of(run(20, 1, UNCONFIRMED)),
                        new Layout(false, null)),
                insert(timing(4), SHOP, transaction, run(21, 1, UNCONFIRMED)),
                new Event.Transaction(timing(5), SHOP, transaction, UNCONFIRMED, 91),
                new Event.Transaction(timing(6), SHOP, transaction, STORED, 0),
                new Event.Poll(timing(7), SHOP, "shop.orders", id(20), false, false, null),
                new Event.Poll(
                        timing(8),
                        SHOP,
                        "shop.orders",
                        id(21),
                        true,
                        true,
                        new Event.Poll.Previous(T0 + 7000, T0 + 7500, 4)),
                new Event.Unread(timing(9), odd, Reason.UNKNOWN_OPCODE),
                new Event.Gap(T0 + 2_000_000, T0 + 1_000_000, 5, 12));
    }
}
