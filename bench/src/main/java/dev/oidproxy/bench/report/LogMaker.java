package dev.oidproxy.bench.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Writes a made-up log with the proxy's own writer. Eight applications, one with a clock three seconds slow, take
 * turns at retryable inserts into two collections, and a poller follows one of those.
 */
public final class LogMaker {
    private static final long START_MICROS = 1_800_000_000_000_000L;
    private static final int WRITERS = 8;
    private static final long POLL_EVERY_MICROS = 100_000;

    private final AuditLog log;
    private final SplittableRandom random = new SplittableRandom(1);
    private final long[] generators =
            random.longs(WRITERS, 0, Oid.MAX_GENERATOR).toArray();
    private final int[] counters = random.ints(WRITERS, 0, Oid.LAP).toArray();
    private final List<Client> clients = IntStream.rangeClosed(0, WRITERS)
            .mapToObj(i ->
                    new Client(i, "10.0.0." + i + ":40000", i == WRITERS ? "poller" : "app-" + i, "nodejs", "7.0.0"))
            .toList();
    private long seq;
    private long now = START_MICROS;
    private long lastPoll = START_MICROS;

    private LogMaker(AuditLog log) {
        this.log = log;
    }

    /** Takes a directory, the number of inserts, the ids in each, and {@code distinct} for a new generator each time. */
    public static void main(String[] args) throws IOException {
        Event.Start start = new Event.Start(START_MICROS, "bench", "bench", "assign", "standard", 1);
        AuditLog.Options options = new AuditLog.Options(Path.of(args[0]), 256 << 20, null, null);
        try (AuditLog log =
                AuditLog.open(options, start, InstantSource.fixed(Instant.ofEpochMilli(START_MICROS / 1000)))) {
            new LogMaker(log).write(Long.parseLong(args[1]), Integer.parseInt(args[2]), args.length > 3);
        }
    }

    private void write(long inserts, int batch, boolean distinct) {
        for (long n = 0; n < inserts; n++) {
            int writer = random.nextInt(WRITERS);
            now += 100 + 10L * batch;
            long generator = distinct ? random.nextLong(Oid.MAX_GENERATOR) : generators[writer];
            Oid first = Oid.of(now / 1_000_000 - (writer == 0 ? 3 : 0), generator, counters[writer]);
            counters[writer] += batch;
            log.append(new Event.Write(
                    timing(),
                    clients.get(writer),
                    "insert",
                    writer % 2 == 0 ? "shop.orders" : "shop.events",
                    new Session(writer, n, false),
                    null,
                    true,
                    0,
                    0,
                    null,
                    1,
                    1,
                    runs(first, batch),
                    new Layout(false, null)));
            if (writer == 2 && now - lastPoll >= POLL_EVERY_MICROS) {
                Event.Poll.Previous read = new Event.Poll.Previous(lastPoll, lastPoll + 1000, 1);
                log.append(new Event.Poll(timing(), clients.get(WRITERS), "shop.orders", first, false, false, read));
                lastPoll = now;
            }
            if (n % 100 == 0) {
                log.flush();
            }
        }
    }

    private static List<Run> runs(Oid first, int count) {
        int beforeWrap = Math.min(count, Oid.LAP - first.counter());
        Run run = Run.of(first, beforeWrap, Origin.CLIENT, Outcome.STORED);
        return beforeWrap == count
                ? List.of(run)
                : List.of(run, Run.of(first.plus(beforeWrap), count - beforeWrap, Origin.CLIENT, Outcome.STORED));
    }

    private Timing timing() {
        seq++;
        return new Timing(seq, seq + 1, now, now + 500);
    }
}
