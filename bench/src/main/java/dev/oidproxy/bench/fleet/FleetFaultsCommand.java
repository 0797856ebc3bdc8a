package dev.oidproxy.bench.fleet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "bench/fleet-faults",
        description = "Breaks three fenced proxies between HAProxy and a throwaway replica set, then compares what each"
                + " reader got with the database. The exit status is 1 if a promise was broken.",
        exitCodeOnExecutionException = 3)
public final class FleetFaultsCommand implements Callable<Integer> {
    @Option(names = "--seed", paramLabel = "N", description = "Picks the faults. Default: ${DEFAULT-VALUE}.")
    long seed = 1;

    @Option(names = "--faults", paramLabel = "N", description = "How many. Default: ${DEFAULT-VALUE}.")
    int faults = 200;

    @Option(names = "--no-fleet", description = "Start the proxies without --fleet. The campaign should then fail.")
    boolean noFleet;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new FleetFaultsCommand()).execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (faults < 1) {
            System.err.println("--faults must be at least 1");
            return CommandLine.ExitCode.USAGE;
        }
        Path directory =
                Files.createTempDirectory(Path.of(System.getProperty("oidproxy.home"), "bench", "target"), "fleet-");
        System.err.println("The audit logs, the proxies' output and the list of losses go to " + directory);
        Result result = Campaign.run(Campaign.Plan.dealt(seed, faults, !noFleet), directory, System.err);
        result.print(System.out);
        return result.violations().isEmpty() ? 0 : 1;
    }
}
