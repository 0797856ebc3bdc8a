package dev.oidproxy.bench.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "bench/faults",
        description = "Breaks things under a proxy in front of a throwaway replica set, then checks clients, database"
                + " and audit log against each other. The exit status is 1 if a promise was broken.",
        exitCodeOnExecutionException = 3)
public final class FaultsCommand implements Callable<Integer> {
    private static final int SHORTEST_SOAK_MINUTES = 5;

    @Option(names = "--seed", paramLabel = "N", description = "Picks the faults. Default: ${DEFAULT-VALUE}.")
    long seed = 1;

    @Option(names = "--faults", paramLabel = "N", description = "How many. Default: ${DEFAULT-VALUE}.")
    int faults = 200;

    @Option(
            names = "--soak",
            paramLabel = "MINUTES",
            description = "Instead, keep one proxy alive through all other faults, and check that its memory is flat.")
    @Nullable
    Integer soakMinutes;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new FaultsCommand()).execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (faults < 1 || (soakMinutes != null && soakMinutes < SHORTEST_SOAK_MINUTES)) {
            System.err.println("--faults must be at least 1, and --soak at least " + SHORTEST_SOAK_MINUTES);
            return CommandLine.ExitCode.USAGE;
        }
        Campaign.Plan plan = soakMinutes == null
                ? Campaign.Plan.campaign(seed, faults)
                : Campaign.Plan.soak(seed, Duration.ofMinutes(soakMinutes));
        Path directory =
                Files.createTempDirectory(Path.of(System.getProperty("oidproxy.home"), "bench", "target"), "faults-");
        System.err.println("The audit log and the proxy's output go to " + directory);
        Result result = Campaign.run(plan, directory, System.err);
        result.print(System.out);
        return result.violations().isEmpty() ? 0 : 1;
    }
}
