package dev.oidproxy.cli;

import dev.oidproxy.audit.internal.advice.Commands;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.files.IdFiles;
import dev.oidproxy.sources.internal.recover.Copy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that name a copy. */
@SuppressWarnings("NullAway.Init")
final class CopyOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(
            names = "--copy",
            paramLabel = "PATH|URI",
            description = "Find what this copy lacks, and why. It is a deployment, or any file that --ids takes.")
    private @Nullable String place;

    @Option(
            names = "--copy-ns",
            paramLabel = "DB.COLLECTION",
            description = "The collection's name in the copy, if it differs.")
    private @Nullable String ns;

    boolean isGiven() {
        if (place == null && ns != null) {
            throw new ParameterException(spec.commandLine(), "--copy-ns names a collection of the copy; add --copy");
        }
        return place != null;
    }

    Copy open(Subject subject) throws IOException {
        String name = Objects.requireNonNull(place);
        if (DatabaseUri.isOne(name)) {
            return Copy.inDatabase(uri(name), ns);
        }
        if (name.equals("-") && subject.readsStandardInput()) {
            throw new ParameterException(spec.commandLine(), "only one of the source and --copy can be standard input");
        }
        return Copy.inFile(IdFiles.source(path(name)), name.equals("-") ? "standard input" : name, ns);
    }

    /** As a printed command names it; nothing if there is none, or it cannot be read again. */
    List<String> words() {
        List<String> words = new ArrayList<>();
        if (place != null) {
            placeWords(place).forEach(word -> words.addAll(List.of("--copy", word)));
        }
        if (ns != null && !words.isEmpty()) {
            words.addAll(Commands.option("--copy-ns", ns));
        }
        return words;
    }

    /** A string with a password gives way to a variable, which must not be the source's. */
    private List<String> placeWords(String name) {
        if (!DatabaseUri.isOne(name)) {
            return Commands.words(List.of(path(name)));
        }
        return List.of(uri(name).asArgument().equals(name.strip()) ? name.strip() : "env:COPY_URI");
    }

    private DatabaseUri uri(String name) {
        return Converters.read(spec, "--copy: ", () -> DatabaseUri.parse(name));
    }

    private Path path(String name) {
        return Converters.read(spec, "--copy: ", () -> Path.of(name));
    }
}
