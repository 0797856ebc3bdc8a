package dev.oidproxy.bench.speed;

import static dev.oidproxy.bench.speed.SideBySide.heading;
import static dev.oidproxy.bench.speed.SideBySide.ratio;
import static dev.oidproxy.bench.speed.SideBySide.row;
import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.speed.Load.Result;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** The CPU of a fenced proxy in a fleet, beside that of the same proxy alone. */
record FleetCpu(Hop alone, Hop member) {
    private static final int WARM_UPS = 6;

    /** A member's own work is periodic, so a round must be long enough to hold all of it. */
    private static final Duration IDLE_ROUND = Duration.ofSeconds(2);

    void printBusy(Load load, int rounds, Duration length)
            throws IOException, InterruptedException, ExecutionException {
        List<Work> works = List.of(
                Work.inserts("single inserts, 32 connections", 32, 1, false),
                Work.inserts("single inserts, 1 connection", 1, 1, false),
                Work.reads("point reads, 8 connections", 8, "{find: 'points', filter: {_id: 1}, limit: 1}"));
        System.out.println("\n"
                + heading(
                        "Work",
                        "Commands/s in the fleet",
                        "CPU alone, us/command",
                        "CPU in the fleet, us/command",
                        "CPU over alone (limit 1.05)",
                        "Throughput over alone"));
        for (Work work : works) {
            List<List<Result>> results = Turns.take(List.of(alone, member), Math.min(WARM_UPS, rounds), rounds, hop -> {
                readFenced(hop);
                return load.run(work, hop, length);
            });
            List<Result> own = results.get(0);
            List<Result> fleet = results.get(1);
            System.out.println(row(
                    work.name(),
                    Samples.of(fleet, Result::perSecond).format("%.0f"),
                    Samples.of(own, Result::cpu).format("%.1f"),
                    Samples.of(fleet, Result::cpu).format("%.1f"),
                    ratio(fleet, own, Result::cpu),
                    ratio(fleet, own, Result::perSecond)));
        }
    }

    /** A member reads the store at its full pace only while it has fenced readers, so that is the case to measure. */
    private static void readFenced(Hop hop) throws IOException {
        try (RawConnection connection = hop.greet()) {
            connection.require(
                    Work.DATABASE, json("{find: 'polled', filter: {_id: {$gt: {$oid: '%s'}}}}", "0".repeat(24)));
        }
    }

    /** All in the same rounds, since none is in another's way. */
    void printIdle(Hop unread, int rounds) throws IOException {
        List<Hop> hops = List.of(alone, member, unread);
        double[][] millis = new double[hops.size()][rounds];
        for (int round = 0; round < rounds; round++) {
            readFenced(member);
            List<CpuTime> before = new ArrayList<>();
            for (Hop hop : hops) {
                before.add(hop.cpu());
            }
            long start = System.nanoTime();
            Wait.millis(IDLE_ROUND.toMillis());
            for (int i = 0; i < hops.size(); i++) {
                millis[i][round] = 1e3 * hops.get(i).cpu().since(before.get(i)) / (System.nanoTime() - start);
            }
        }
        System.out.println("\n" + heading("Idle", "CPU, ms/s", "Resident memory, MB"));
        for (int i = 0; i < hops.size(); i++) {
            System.out.println(row(
                    hops.get(i).name(),
                    new Samples(millis[i]).format("%.1f"),
                    Long.toString(hops.get(i).residentKilobytes() / 1024)));
        }
    }
}
