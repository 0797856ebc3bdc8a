package dev.oidproxy.cli;

import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.internal.advice.Commands;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.files.IdFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What {@code report} and {@code export} read: logs, a deployment, or a file of ids. */
@SuppressWarnings("NullAway.Init")
final class Subject {
    private static final Path STANDARD_INPUT = Path.of("-");

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Parameters(arity = "0..*", paramLabel = Inputs.LABEL, description = Inputs.DESCRIPTION)
    private List<String> arguments = new ArrayList<>();

    @Option(
            names = "--ids",
            paramLabel = "PATH",
            description = "Read a file instead: a list of ids, an export, shell text, or a mongodump folder,"
                    + " archive or .bson, gzipped or not. - is standard input.")
    private @Nullable String ids;

    @Mixin
    private Inputs.Choice choice;

    private @Nullable Inputs inputs;

    boolean isLog() {
        return database() == null && ids == null;
    }

    List<Path> logs() {
        return inputs().logs();
    }

    @Nullable
    DatabaseUri database() {
        return inputs().database();
    }

    boolean readsStandardInput() {
        return logs().contains(STANDARD_INPUT) || STANDARD_INPUT.equals(file());
    }

    Source source(Selection selection, DoubleConsumer progress) {
        Path file = file();
        return file == null ? inputs().source(selection, progress) : IdFiles.source(file);
    }

    /**
     * @param read what {@code alongside} is to get, which takes in what the report is {@code about}
     * @param keys for a log's seals
     */
    Report review(Selection about, Selection read, List<PublicKey> keys, EventSink alongside) throws IOException {
        try (Progress progress = new Progress(spec.commandLine().getErr())) {
            return isLog()
                    ? Review.ofLogs(logs(), about, progress, keys, alongside)
                    : Review.of(source(read, progress), about, alongside);
        }
    }

    void check(Selection selection) {
        if (!isLog() && !selection.apps().isEmpty()) {
            throw usage((ids == null ? "a database" : "a list of ids")
                    + " does not record which application wrote a document; leave out --app");
        }
    }

    /** As a printed command names it; nothing if it cannot be read again. */
    List<String> words() {
        Path file = file();
        DatabaseUri database = database();
        if (file != null) {
            return Commands.words(List.of(file)).stream()
                    .flatMap(word -> List.of("--ids", word).stream())
                    .toList();
        }
        if (database == null) {
            return Commands.words(logs());
        }
        Coverage.Kind wanted = inputs().wanted();
        return wanted == null
                ? List.of(database.asArgument())
                : List.of(database.asArgument(), "--source", Text.label(wanted).replace('_', '-'));
    }

    private @Nullable Path file() {
        String name = ids;
        if (name != null && DatabaseUri.isOne(name)) {
            throw usage("--ids takes a file; give a connection string without it");
        }
        return name == null ? null : Converters.read(spec, "--ids: ", () -> Path.of(name));
    }

    private Inputs inputs() {
        if (arguments.isEmpty() == (ids == null)) {
            throw usage("give either audit directories, a connection string or --ids PATH");
        }
        if (inputs == null) {
            inputs = Inputs.of(spec, arguments, choice);
        }
        return inputs;
    }

    private ParameterException usage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
