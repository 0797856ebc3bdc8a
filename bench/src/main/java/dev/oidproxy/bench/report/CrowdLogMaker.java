package dev.oidproxy.bench.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Writes a made-up log that is hard on the HTML page. Each of many generators inserts about once a second for 20 seconds,
 * into one of 40 collections, and one in 200 has a slow clock.
 */
public final class CrowdLogMaker {
    private static final long START_MICROS = 1_800_000_000_000_000L;
    private static final int ROUNDS = 20;
    private static final long ROUND_MICROS = 1_100_000;

    private CrowdLogMaker() {}

    /** Takes a directory and the number of generators. */
    public static void main(String[] args) throws IOException {
        int writers = Integer.parseInt(args[1]);
        SplittableRandom random = new SplittableRandom(1);
        long[] generators = random.longs(writers, 1, Oid.MAX_GENERATOR).toArray();
        int[] counters = random.ints(writers, 0, Oid.LAP).toArray();
        Event.Start start = new Event.Start(START_MICROS, "bench", "bench", "assign", "standard", 1);
        AuditLog.Options options = new AuditLog.Options(Path.of(args[0]), 256 << 20, null, null);
        try (AuditLog log =
                AuditLog.open(options, start, InstantSource.fixed(Instant.ofEpochMilli(START_MICROS / 1000)))) {
            for (int n = 0; n < ROUNDS * writers; n++) {
                int writer = n % writers;
                long now = START_MICROS + n * ROUND_MICROS / writers;
                long slow = writer % 200 == 199 ? 4 + writer / 200 : 0;
                Oid id = Oid.of(now / 1_000_000 - slow, generators[writer], counters[writer]++);
                log.append(insert(new Timing(n + 1, n + 2, now, now + 500), writer, id));
                if (n % 100 == 0) {
                    log.flush();
                }
            }
        }
    }

    private static Event.Write insert(Timing timing, int writer, Oid id) {
        String address = "10.0." + writer / 250 + "." + writer % 250 + ":40000";
        return new Event.Write(
                timing,
                new Client(writer, address, "app-" + writer % 300, "nodejs", "7.0.0"),
                "insert",
                "shop.part" + writer % 40,
                null,
                null,
                true,
                0,
                0,
                null,
                1,
                1,
                List.of(Run.of(id, 1, Origin.CLIENT, Outcome.STORED)),
                new Layout(false, null));
    }
}
