package dev.oidproxy.cli;

import dev.oidproxy.audit.report.Trace;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "trace", description = "Tell the history of one id: who made it, its outcome, and what overtook it.")
@SuppressWarnings("NullAway.Init")
final class TraceCommand implements Callable<Integer> {

    @Spec
    private CommandSpec spec;

    @Parameters(index = "0", paramLabel = "ID", description = "An ObjectId.")
    private Oid id;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "DIR",
            description = "Audit directories or files. - is standard input.")
    private List<Path> logs;

    @Option(names = "--format", paramLabel = "text|json", description = "Text by default.")
    private ToolOutput.Format format = ToolOutput.Format.TEXT;

    @Override
    public Integer call() throws IOException {
        Trace trace;
        List<String> warnings = new ArrayList<>();
        try (Progress progress = new Progress(spec.commandLine().getErr())) {
            trace = Trace.of(id, logs, progress, warnings::add);
        }
        warnings.forEach(warning -> ExportCommand.warn(spec, warning));
        return Exit.after(() -> print(trace), trace.origin() == null ? Exit.FOUND : Exit.OK);
    }

    private void print(Trace trace) {
        switch (format) {
            case TEXT -> trace.writeText(spec.commandLine().getOut());
            case JSON -> trace.writeJson(spec.commandLine().getOut());
        }
    }
}
