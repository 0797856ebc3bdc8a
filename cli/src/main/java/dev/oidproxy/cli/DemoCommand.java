package dev.oidproxy.cli;

import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.internal.Table;
import dev.oidproxy.audit.internal.Table.Align;
import dev.oidproxy.config.Spelling;
import dev.oidproxy.config.Values;
import dev.oidproxy.lab.demo.Demo;
import dev.oidproxy.lab.demo.Experiment;
import dev.oidproxy.lab.internal.Terminal;
import dev.oidproxy.lab.wire.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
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
    private static final String INCIDENT = "incident";
    private static final String INCIDENT_SUMMARY = "with no proxy: a copy loses documents, and gets them back";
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
            description =
                    "How long the writers of poller, fleet and incident write, from 1s to 1m. Default: ${DEFAULT-VALUE}.")
    private String duration = "5s";

    @Override
    public Integer call() throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        if (list) {
            Table table = new Table(1)
                    .column("", Align.LEFT, 11, names())
                    .column(
                            "",
                            Align.LEFT,
                            0,
                            Stream.concat(
                                    Stream.of(Experiment.values()).map(Experiment::summary),
                                    Stream.of(INCIDENT_SUMMARY)));
            table.lines().stream().skip(1).forEach(out::println);
            return Exit.OK;
        }
        List<Experiment> experiments =
                names.stream().flatMap(this::experiments).distinct().toList();
        Demo demo = new Demo(new InProcessProxy(), new Demo.Options(upstream(), logs, duration()), out);
        // The demo prints what the proxy finds; the proxy's own lines would say it again, in between.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.oidproxy.proxy", "error");
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.oidproxy.audit.analysis", "off");
        if (names.isEmpty()) {
            demo.tour();
        }
        if (!experiments.isEmpty()) {
            demo.run(experiments);
        }
        if (names.stream().anyMatch(name -> name.equalsIgnoreCase(INCIDENT) || name.equalsIgnoreCase(ALL))) {
            demo.incident(DemoCommand::run);
        }
        return Exit.OK;
    }

    private static Terminal.Output run(List<String> arguments) throws IOException {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        if (Main.run(new PrintWriter(out), new PrintWriter(err), arguments.toArray(String[]::new)) != Exit.OK) {
            throw new IOException(
                    arguments.get(0) + " failed: " + err.toString().strip());
        }
        return new Terminal.Output(out.toString(), err.toString());
    }

    private static Stream<String> names() {
        return Stream.concat(Stream.of(Experiment.values()).map(Text::label), Stream.of(INCIDENT));
    }

    private Stream<Experiment> experiments(String name) {
        String word = name.toLowerCase(Locale.ROOT);
        if (!word.equals(ALL) && names().noneMatch(word::equals)) {
            throw new ParameterException(
                    spec.commandLine(),
                    "unknown experiment '" + name + "'; did you mean " + Spelling.nearest(word, names().toList())
                            + "?");
        }
        return Arrays.stream(Experiment.values()).filter(one -> word.equals(ALL) || word.equals(Text.label(one)));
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
