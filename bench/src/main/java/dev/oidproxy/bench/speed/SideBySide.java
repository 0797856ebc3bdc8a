package dev.oidproxy.bench.speed;

import dev.oidproxy.bench.speed.Load.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.ToDoubleFunction;

/** Has the ways to the server take turns at each kind of work, and compares them with HAProxy. */
record SideBySide(Load load, Hop direct, Hop haproxy, Hop relay, Hop oidproxy, List<Hop> otherBuilds) {
    private static final Duration WARM_UP_RUN = Duration.ofMillis(1500);

    /** Several runs, because the first connections to close send compiled code back to the compiler. */
    private static final int WARM_UP_RUNS = 5;

    void print(List<Work> chosen, int rounds, Duration length)
            throws IOException, InterruptedException, ExecutionException {
        for (Work work : Work.warmUps()) {
            warmUpBuilds(work);
        }
        List<String> ratios = new ArrayList<>();
        List<String> overOthers = new ArrayList<>();
        System.out.println("\n" + heading("Work", "Way", "Commands/s", "p50, us", "p99, us", "Proxy CPU, us/command"));
        for (Work work : chosen) {
            Map<Hop, List<Result>> results = takeTurns(work, rounds, length);
            List<Result> theirs = results.getOrDefault(haproxy, List.of());
            results.forEach((hop, each) -> {
                System.out.println(row(
                        work.name(),
                        hop.name(),
                        Samples.of(each, Result::perSecond).format("%.0f"),
                        Samples.of(each, Result::p50).format("%.0f"),
                        Samples.of(each, Result::p99).format("%.0f"),
                        hop.equals(direct) ? "" : Samples.of(each, Result::cpu).format("%.1f")));
                if (!hop.equals(direct) && !hop.equals(haproxy)) {
                    ratios.add(ratios(work, hop, each, theirs));
                }
                if (otherBuilds.contains(hop)) {
                    overOthers.add(ratios(work, hop, results.getOrDefault(oidproxy, List.of()), each));
                }
            });
        }
        System.out.println("\n" + heading("Over HAProxy", "Way", "CPU", "Throughput", "p99"));
        ratios.forEach(System.out::println);
        if (!overOthers.isEmpty()) {
            System.out.println("\n" + heading("oidproxy", "Over", "CPU", "Throughput", "p99"));
            overOthers.forEach(System.out::println);
        }
    }

    private static String ratios(Work work, Hop named, List<Result> ours, List<Result> theirs) {
        return row(
                work.name(),
                named.name(),
                ratio(ours, theirs, Result::cpu),
                ratio(ours, theirs, Result::perSecond),
                ratio(ours, theirs, Result::p99));
    }

    private Map<Hop, List<Result>> takeTurns(Work work, int rounds, Duration length)
            throws IOException, InterruptedException, ExecutionException {
        List<Hop> hops = new ArrayList<>(
                work.inserts() > 0 ? List.of(direct, haproxy, relay, oidproxy) : List.of(direct, haproxy, oidproxy));
        hops.addAll(otherBuilds);
        load.run(work, haproxy, WARM_UP_RUN);
        if (hops.contains(relay)) {
            warmUp(work, relay);
        }
        warmUpBuilds(work);
        Map<Hop, List<Result>> results = new LinkedHashMap<>();
        for (int round = 0; round < rounds; round++) {
            for (int turn = 0; turn < hops.size(); turn++) {
                Hop hop = hops.get((round + turn) % hops.size());
                results.computeIfAbsent(hop, key -> new ArrayList<>()).add(load.run(work, hop, length));
            }
        }
        return results;
    }

    private void warmUpBuilds(Work work) throws IOException, InterruptedException, ExecutionException {
        warmUp(work, oidproxy);
        for (Hop other : otherBuilds) {
            warmUp(work, other);
        }
    }

    private void warmUp(Work work, Hop hop) throws IOException, InterruptedException, ExecutionException {
        for (int i = 0; i < WARM_UP_RUNS; i++) {
            load.run(work, hop, WARM_UP_RUN);
        }
    }

    static String ratio(List<Result> ours, List<Result> theirs, ToDoubleFunction<Result> figure) {
        return Samples.of(ours, figure).over(Samples.of(theirs, figure)).format("%.2f");
    }

    static String heading(String... cells) {
        return row(cells) + "\n|" + " --- |".repeat(cells.length);
    }

    static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |";
    }
}
