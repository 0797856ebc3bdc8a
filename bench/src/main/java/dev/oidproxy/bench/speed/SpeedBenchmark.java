package dev.oidproxy.bench.speed;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.bench.speed.Load.Result;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.ToDoubleFunction;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints its results as Markdown tables. */
@Command(
        name = "bench/speed",
        mixinStandardHelpOptions = true,
        description = "Runs the same work directly, through HAProxy and through oidproxy, against one mongod.")
public final class SpeedBenchmark implements Callable<Integer> {
    private static final int WARM_UP_RUNS = 5;
    private static final int IDLE_CONNECTIONS = 5000;

    @Option(names = "--rounds", description = "Interleaved rounds of each kind of work (default: ${DEFAULT-VALUE}).")
    int rounds = 5;

    @Option(names = "--seconds", description = "Length of one run (default: ${DEFAULT-VALUE}).")
    double seconds = 2;

    @Option(
            names = "--only",
            description = "Only the parts whose name holds this text, such as single, memory or start.")
    String only = "";

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new SpeedBenchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        try (ServerProcess server = ServerProcess.standalone();
                Workspace workspace = Workspace.create();
                RawConnection admin = server.connect();
                Hop haproxy = Hop.haproxy(server, workspace);
                Hop oidproxy = Hop.oidproxy(server, workspace)) {
            System.out.printf(
                    "MongoDB %s, Java %s, %d cores; medians of %d rounds of %s s, with the lowest and highest%n",
                    admin.require("admin", json("{buildInfo: 1}"))
                            .getString("version")
                            .getValue(),
                    Runtime.version(),
                    Runtime.getRuntime().availableProcessors(),
                    rounds,
                    seconds);
            Work.storeDocumentsToRead(admin);
            Load load = new Load(admin);
            List<Work> chosen = Work.all().stream()
                    .filter(work -> work.name().contains(only))
                    .toList();
            compare(load, chosen, Hop.direct(server), haproxy, oidproxy);
            if ("memory".contains(only)) {
                measureMemory(load, oidproxy);
            }
            if ("start".contains(only)) {
                measureStart(server, workspace);
            }
        }
        return 0;
    }

    private Duration runs(int count) {
        return Duration.ofMillis((long) (seconds * 1000 * count));
    }

    private void compare(Load load, List<Work> chosen, Hop direct, Hop haproxy, Hop oidproxy)
            throws IOException, InterruptedException, ExecutionException {
        List<Hop> hops = List.of(direct, haproxy, oidproxy);
        List<String> ratios = new ArrayList<>();
        System.out.println(
                "\n| Work | Way | Commands/s | p50, us | p99, us | Proxy CPU, us/command |\n|---|---|---|---|---|---|");
        if (!chosen.isEmpty()) {
            // Batches are too few a second to get the code that runs once a command compiled.
            load.run(Work.inserts("warm-up", 32, 1, false), oidproxy, runs(5));
        }
        for (Work work : chosen) {
            load.run(work, haproxy, runs(1));
            // Several runs, because the first connections to close send compiled code back to the compiler.
            for (int i = 0; i < WARM_UP_RUNS; i++) {
                load.run(work, oidproxy, runs(1));
            }
            Map<Hop, List<Result>> results = new LinkedHashMap<>();
            for (int round = 0; round < rounds; round++) {
                for (int turn = 0; turn < hops.size(); turn++) {
                    Hop hop = hops.get((round + turn) % hops.size());
                    results.computeIfAbsent(hop, key -> new ArrayList<>()).add(load.run(work, hop, runs(1)));
                }
            }
            results.forEach((hop, each) -> System.out.println(row(
                    work.name(),
                    hop.name(),
                    Samples.of(each, Result::perSecond).format("%.0f"),
                    Samples.of(each, Result::p50).format("%.0f"),
                    Samples.of(each, Result::p99).format("%.0f"),
                    hop.equals(direct) ? "" : Samples.of(each, Result::cpu).format("%.1f"))));
            List<Result> ours = results.getOrDefault(oidproxy, List.of());
            List<Result> theirs = results.getOrDefault(haproxy, List.of());
            ratios.add(row(
                    work.name(),
                    ratio(ours, theirs, Result::cpu),
                    ratio(ours, theirs, Result::perSecond),
                    ratio(ours, theirs, Result::p99)));
        }
        System.out.println("\n| oidproxy over HAProxy | CPU | Throughput | p99 |\n|---|---|---|---|");
        ratios.forEach(System.out::println);
    }

    private static String ratio(List<Result> ours, List<Result> theirs, ToDoubleFunction<Result> figure) {
        return Samples.of(ours, figure).over(Samples.of(theirs, figure)).format("%.2f");
    }

    private static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |";
    }

    /** In the process that has done all the work above, so nothing that it has grown is left out. */
    private void measureMemory(Load load, Hop oidproxy) throws IOException, InterruptedException, ExecutionException {
        load.run(Work.inserts("100 busy connections", 100, 1, false), oidproxy, runs(5));
        long busy = oidproxy.residentKilobytes();
        List<RawConnection> idle = new ArrayList<>();
        try {
            while (idle.size() < IDLE_CONNECTIONS) {
                idle.add(oidproxy.greet());
            }
            System.out.printf(
                    Locale.ROOT,
                    "%nResident memory: %.0f MB with 100 busy connections; %.1f KB more for each of %d idle ones%n",
                    busy / 1024.0,
                    (oidproxy.residentKilobytes() - busy) / (double) IDLE_CONNECTIONS,
                    IDLE_CONNECTIONS);
        } finally {
            for (RawConnection connection : idle) {
                connection.close();
            }
        }
    }

    private void measureStart(ServerProcess server, Workspace workspace) throws IOException, InterruptedException {
        double[] serve = new double[rounds];
        double[] inspect = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            Hop listening = Hop.oidproxy(server, workspace);
            serve[round] = (System.nanoTime() - start) / 1e9;
            listening.close();

            start = System.nanoTime();
            List<String> command = List.of(Hop.LAUNCHER, "inspect", "6acc348d25e7f1e741141771");
            if (workspace
                            .start(command, workspace.directory().resolve("inspect.log"))
                            .waitFor()
                    != 0) {
                throw new IOException("inspect failed");
            }
            inspect[round] = (System.nanoTime() - start) / 1e9;
        }
        System.out.printf(
                "%nSeconds until serve listens: %s; until inspect has answered: %s%n",
                new Samples(serve).format("%.2f"), new Samples(inspect).format("%.2f"));
    }
}
