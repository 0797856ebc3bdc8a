package dev.oidproxy.cli;

import com.mongodb.MongoException;
import dev.oidproxy.audit.Text;
import dev.oidproxy.config.Settings;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.compare.Comparison;
import dev.oidproxy.lab.compare.OwnProxy;
import dev.oidproxy.lab.compare.Report;
import dev.oidproxy.lab.compare.Result;
import dev.oidproxy.lab.compare.Scenario;
import dev.oidproxy.lab.compare.Scenarios;
import dev.oidproxy.lab.compare.UserCommands;
import dev.oidproxy.lab.wire.Endpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "compare",
        description =
                "Do the same work directly and through the proxy, in scratch databases, and list the differences.")
@SuppressWarnings("NullAway.Init")
final class CompareCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Option(names = "--direct", required = true, paramLabel = "URI", description = "The deployment itself.")
    private String directUri;

    @Option(
            names = "--proxy",
            paramLabel = "URI",
            description = "A proxy in front of it. Without this, compare starts one of its own.")
    private @Nullable String proxyUri;

    @Option(names = "--mode", paramLabel = "assign|observe", description = "The mode of the proxy that compare starts.")
    private Settings.@Nullable Mode mode;

    @Option(
            names = "--lend-certificate",
            description = "Let that proxy show the client certificate of --direct for anyone who connects to it.")
    private boolean lendCertificate;

    @Option(names = "--commands", paramLabel = "FILE", description = "Your own commands: Extended JSON, one a line.")
    private @Nullable Path commands;

    @Option(
            names = "--only",
            paramLabel = "TEXT",
            description = "Only the built-in scenarios whose names hold this text; may be repeated.")
    private List<String> only = new ArrayList<>();

    @Option(names = "--no-speed", description = "Do not measure latency and throughput.")
    private boolean noSpeed;

    @Option(names = "--format", paramLabel = "text|json", description = "A table (the default) or JSON.")
    private ToolOutput.Format format = ToolOutput.Format.TEXT;

    @Override
    public Integer call() throws IOException {
        List<Scenario> scenarios = scenarios();
        Endpoint direct = endpoint("--direct", directUri);
        if (proxyUri != null) {
            if (mode != null || lendCertificate) {
                throw usage("--mode and --lend-certificate are for the proxy that compare starts; leave out --proxy");
            }
            return compare(direct, endpoint("--proxy", proxyUri), scenarios);
        }
        if (direct.showsCertificate() && !lendCertificate) {
            throw usage("--direct has a client certificate, which a proxy started here would show for any local user"
                    + " who connects during the run; allow that with --lend-certificate, or give --proxy");
        }
        Map<String, String> settings = Map.of(
                "mode", Text.label(mode == null ? Settings.Mode.ASSIGN : mode),
                "allow-lending-certificate", Boolean.toString(lendCertificate),
                "allow-x509-login", Boolean.toString(lendCertificate));
        try (ProxyLauncher.Running proxy = OwnProxy.start(new InProcessProxy(), directUri, settings)) {
            return compare(direct, direct.via(proxy.uri()), scenarios);
        }
    }

    private int compare(Endpoint direct, Endpoint proxy, List<Scenario> scenarios) throws IOException {
        PrintWriter err = spec.commandLine().getErr();
        try (Comparison comparison = Comparison.open(direct, proxy)) {
            err.println("oidproxy: running " + scenarios.size() + " scenarios each way");
            Report report = Report.of(
                    comparison,
                    scenarios,
                    !noSpeed,
                    warning -> err.println("oidproxy: warning: " + Text.printable(warning)));
            PrintWriter out = spec.commandLine().getOut();
            return Exit.after(
                    format == ToolOutput.Format.TEXT ? () -> report.printText(out) : () -> report.printJson(out),
                    report.count(Result.Verdict.DIFFERENT) == 0 ? Exit.OK : Exit.FOUND);
        }
    }

    private List<Scenario> scenarios() {
        List<Scenario> scenarios = new ArrayList<>(Scenarios.at(Scenario.Venue.ANY_SERVER));
        for (String text : only) {
            if (scenarios.stream().noneMatch(scenario -> mentions(scenario, text))) {
                throw usage("no scenario has '" + text + "' in its name; run without --only to see them all");
            }
        }
        scenarios.removeIf(scenario -> !only.isEmpty() && only.stream().noneMatch(text -> mentions(scenario, text)));
        if (commands != null) {
            Path file = commands;
            scenarios.addAll(Converters.read(spec, "", () -> UserCommands.read(file)));
        }
        return scenarios;
    }

    private static boolean mentions(Scenario scenario, String text) {
        return scenario.name().toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT));
    }

    private Endpoint endpoint(String flag, String uri) {
        try {
            return Endpoint.of(uri);
        } catch (IllegalArgumentException | MongoException e) {
            throw usage(flag + ": " + e.getMessage());
        }
    }

    private ParameterException usage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
