package dev.oidproxy.bench.speed;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Prints its results as Markdown. */
@Command(
        name = "bench/fleet",
        mixinStandardHelpOptions = true,
        description = "Compares a fenced proxy in a fleet with one alone, then loads a store with simulated members.")
@SuppressWarnings("NullAway.Init")
public final class FleetBenchmark implements Callable<Integer> {
    private static final String FENCE = "--fence=" + Work.DATABASE + ".*";
    private static final String FLEET_DATABASE = "oidproxy";

    enum Part {
        CPU,
        DELAY,
        STORE
    }

    @Spec
    CommandSpec spec;

    @Option(
            names = "--rounds",
            description = "Interleaved rounds of each kind of work (default: ${DEFAULT-VALUE}). Parts with longer"
                    + " rounds take a third as many.")
    int rounds = 21;

    @Option(names = "--only", split = ",", paramLabel = "PART", description = "Only cpu, delay or store.")
    Set<Part> only = EnumSet.allOf(Part.class);

    @Option(
            names = "--store-servers",
            description = "Size of the replica set under the simulated members (default: ${DEFAULT-VALUE}).")
    int storeServers = 1;

    public static void main(String[] arguments) {
        // A hundred members would each announce themselves. Their failures are counted.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.oidproxy", "error");
        System.exit(new CommandLine(new FleetBenchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        if (rounds < 1 || storeServers < 1) {
            throw new ParameterException(spec.commandLine(), "--rounds and --store-servers must be at least 1");
        }
        System.out.printf(
                "Java %s, %d cores; totals of %d rounds for CPU under load, else medians of %d with the quartiles%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors(), rounds, longRounds());
        if (only.contains(Part.CPU) || only.contains(Part.DELAY)) {
            try (ReplicaSet set = startStore(3);
                    StoreMeter store = new StoreMeter(set)) {
                compareProxies(store);
            }
        }
        if (only.contains(Part.STORE)) {
            try (ReplicaSet set = startStore(storeServers);
                    StoreMeter store = new StoreMeter(set)) {
                new StoreLoad(store, longRounds()).print();
            }
        }
        return 0;
    }

    private static ReplicaSet startStore(int servers) {
        ReplicaSet set = ReplicaSet.startSteady(Collections.nCopies(servers, "{}"), ServerOptions.defaults());
        System.out.printf(
                "%nThe store is a replica set of %d, MongoDB %s%n",
                servers,
                set.primary().run(json("{buildInfo: 1}")).getString("version").getValue());
        return set;
    }

    private int longRounds() {
        return (rounds + 2) / 3;
    }

    private void compareProxies(StoreMeter store) throws IOException, InterruptedException, ExecutionException {
        String launcher = ProxyProcess.LAUNCHER;
        String fleet = "--fleet=" + store.uri(FLEET_DATABASE);
        try (ServerProcess server = ServerProcess.standalone();
                Workspace workspace = Workspace.create();
                RawConnection admin = server.connect();
                Hop alone = Hop.serve("alone 1", launcher, server, workspace, FENCE);
                Hop first = Hop.serve("member 1", launcher, server, workspace, FENCE, fleet);
                Hop second = Hop.serve("member 2", launcher, server, workspace, FENCE, fleet);
                Hop third = Hop.serve("member 3", launcher, server, workspace, FENCE, fleet)) {
            if (!Wait.until(Duration.ofMinutes(1), () -> store.members(FLEET_DATABASE) == 3)) {
                throw new IOException("the three proxies did not join their fleet");
            }
            List<Hop> members = List.of(first, second, third);
            if (only.contains(Part.CPU)) {
                Work.storeDocumentsToRead(admin);
                try (Hop other = Hop.serve("alone 2", launcher, server, workspace, FENCE);
                        Hop another = Hop.serve("alone 3", launcher, server, workspace, FENCE)) {
                    FleetCpu cpu = new FleetCpu(List.of(alone, other, another), members);
                    cpu.printBusy(new Load(admin), rounds);
                    cpu.printIdle(longRounds());
                }
            }
            if (only.contains(Part.DELAY)) {
                try (FleetDelay delay = new FleetDelay(longRounds())) {
                    delay.print(alone, members);
                }
            }
        }
    }
}
