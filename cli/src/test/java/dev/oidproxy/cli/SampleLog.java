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
 * Ten seconds of a proxy's log: a right clock whose counter wraps, a clock three seconds slow under a hostile name,
 * ids left to the server, and a poller that follows the right clock.
 */
final class SampleLog {
    static final String HOSTILE = "=</script><img src=x onerror=\"document.title='hit'\">\u001b[2J\n\u202e\u007f";
    static final long START = 1_800_000_000L;
    static final long SERVER = 0x5e_5e5e_5e5eL;
    static final long PROXY = 0x9c_0000_0001L;
    static final int ROUNDS = 100;

    private static final Client SHOP = new Client(1, "10.0.0.1:4000", "shop", "nodejs", "7.0.0");
    private static final Client SLOW = new Client(2, "10.0.0.2:4000", HOSTILE, "PyMongo|c", "4.18.2");
    private static final Client POLLER = new Client(3, "10.0.0.3:4000", "sync", "nodejs", "7.0.0");

    private final AuditLog log;
    private long seq;

    private SampleLog(AuditLog log) {
        this.log = log;
    }

    /** The counter wraps as the sixth second begins. */
    static Oid rightId(int round) {
        return Oid.of(START + round / 10, 0xa0_0000_00a0L, round - 50);
    }

    static Oid slowId(int round) {
        return Oid.of(START + round / 10 - 3, 0xb0_0000_00b0L, round);
    }

    static String write(Path directory) throws IOException {
        Event.Start start = new Event.Start(at(0, 0), "sample", "1", "assign", "standard", PROXY);
        AuditLog.Options options = new AuditLog.Options(directory, 1 << 20, null, null);
        try (AuditLog log = AuditLog.open(options, start, () -> Micros.instant(at(ROUNDS, 0)))) {
            log.append(new Event.Server(at(0, 0), "db:27017", false, SERVER, 0));
            SampleLog sample = new SampleLog(log);
            IntStream.range(0, ROUNDS).forEach(sample::round);
        }
        return directory.toString();
    }

    private void round(int round) {
        insert(at(round, 1), SHOP, "shop.orders", Run.of(rightId(round), 1, Origin.CLIENT, Outcome.STORED));
        insert(at(round, 10), SHOP, "shop.events", Run.of(null, 2, Origin.SERVER, Outcome.STORED));
        Event.Poll.Previous read = new Event.Poll.Previous(at(round, 20), at(round, 21), 1);
        log.append(new Event.Poll(timing(at(round, 30)), POLLER, "shop.orders", rightId(round), false, false, read));
        insert(at(round, 40), SLOW, "shop.orders", Run.of(slowId(round), 1, Origin.CLIENT, Outcome.STORED));
    }

    private void insert(long time, Client client, String ns, Run run) {
        log.append(new Event.Write(
                timing(time),
                client,
                "insert",
                ns,
                null,
                null,
                true,
                0,
                0,
                null,
                1,
                1,
                List.of(run),
                new Layout(false, null)));
    }

    private Timing timing(long arrived) {
        seq++;
        return new Timing(seq, seq + 1, arrived, arrived + 1000);
    }

    private static long at(int round, int millis) {
        return (START * 1000 + round * 100L + millis) * 1000;
    }
}
