package dev.oidproxy.cli;

import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.internal.Table;
import dev.oidproxy.audit.internal.Table.Align;
import dev.oidproxy.config.Values;
import dev.oidproxy.lab.demo.Demo;
import dev.oidproxy.lab.demo.Experiment;
import dev.oidproxy.lab.wire.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "demo", description = "Take a short tour on a throwaway MongoDB, or run experiments with ObjectIds.")
@SuppressWarnings("NullAway.Init")
final class DemoCommand implements Callable<Integer> {
    private static final String ALL = "all";
    private static final Duration SHORTEST = Duration.ofSeconds(1);
    private static final Duration LONGEST = Duration.ofMinutes(1);

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "EXPERIMENT", description = "Names from --list, or all. With none, the tour runs.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--list", description = "List the experiments.")
    private boolean list;

    @Option(
            names = "--upstream",
            paramLabel = "URI",
            description = "Use this MongoDB, in a scratch database that is removed afterwards.")
    private @Nullable String upstream;

    @Option(
            names = "--audit-dir",
            paramLabel = "DIR",
            description = "Where to leave the audit logs, each in a new directory. Default: ${DEFAULT-VALUE}.")
    private Path logs = Path.of("oidproxy-demo");

    @Option(
            names = "--duration",
            paramLabel = "DURATION",
            description = "How long each workload of poller writes, from 1s to 1m. Default: ${DEFAULT-VALUE}.")
    private String duration = "5s";

    @Override
    public Integer call() throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        if (list) {
            Table table = new Table(1)
                    .column("", Align.LEFT, 11, Stream.of(Experiment.values()).map(Text::label))
                    .column("", Align.LEFT, 0, Stream.of(Experiment.values()).map(Experiment::summary));
            table.lines().stream().skip(1).forEach(out::println);
            return Exit.OK;
        }
        List<Experiment> experiments =
                names.stream().flatMap(this::experiments).distinct().toList();
        Demo demo = new Demo(new InProcessProxy(), new Demo.Options(upstream(), logs, duration()), out);
        // The demo prints what the proxy finds; the proxy's own lines would say it again, in between.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.oidproxy.proxy", "error");
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.oidproxy.audit.analysis", "off");
        if (experiments.isEmpty()) {
            demo.tour();
        } else {
            demo.run(experiments);
        }
        return Exit.OK;
    }

    private Stream<Experiment> experiments(String name) {
        return name.equalsIgnoreCase(ALL)
                ? Arrays.stream(Experiment.values())
                : Stream.of(Converters.read(
                        spec, "unknown experiment '" + name + "': ", () -> Values.choice(name, Experiment.class)));
    }

    private @Nullable String upstream() {
        String uri = upstream;
        try {
            if (uri != null) {
                Endpoint.of(uri);
            }
            return uri;
        } catch (IllegalArgumentException e) {
            // The parser's message may quote a password.
            throw new ParameterException(
                    spec.commandLine(),
                    "--upstream needs a connection string such as mongodb://127.0.0.1:27017, and any file that it names must be readable");
        }
    }

    private Duration duration() {
        Duration value = Converters.read(spec, "--duration: ", () -> Values.duration(duration));
        if (value.compareTo(SHORTEST) < 0 || value.compareTo(LONGEST) > 0) {
            throw new ParameterException(spec.commandLine(), "--duration: expected from 1s to 1m");
        }
        return value;
    }
}
