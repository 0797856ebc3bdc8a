package dev.oidproxy.cli;

import dev.oidproxy.proxy.internal.fleet.FleetStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "fleet", description = "List the proxies of a fleet, and say what holds each namespace back.")
@SuppressWarnings("NullAway.Init")
final class FleetCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(
            paramLabel = "URI",
            description = "The connection string of the proxies' --fleet, or env:NAME for the one in that variable.")
    private String store;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "A file with the password of the user that the string names.")
    private @Nullable Path passwordFile;

    @Option(names = "--format", paramLabel = "text|json", description = "Text (the default) or one JSON object.")
    private ToolOutput.Format format = ToolOutput.Format.TEXT;

    @Override
    public Integer call() throws IOException {
        FleetStatus status;
        try {
            status = FleetStatus.read(store, passwordFile);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage());
        }
        spec.commandLine().getOut().print(format == ToolOutput.Format.TEXT ? status.toText() : status.toJson());
        return Exit.OK;
    }
}
