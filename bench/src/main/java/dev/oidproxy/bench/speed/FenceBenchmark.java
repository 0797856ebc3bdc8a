package dev.oidproxy.bench.speed;

import static dev.oidproxy.bench.speed.SideBySide.heading;
import static dev.oidproxy.bench.speed.SideBySide.ratio;
import static dev.oidproxy.bench.speed.SideBySide.row;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.speed.Load.Result;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints its results as Markdown. */
@Command(
        name = "bench/fence",
        mixinStandardHelpOptions = true,
        description = "Runs the same reads through a proxy with the fence and one without, against one mongod.")
public final class FenceBenchmark implements Callable<Integer> {
    private static final String FENCE = "--fence=" + Work.DATABASE + ".*";
    private static final int DRIVERS_FIRST_BATCH = 101;
    private static final Duration POINT_READ_RUN = Duration.ofMillis(500);
    private static final int POINT_READ_WARM_UPS = 8;

    @Option(names = "--pages", description = "Pages of 1,000 old documents (default: ${DEFAULT-VALUE}).")
    int pages = 1000;

    @Option(names = "--rounds", description = "Interleaved rounds of each kind of work (default: ${DEFAULT-VALUE}).")
    int rounds = 11;

    @Option(names = "--other", paramLabel = "JAR", description = "Compare point reads with this oidproxy.jar too.")
    @Nullable
    Path otherJar;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new FenceBenchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        try (ServerProcess server = ServerProcess.standalone();
                Workspace workspace = Workspace.create();
                RawConnection admin = server.connect();
                Hop off = Hop.serve("fence off", ProxyProcess.LAUNCHER, server, workspace);
                Hop on = Hop.serve("fence on", ProxyProcess.LAUNCHER, server, workspace, FENCE)) {
            System.out.printf("Medians of %d rounds, with the quartiles%n", rounds);
            Paging paging = new Paging(admin, pages);
            List<Hop> hops = new ArrayList<>(List.of(off, on));
            if (otherJar != null) {
                // They end with the workspace.
                String launcher = Hop.launcherOf(otherJar, workspace);
                hops.add(Hop.serve("other jar, fence off", launcher, server, workspace));
                hops.add(Hop.serve("other jar, fence on", launcher, server, workspace, FENCE));
            }
            // First, so that every proxy's compiler has seen the same work.
            printPointReads(new Load(admin), paging, hops);
            printPaging(paging, off, on);
        }
        return 0;
    }

    private void printPaging(Paging paging, Hop off, Hop on)
            throws IOException, InterruptedException, ExecutionException {
        String title = "Paging through %,d old documents".formatted(pages * Paging.LIMIT);
        System.out.println("\n" + heading(title, "Fence off, s", "Fence on, s", "On over off"));
        for (int firstBatch : List.of(Paging.LIMIT, DRIVERS_FIRST_BATCH)) {
            List<List<Double>> seconds = Turns.take(List.of(off, on), 1, rounds, hop -> paging.time(hop, firstBatch));
            Samples unfenced = Samples.of(seconds.get(0), each -> each);
            Samples fenced = Samples.of(seconds.get(1), each -> each);
            System.out.println(row(
                    firstBatch == Paging.LIMIT ? "a page in one batch" : "101 documents, then a getMore",
                    unfenced.format("%.2f"),
                    fenced.format("%.2f"),
                    fenced.over(unfenced).format("%.2f")));
        }
    }

    private void printPointReads(Load load, Paging paging, List<Hop> hops)
            throws IOException, InterruptedException, ExecutionException {
        String find = "{find: '%s', filter: {_id: {$oid: '%s'}}, limit: 1}".formatted(Paging.COLLECTION, paging.id(1));
        Work work = Work.reads("point reads", 8, find);
        List<List<Result>> results =
                Turns.take(hops, POINT_READ_WARM_UPS, rounds, hop -> load.run(work, hop, POINT_READ_RUN));
        System.out.println("\n"
                + heading(
                        "Point reads, 8 connections",
                        "Proxy CPU, us/command",
                        "CPU over fence off",
                        "Throughput over fence off"));
        for (int i = 0; i < hops.size(); i++) {
            System.out.println(row(
                    hops.get(i).name(),
                    Samples.of(results.get(i), Result::cpu).format("%.1f"),
                    ratio(results.get(i), results.get(0), Result::cpu),
                    ratio(results.get(i), results.get(0), Result::perSecond)));
        }
    }
}
