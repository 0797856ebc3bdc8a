package dev.oidproxy.cli;

import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.export.Export;
import dev.oidproxy.audit.export.Rows;
import dev.oidproxy.audit.report.Misses;
import dev.oidproxy.audit.report.Selection;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "export", description = "List every document of an audit log, with who made its id and its outcome.")
@SuppressWarnings("NullAway.Init")
final class ExportCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(
            arity = "1..*",
            paramLabel = "DIR",
            description = "Audit directories or files, read as one log. - is standard input.")
    private List<Path> logs;

    @Option(names = "--format", paramLabel = "json|csv", description = "JSON lines (the default) or CSV.")
    private Rows.Format format = Rows.Format.JSON;

    @Option(
            names = "--ns",
            paramLabel = "DB.COLLECTION",
            split = ",",
            description = "Only these namespaces; * stands for any text and ? for a character.")
    private List<String> namespaces = new ArrayList<>();

    @Option(
            names = "--outcome",
            paramLabel = "OUTCOME",
            split = ",",
            description = "Only these outcomes: stored, failed, aborted, unconfirmed.")
    private Set<Outcome> outcomes = EnumSet.noneOf(Outcome.class);

    @Option(
            names = "--missed",
            description = "Only the documents that a reader paging by _id went past, each marked certain or possible.")
    private boolean missed;

    @Option(
            names = "--fail-on",
            paramLabel = "SEVERITY",
            description = "Exit with 1 if the log has a fault this grave or worse. An incomplete log is a warning.")
    private Finding.@Nullable Severity failOn;

    @Override
    public Integer call() throws IOException {
        Set<Finding.Kind> faults = EnumSet.noneOf(Finding.Kind.class);
        Exit.after(() -> export(faults::add), Exit.OK);
        Finding.Severity least = failOn;
        boolean failed = least != null
                && faults.stream().anyMatch(fault -> fault.severity().compareTo(least) >= 0);
        return failed ? Exit.FOUND : Exit.OK;
    }

    private void export(Consumer<Finding.Kind> faults) throws IOException {
        Set<Outcome> wanted = outcomes.isEmpty() ? EnumSet.allOf(Outcome.class) : outcomes;
        PrintWriter out = spec.commandLine().getOut();
        Selection selection = new Selection(namespaces, List.of(), null, null);
        Consumer<String> warn = warning -> warn(spec, warning);
        if (missed) {
            Misses.write(logs, selection, wanted, format, out, faults).forEach(warn);
        } else {
            Export.write(logs, selection::hasNamespace, wanted, format, out, warn, faults);
        }
    }

    static void warn(CommandSpec spec, String warning) {
        spec.commandLine().getErr().println("oidproxy: warning: " + Text.printable(warning));
    }
}
