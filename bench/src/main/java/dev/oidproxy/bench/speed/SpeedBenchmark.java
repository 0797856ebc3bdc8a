package dev.oidproxy.bench.speed;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints its results as Markdown. */
@Command(
        name = "bench/speed",
        mixinStandardHelpOptions = true,
        description = "Runs the same work directly, through HAProxy and through oidproxy, against one mongod.")
public final class SpeedBenchmark implements Callable<Integer> {
    @Option(names = "--rounds", description = "Interleaved rounds of each kind of work (default: ${DEFAULT-VALUE}).")
    int rounds = 21;

    @Option(names = "--seconds", description = "Length of one run (default: ${DEFAULT-VALUE}).")
    double seconds = 0.75;

    @Option(
            names = "--only",
            description =
                    "Only the parts whose name holds this text, such as single, slow, neighbours, memory, start, codec or path.")
    String only = "";

    @Option(names = "--other", paramLabel = "JAR", description = "Have this oidproxy.jar take turns too.")
    @Nullable
    Path otherJar;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new SpeedBenchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException, RunnerException {
        List<String> jvmOptions;
        try (ServerProcess server = ServerProcess.standalone();
                Workspace workspace = Workspace.create();
                RawConnection admin = server.connect();
                Hop haproxy = Hop.haproxy(server, workspace);
                Hop oidproxy = Hop.oidproxy(server, workspace);
                Hop relay = Hop.relay(server, workspace, oidproxy.jvmOptions())) {
            jvmOptions = oidproxy.jvmOptions();
            System.out.printf(
                    "MongoDB %s, Java %s, %d cores; medians of %d rounds of %s s, with the quartiles%n",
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
            if (!chosen.isEmpty()) {
                // It ends with the workspace.
                List<Hop> others = otherJar == null
                        ? List.of()
                        : List.of(Hop.serve("other jar", Hop.launcherOf(otherJar, workspace), server, workspace));
                new SideBySide(load, Hop.direct(server), haproxy, relay, oidproxy, others)
                        .print(chosen, rounds, Duration.ofMillis((long) (seconds * 1000)));
            }
            if ("slow log".contains(only)) {
                SlowLog.print(server, workspace, rounds, Duration.ofMillis((long) (seconds * 1000)));
            }
            if ("memory".contains(only)) {
                Footprint.printMemory(load, oidproxy);
            }
            if ("neighbours".contains(only)) {
                Neighbours.print(Hop.direct(server), oidproxy);
            }
            if ("start".contains(only)) {
                Footprint.printStart(server, workspace, rounds);
            }
        }
        if ("codec".contains(only)) {
            CodecSpeed.print(jvmOptions);
        }
        if ("path".contains(only)) {
            CodecSpeed.printWholePath(jvmOptions);
        }
        return 0;
    }
}
