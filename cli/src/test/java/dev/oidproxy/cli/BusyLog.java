package dev.oidproxy.cli;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Twelve seconds of a proxy's log with something for every part of the page.
 *
 * <ul>
 *   <li>shop.events: 300 workers, which all start before the others and are all busier than billing
 *   <li>shop.orders: checkout, whose counter wraps; billing, whose clock is 3 s slow; and the pollers sync and export, and
 *       backfill, which stays far enough behind
 *   <li>shop.carts: two clones
 *   <li>shop.sensors, if asked for: a device whose clock was never set
 *   <li>shop.metrics: ids left to the server
 * </ul>
 */
final class BusyLog {
    static final int WORKERS = 300;
    static final int ROUNDS = 120;
    static final String BILLING = "b0000000b0";
    static final String CHECKOUT = "a0000000a0";
    static final String CLONE = "c0000000c0";

    private final AuditLog log;
    private final boolean unsetClock;
    private long seq;

    private BusyLog(AuditLog log, boolean unsetClock) {
        this.log = log;
        this.unsetClock = unsetClock;
    }

    /** Billing writes in every third round. */
    static Oid billingId(int round) {
        return id(round - 30, 0xb0_0000_00b0L, 0x100 + round / 3);
    }

    static Oid checkoutId(int round) {
        return id(round, 0xa0_0000_00a0L, round - 50);
    }

    static String write(Path directory, boolean unsetClock) throws IOException {
        Event.Start start = new Event.Start(at(0, 0), "busy", "1", "observe", "standard", SampleLog.PROXY);
        AuditLog.Options options = new AuditLog.Options(directory, 64 << 20, null, null);
        try (AuditLog log = AuditLog.open(options, start, () -> Micros.instant(at(ROUNDS, 0)))) {
            log.append(new Event.Server(at(0, 0), "db:27017", false, SampleLog.SERVER, 0));
            IntStream.range(0, ROUNDS).forEach(new BusyLog(log, unsetClock)::round);
        }
        return directory.toString();
    }

    private void round(int round) {
        for (int worker = 0; round % 30 == 0 && worker < WORKERS; worker++) {
            int batch = 20 + worker;
            Oid first = id(round, 0x10_0000_0000L + worker * 0x0101_0101L, 0x1000 + round / 30 * batch);
            insert(at(round, 0) + worker, client("worker-" + worker % 3, worker), "shop.events", first, batch);
        }
        insert(at(round, 10), client("checkout", 301), "shop.orders", checkoutId(round), 1);
        poll(round, 20, client("sync", 302), 1, 0);
        if (round % 10 == 0) {
            poll(round, 30, client("export", 303), 10, 0);
            poll(round, 35, client("backfill", 308), 10, 60);
        }
        if (round % 3 == 0) {
            insert(at(round, 40), client("billing", 304), "shop.orders", billingId(round), 1);
        }
        for (int clone = 0; clone < 2; clone++) {
            Oid id = id(round, 0xc0_0000_00c0L, 0x4000 + round + 30 * clone);
            insert(at(round, 50 + clone), client("carts", 305 + clone), "shop.carts", id, 1);
        }
        write(at(round, 60), client("metrics", 307), "shop.metrics", Run.of(null, 2, Origin.SERVER, Outcome.STORED));
        if (unsetClock) {
            Oid id = Oid.of(1000 + round / 10, 0xd0_0000_00d0L, round);
            insert(at(round, 70), client("sensor", 309), "shop.sensors", id, 1);
        }
        log.flush();
    }

    private void poll(int round, int millis, Client reader, int everyRounds, int roundsBehind) {
        Event.Poll.Previous read =
                round < everyRounds ? null : new Event.Poll.Previous(at(round, millis - 2), at(round, millis - 1), 1);
        log.append(new Event.Poll(
                timing(at(round, millis)),
                reader,
                "shop.orders",
                checkoutId(round - roundsBehind),
                false,
                false,
                read));
    }

    private void insert(long time, Client client, String ns, Oid first, int count) {
        write(time, client, ns, Run.of(first, count, Origin.CLIENT, Outcome.STORED));
    }

    private void write(long time, Client client, String ns, Run run) {
        Layout layout = new Layout(false, null);
        log.append(new Event.Write(
                timing(time), client, "insert", ns, null, null, true, 0, 0, null, 1, 1, List.of(run), layout));
    }

    private Timing timing(long arrived) {
        seq++;
        return new Timing(seq, seq + 1, arrived, arrived + 500);
    }

    private static Client client(String app, int host) {
        return new Client(host, "10.0." + host / 100 + "." + host % 100 + ":4000", app, "nodejs", "7.0.0");
    }

    private static Oid id(int round, long generator, int counter) {
        return Oid.of(SampleLog.START + Math.floorDiv(round, 10), generator, counter);
    }

    private static long at(int round, int millis) {
        return (SampleLog.START * 1000 + round * 100L + millis) * 1000;
    }
}
