package dev.oidproxy.cli;

import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.audit.report.Trace;
import dev.oidproxy.objectid.IdText;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.Passwords;
import dev.oidproxy.sources.internal.verify.Presence;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "trace",
        customSynopsis = "oidproxy trace [OPTIONS] ID... " + Inputs.LABEL + "...",
        description = "Tell the history of an id: who made it, its outcome, and what overtook it.",
        footer = Narrowing.FOOTER)
@SuppressWarnings("NullAway.Init")
final class TraceCommand implements Callable<Integer> {

    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "1..*",
            paramLabel = "ID... " + Inputs.LABEL,
            description = "Up to " + Trace.MAX_IDS + " ObjectIds, then what to read. " + Inputs.DESCRIPTION)
    private List<String> arguments;

    @Option(names = "--db", paramLabel = "URI", description = "Also say whether this deployment has the document now.")
    private @Nullable DatabaseUri database;

    @Option(names = "--format", paramLabel = "text|json", description = "Text by default.")
    private ToolOutput.Format format = ToolOutput.Format.TEXT;

    @Mixin
    private Narrowing narrowing;

    @Mixin
    private Inputs.Choice choice;

    @Override
    public Integer call() throws IOException {
        int count = countIds();
        List<Oid> ids = arguments.stream().limit(count).map(this::id).distinct().toList();
        if (count == arguments.size()) {
            throw usage("after the ids, name an audit directory or a connection string");
        }
        if (ids.size() > Trace.MAX_IDS) {
            throw usage("trace takes up to " + Trace.MAX_IDS + " ids at once; `export` lists any number");
        }
        List<Trace> traces = new ArrayList<>();
        for (Trace trace : read(ids, Inputs.of(spec, arguments.subList(count, arguments.size()), choice))) {
            traces.add(database == null ? trace : lookUp(database, trace));
        }
        return Exit.after(() -> print(traces), traces.stream().anyMatch(Trace::missing) ? Exit.FOUND : Exit.OK);
    }

    /** An id with a digit too many or too few is taken for an id, unless a file has that name. */
    private int countIds() {
        List<String> rest = arguments.subList(1, arguments.size());
        return 1
                + (int) rest.stream()
                        .takeWhile(text -> IdText.parse(text).isPresent() || text.matches("\\p{XDigit}{20,28}"))
                        .takeWhile(text -> !new File(text).exists())
                        .count();
    }

    private Oid id(String text) {
        return IdText.parse(text).orElseThrow(() -> usage(IdText.complaint(Passwords.hide(text))));
    }

    private List<Trace> read(List<Oid> ids, Inputs inputs) throws IOException {
        Selection selection = narrowing.selection();
        List<String> warnings = new ArrayList<>();
        List<Trace> traces;
        try (Progress progress = new Progress(spec.commandLine().getErr())) {
            traces = inputs.database() == null
                    ? Trace.ofEach(ids, inputs.logs(), selection, progress, warnings::add)
                    : Trace.ofEach(ids, inputs.source(selection, progress), selection, warnings::add);
        }
        warnings.forEach(warning -> ExportCommand.warn(spec, warning));
        return traces;
    }

    private static Trace lookUp(DatabaseUri database, Trace trace) throws IOException {
        Presence presence = Presence.lookUp(database, trace.id(), trace.namespaces());
        return trace.with(new Trace.Now(presence.present(), presence.foundIn(), presence.sentence()));
    }

    private void print(List<Trace> traces) {
        PrintWriter out = spec.commandLine().getOut();
        for (int i = 0; i < traces.size(); i++) {
            switch (format) {
                case TEXT -> {
                    out.print(i == 0 ? "" : System.lineSeparator());
                    traces.get(i).writeText(out);
                }
                case JSON -> traces.get(i).writeJson(out);
            }
        }
    }

    private ParameterException usage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
