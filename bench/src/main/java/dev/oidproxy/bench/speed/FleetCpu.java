package dev.oidproxy.bench.speed;

import static dev.oidproxy.bench.speed.SideBySide.heading;
import static dev.oidproxy.bench.speed.SideBySide.row;
import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.speed.Load.Result;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The CPU of fenced proxies in a fleet, beside that of as many alone. Two JVMs never compile the same code alike, so
 * one of each would not do. The machine's speed wanders, so their turns are short.
 */
record FleetCpu(List<Hop> alone, List<Hop> members) {
    private static final List<Work> WORKS = List.of(
            Work.inserts("single inserts, 32 connections", 32, 1, false),
            Work.inserts("single inserts, 1 connection", 1, 1, false),
            Work.reads("point reads, 8 connections", 8, "{find: 'points', filter: {_id: 1}, limit: 1}"));
    private static final Duration TURN = Duration.ofMillis(100);

    /** In a round each proxy has so many turns. */
    private static final int TURNS = 3;

    private static final int WARM_UP_ROUNDS = 8;

    /** A member's own work is periodic, so a round must be long enough to hold all of it. */
    private static final Duration IDLE_ROUND = Duration.ofSeconds(2);

    private List<Hop> hops() {
        return Stream.concat(alone.stream(), members.stream()).toList();
    }

    void printBusy(Load load, int rounds) throws IOException, InterruptedException, ExecutionException {
        // All kinds before any is measured, since each new kind has code compiled again.
        for (Work work : WORKS) {
            take(load, work, Math.min(WARM_UP_ROUNDS, rounds));
        }
        System.out.println("\n"
                + heading(
                        "Work",
                        "Commands/s in the fleet",
                        "CPU alone, us/command",
                        "CPU in the fleet, us/command",
                        "CPU over alone (limit 1.05), and its standard error",
                        "Each member",
                        "Control: each proxy alone",
                        "Throughput over alone"));
        for (Work work : WORKS) {
            Map<Hop, List<Result>> turns = take(load, work, rounds);
            double own = cpu(all(alone, turns));
            double fleet = cpu(all(members, turns));
            double[] eachAlone = alone.stream()
                    .mapToDouble(hop -> cpu(all(List.of(hop), turns)) / own)
                    .toArray();
            double[] eachMember = members.stream()
                    .mapToDouble(hop -> cpu(all(List.of(hop), turns)) / own)
                    .toArray();
            System.out.println(row(
                    work.name(),
                    format("%.0f", pace(all(members, turns))),
                    format("%.1f", own),
                    format("%.1f", fleet),
                    format("%.3f", fleet / own)
                            + format(" (%.3f)", Math.hypot(standardError(eachAlone), standardError(eachMember))),
                    format("%.3f", eachMember),
                    format("%.3f", eachAlone),
                    format("%.3f", pace(all(members, turns)) / pace(all(alone, turns)))));
        }
    }

    /** In a new order each time, so that no proxy's turns fall in step with the fleet's beats. */
    private Map<Hop, List<Result>> take(Load load, Work work, int rounds)
            throws IOException, InterruptedException, ExecutionException {
        load.dropInserted();
        Map<Hop, List<Result>> turns = new HashMap<>();
        List<Map.Entry<Hop, Load.Clients>> order = new ArrayList<>();
        hops().forEach(hop -> order.add(Map.entry(hop, load.clients(work, hop))));
        try {
            for (int pass = 0; pass < rounds * TURNS; pass++) {
                if (pass % TURNS == 0) {
                    readFenced();
                }
                Collections.shuffle(order);
                for (Map.Entry<Hop, Load.Clients> next : order) {
                    turns.computeIfAbsent(next.getKey(), hop -> new ArrayList<>())
                            .add(next.getValue().run(TURN));
                }
            }
        } finally {
            for (Map.Entry<Hop, Load.Clients> each : order) {
                each.getValue().close();
            }
        }
        return turns;
    }

    private static List<Result> all(List<Hop> hops, Map<Hop, List<Result>> turns) {
        return hops.stream()
                .flatMap(hop -> Objects.requireNonNull(turns.get(hop)).stream())
                .toList();
    }

    /** All the CPU over all the commands. A median would leave out the turns in which a member had work of its own. */
    private static double cpu(List<Result> turns) {
        return turns.stream().mapToDouble(turn -> turn.cpu() * turn.commands()).sum()
                / turns.stream().mapToLong(Result::commands).sum();
    }

    private static double pace(List<Result> turns) {
        return turns.stream().mapToLong(Result::commands).sum()
                / turns.stream()
                        .mapToDouble(turn -> turn.commands() / turn.perSecond())
                        .sum();
    }

    private static double standardError(double[] figures) {
        double mean = DoubleStream.of(figures).average().orElseThrow();
        double squares =
                DoubleStream.of(figures).map(each -> Math.pow(each - mean, 2)).sum();
        return Math.sqrt(squares / (figures.length - 1) / figures.length);
    }

    private static String format(String pattern, double... figures) {
        return DoubleStream.of(figures)
                .mapToObj(figure -> String.format(Locale.ROOT, pattern, figure))
                .collect(Collectors.joining(", "));
    }

    /** A member reads the store at its full pace only while it has fenced readers, so that is the case to measure. */
    private void readFenced() throws IOException {
        for (Hop hop : hops()) {
            try (RawConnection connection = hop.greet()) {
                connection.require(
                        Work.DATABASE, json("{find: 'polled', filter: {_id: {$gt: {$oid: '%s'}}}}", "0".repeat(24)));
            }
        }
    }

    /** All in the same rounds, since none is in another's way. */
    void printIdle(int rounds) throws IOException {
        List<Hop> hops = hops();
        double[][] millis = new double[hops.size()][rounds];
        for (int round = 0; round < rounds; round++) {
            readFenced();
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
