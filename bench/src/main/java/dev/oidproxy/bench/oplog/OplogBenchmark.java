package dev.oidproxy.bench.oplog;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Fills a replica set through a proxy, and times each command against a {@link Fetch} of the same ids. */
@Command(name = "bench/oplog", mixinStandardHelpOptions = true, showDefaultValues = true)
@SuppressWarnings("NullAway.Init")
public final class OplogBenchmark implements Callable<Integer> {
    private static final String HEAP = "-Xmx256m";
    private static final double TARGET = 1.5;
    private static final int OPLOG_BYTES_AN_ID = 400;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @Parameters(paramLabel = "IDS", description = "The sizes to measure at, in rising order.")
    private long[] sizes = {1_000_000, 10_000_000};

    @Option(names = "--run", description = "Consecutive ids from one generator. 1 is the most work for the analysis.")
    private int run = 100;

    @Option(names = "--rounds", description = "The baseline and the command take so many turns.")
    private int rounds = 3;

    private Path directory;

    public static void main(String[] args) {
        System.exit(new CommandLine(new OplogBenchmark()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        long megabytes = 100 + ((sizes[sizes.length - 1] * OPLOG_BYTES_AN_ID) >> 20);
        ServerOptions options = ServerOptions.defaults().with("--replSet", "rs", "--oplogSize", "" + megabytes);
        try (Workspace workspace = Workspace.create();
                ServerProcess server = ServerProcess.standalone(options)) {
            directory = workspace.directory();
            server.run(json("{replSetInitiate: {_id: 'rs', members: [{_id: 0, host: '%s'}]}}", server.address()));
            Wait.until(
                    PATIENCE,
                    () -> server.run(json("{isMaster: 1}"))
                            .getBoolean("ismaster")
                            .getValue());
            System.out.printf(
                    "MongoDB %s, runs of %d, %s, medians of %d rounds with the JVM's start%n",
                    server.run(json("{buildInfo: 1}")).getString("version").getValue(), run, HEAP, rounds);
            System.out.printf(
                    "%-7s %10s %9s %10s %6s %9s%n", "", "ids", "driver s", "oidproxy s", "ratio", "s/million");
            Loader loader = new Loader(run);
            boolean met = true;
            for (long size : sizes) {
                load(loader, size, server);
                met &= measure(size, server.uri());
            }
            System.out.println("The target of " + TARGET + " was " + (met ? "met." : "not met."));
            return met ? 0 : 1;
        }
    }

    private void load(Loader loader, long size, ServerProcess server) throws IOException {
        String listen = ServerProcess.HOST + ":" + ServerProcess.freePort();
        List<String> flags = List.of("--upstream", server.uri(), "--listen", listen, "--audit-dir", log());
        try (ProxyProcess proxy = ProxyProcess.start(flags, "", directory.resolve("proxy.txt"))) {
            loader.fillTo(size, "mongodb://" + listen);
            proxy.stop(PATIENCE);
        }
        // Or the checkpoint would fall into the first round.
        server.run(json("{fsync: 1}"));
    }

    private boolean measure(long size, String uri) throws IOException, InterruptedException {
        boolean reviewed = compare(
                size,
                fetch("oplog", uri),
                List.of(ProxyProcess.LAUNCHER, "report", uri, "--source", "oplog", "--format", "json"),
                report -> report.get("documents").asLong() == size);
        boolean verified = compare(
                size,
                fetch("index", uri),
                List.of(ProxyProcess.LAUNCHER, "verify", log(), "--db", uri, "--format", "json"),
                result -> result.get("checked").asLong() == size);
        return reviewed && verified;
    }

    private boolean compare(long size, List<String> baseline, List<String> command, Predicate<JsonNode> isRight)
            throws IOException, InterruptedException {
        double[] driver = new double[rounds];
        double[] own = new double[rounds];
        double[] ratios = new double[rounds];
        for (int i = 0; i < rounds; i++) {
            driver[i] = seconds(baseline, count -> count.asLong() > 0);
            own[i] = seconds(command, isRight);
            ratios[i] = own[i] / driver[i];
        }
        System.out.printf(
                "%-7s %10d %9.1f %10.1f %6.2f %9.2f%n",
                command.get(1), size, median(driver), median(own), median(ratios), median(own) * 1e6 / size);
        return median(ratios) <= TARGET;
    }

    private double seconds(List<String> command, Predicate<JsonNode> isRight) throws IOException, InterruptedException {
        Path out = directory.resolve("out.json");
        Path err = directory.resolve("err.txt");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
        builder.environment().put("OIDPROXY_JAVA_OPTS", "-Xms256m " + HEAP);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        long start = System.nanoTime();
        int status = builder.start().waitFor();
        double seconds = (System.nanoTime() - start) / 1e9;
        if (status != 0 || !isRight.test(JsonMapper.shared().readTree(out))) {
            throw new IOException(String.join(" ", command) + " ended with " + status + " and a wrong result:\n"
                    + Files.readString(err) + Files.readString(out));
        }
        return seconds;
    }

    private static List<String> fetch(String what, String uri) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classes = System.getProperty("java.class.path");
        return List.of(java, "-Xms256m", HEAP, "-XX:+UseSerialGC", "-cp", classes, Fetch.class.getName(), what, uri);
    }

    private String log() {
        return directory.resolve("audit").toString();
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
