package dev.oidproxy.cli;

import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.verify.Result;
import dev.oidproxy.sources.internal.verify.Verification;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "verify",
        description = "Check an audit log against the database: what is gone, and what went round the proxy.",
        footer = {Narrowing.FOOTER, "The exit status is 1 if there is a difference."},
        modelTransformer = VerifyCommand.WithoutApp.class)
@SuppressWarnings("NullAway.Init")
final class VerifyCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "1..*",
            paramLabel = "DIR",
            description = "Audit directories or files of all proxies, read as one log. - is standard input.")
    private List<String> logs;

    @Option(
            names = "--db",
            required = true,
            paramLabel = "URI",
            description = "The database's connection string, or env:NAME for the one in that variable.")
    private String database;

    @Option(
            names = "--list",
            description = "Print a JSON line for each difference. The summary then goes to standard error.")
    private boolean list;

    @Option(names = "--format", paramLabel = "text|json", description = "Of the summary. Text by default.")
    private ToolOutput.Format format = ToolOutput.Format.TEXT;

    @Mixin
    private Narrowing narrowing;

    /** A database does not record which application wrote a document. */
    static final class WithoutApp implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            return command.findOption("--app") == null ? command : command.remove(command.findOption("--app"));
        }
    }

    @Override
    public Integer call() throws IOException {
        Inputs inputs = Inputs.of(spec, logs);
        if (inputs.database() != null) {
            throw new ParameterException(
                    spec.commandLine(),
                    "verify checks a log; give audit directories, and the connection string after --db");
        }
        DatabaseUri uri = Converters.read(spec, "--db: ", () -> DatabaseUri.parse(database));
        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        Result result;
        try (Progress progress = new Progress(err)) {
            result = new Verification(inputs.logs(), uri, narrowing.selection(), InstantSource.system(), progress)
                    .run(list ? out : null);
        } catch (UncheckedIOException e) {
            // Only a difference is listed, so a reader that has had enough has seen one.
            if (e.getCause() instanceof StandardOutput.Closed) {
                return Exit.FOUND;
            }
            throw e;
        }
        return Exit.after(() -> print(result, list ? err : out), result.hasDifferences() ? Exit.FOUND : Exit.OK);
    }

    private void print(Result result, PrintWriter out) {
        switch (format) {
            case TEXT -> result.writeText(out);
            case JSON -> result.writeJson(out);
        }
    }
}
