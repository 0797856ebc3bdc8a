package dev.oidproxy.cli;

import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.live.LiveSource;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * What a command's positional arguments name: logs, or one deployment.
 *
 * @param logs empty for a deployment
 * @param wanted null for the best that the deployment allows
 */
record Inputs(CommandSpec spec, List<Path> logs, @Nullable DatabaseUri database, Coverage.@Nullable Kind wanted) {
    static final String LABEL = "DIR|URI";
    static final String DESCRIPTION = "Audit directories or files, read as one log; - is standard input. Or a"
            + " connection string, or env:NAME for the one in that variable.";

    /** The option that goes with a connection string. */
    static final class Choice {
        @Option(
                names = "--source",
                paramLabel = "oplog|change-stream|scan",
                description = "How to read a deployment. By default, the first of these that it allows.")
        private @Nullable String source;
    }

    static Inputs of(CommandSpec spec, List<String> arguments) {
        return of(spec, arguments, new Choice());
    }

    static Inputs of(CommandSpec spec, List<String> arguments, Choice choice) {
        if (arguments.stream().noneMatch(DatabaseUri::isOne)) {
            if (choice.source != null) {
                throw usage(spec, "--source says how to read a deployment; give a connection string, or leave it out");
            }
            return new Inputs(
                    spec,
                    Converters.read(
                            spec, "", () -> arguments.stream().map(Path::of).toList()),
                    null,
                    null);
        }
        if (arguments.size() > 1) {
            throw usage(spec, "a connection string stands alone; give either one, in quotes, or audit directories");
        }
        DatabaseUri database = Converters.read(spec, "", () -> DatabaseUri.parse(arguments.get(0)));
        return new Inputs(spec, List.of(), database, choice.source == null ? null : kind(spec, choice.source));
    }

    /** A deployment is asked only for what is selected. Logs give all that they have. */
    Source source(Selection selection, DoubleConsumer progress) {
        if (database == null) {
            return LogSource.of(logs, entry -> {}, progress);
        }
        if (!selection.apps().isEmpty()) {
            throw usage(spec, "a database does not record which application wrote a document; leave out --app");
        }
        return new LiveSource(database, selection, progress, wanted);
    }

    private static Coverage.Kind kind(CommandSpec spec, String name) {
        return switch (name.toLowerCase(Locale.ROOT).replace('_', '-')) {
            case "oplog" -> Coverage.Kind.OPLOG;
            case "change-stream" -> Coverage.Kind.CHANGE_STREAM;
            case "scan" -> Coverage.Kind.SCAN;
            default -> throw usage(spec, "--source is oplog, change-stream or scan");
        };
    }

    private static ParameterException usage(CommandSpec spec, String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
