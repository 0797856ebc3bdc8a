package dev.oidproxy.cli;

import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.export.Rows;
import dev.oidproxy.audit.internal.listing.Caveats;
import dev.oidproxy.audit.internal.listing.Listing;
import dev.oidproxy.audit.report.Misses;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.recover.Asked;
import dev.oidproxy.sources.internal.recover.Copy;
import dev.oidproxy.sources.internal.recover.Documents;
import dev.oidproxy.sources.internal.recover.Recovery;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "export",
        description = "List documents: all, those at risk, or those that a reader or a copy lacks.",
        footer = Narrowing.FOOTER)
@SuppressWarnings("NullAway.Init")
final class ExportCommand implements Callable<Integer> {
    private enum Pick {
        ALL(List.of()),
        AT_RISK(Recovery.AT_RISK_COLUMNS),
        MISSED_BY_READER(Misses.FURTHER_COLUMNS),
        MISSING_FROM_COPY(Recovery.LACKING_COLUMNS);

        @SuppressWarnings("ImmutableEnumChecker") // Made by List.of.
        final List<String> columns;

        Pick(List<String> columns) {
            this.columns = columns;
        }
    }

    @Spec
    private CommandSpec spec;

    @Mixin
    private Subject subject;

    @Option(names = "--format", paramLabel = "json|csv", description = "JSON lines (the default) or CSV.")
    private Rows.Format format = Rows.Format.JSON;

    @Mixin
    private Narrowing narrowing;

    @Option(
            names = "--outcome",
            paramLabel = "OUTCOME",
            split = ",",
            description = "Only these outcomes: stored, failed, aborted, unconfirmed.")
    private Set<Outcome> outcomes = EnumSet.noneOf(Outcome.class);

    @Option(names = "--at-risk", description = "Only the documents that became visible after a higher id, or may have.")
    private boolean atRisk;

    @Option(
            names = "--missed",
            description = "Only the documents that a reader paging by _id went past, each marked certain or possible;"
                    + " with --copy, those that the copy lacks.")
    private boolean missed;

    @Option(
            names = "--reader",
            paramLabel = "NAME",
            description = "Only what this application missed, or 'NAME on HOST'; repeatable, with * and ? as in --app.")
    private List<String> readers = new ArrayList<>();

    @Mixin
    private CopyOptions copy;

    @Option(
            names = "--documents",
            arity = "0..1",
            paramLabel = "URI",
            description = "Fetch the documents from this deployment, and print them for mongoimport. With no URI, from"
                    + " the one that is read.")
    private @Nullable String documents;

    @Option(
            names = "--fail-on",
            paramLabel = "SEVERITY",
            description = "Exit with 1 on a fault this grave or worse. An incomplete log is a warning, and a copy that"
                    + " has lost documents an error.")
    private Finding.@Nullable Severity failOn;

    private final Set<Finding.Severity> faults = EnumSet.noneOf(Finding.Severity.class);

    @Override
    public Integer call() throws IOException {
        Exit.after(this::export, Exit.OK);
        Finding.Severity least = failOn;
        boolean failed = least != null && faults.stream().anyMatch(fault -> fault.compareTo(least) >= 0);
        return failed ? Exit.FOUND : Exit.OK;
    }

    private void export() throws IOException {
        Selection selection = narrowing.selection();
        subject.check(selection);
        Pick pick = pick();
        DatabaseUri store = store();
        Asked asked = new Asked(selection, outcomes.isEmpty() ? EnumSet.allOf(Outcome.class) : outcomes);
        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        Caveats caveats = new Caveats(
                note -> err.println(Progress.clearing() + "oidproxy: " + Text.printable(note)),
                warning -> warn(spec, warning),
                fault -> faults.add(fault.severity()));
        Recovery recovery = new Recovery(asked, home(store), caveats);
        Recovery.Reading reading = (needed, alongside) -> subject.review(needed, needed, List.of(), alongside);

        try (Listing listing = store == null
                ? Rows.listing(out, format, pick.columns)
                : new Documents(store, selection, out, caveats)) {
            switch (pick) {
                case ALL -> listAll(recovery, selection, listing);
                case AT_RISK -> recovery.listAtRisk(reading, listing);
                case MISSED_BY_READER ->
                    new Misses(selection, readers, asked.outcomes()).list(subject.logs(), listing, caveats);
                case MISSING_FROM_COPY -> listLacking(recovery, reading, listing);
            }
        }
    }

    /** Rows come while the source is read, so a bar would run into them on a terminal. */
    @SuppressWarnings("SystemConsoleNull") // Java 22 to 24 always have a console, which only costs the bar.
    private void listAll(Recovery recovery, Selection selection, Listing listing) throws IOException {
        try (Progress progress = new Progress(spec.commandLine().getErr())) {
            boolean shown = !subject.isLog() && System.console() == null;
            recovery.listAll(subject.source(selection, shown ? progress : fraction -> {}), listing);
        }
    }

    private void listLacking(Recovery recovery, Recovery.Reading reading, Listing listing) throws IOException {
        try (Copy other = copy.open(subject)) {
            Report report = recovery.compare(reading, other, listing, InstantSource.system());
            report.summary().findings().stream()
                    .filter(finding -> finding.kind() == Finding.Kind.MISSING_FROM_COPY)
                    .forEach(finding -> faults.add(finding.severity()));
        }
    }

    private Pick pick() {
        if (atRisk && (missed || copy.isGiven())) {
            throw usage("--at-risk lists what may be lost, and --missed or --copy what is; give one of them");
        }
        if (!readers.isEmpty() && (!missed || copy.isGiven())) {
            throw usage("--reader goes with --missed on an audit log, and not with --copy");
        }
        if (copy.isGiven()) {
            return Pick.MISSING_FROM_COPY;
        }
        if (missed && !subject.isLog()) {
            throw usage("only an audit log shows what a reader was given; add --copy with what the reader has, or"
                    + " use --at-risk");
        }
        return missed ? Pick.MISSED_BY_READER : atRisk ? Pick.AT_RISK : Pick.ALL;
    }

    /** Where to fetch the documents from; null for rows. */
    private @Nullable DatabaseUri store() {
        String uri = documents;
        if (uri == null) {
            return null;
        }
        if (format == Rows.Format.CSV) {
            throw usage("--documents prints Extended JSON, since CSV would lose the types; leave out --format");
        }
        if (uri.isEmpty() && subject.database() == null) {
            throw usage("--documents needs the connection string of the deployment that has the documents");
        }
        return uri.isEmpty()
                ? subject.database()
                : Converters.read(spec, "--documents: ", () -> DatabaseUri.parse(uri));
    }

    private Recovery.@Nullable Home home(@Nullable DatabaseUri store) {
        DatabaseUri read = subject.database();
        DatabaseUri uri = read == null ? store : read;
        return uri == null ? null : new Recovery.Home(uri, read != null);
    }

    private ParameterException usage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    static void warn(CommandSpec spec, String warning) {
        spec.commandLine().getErr().println(Progress.clearing() + "oidproxy: warning: " + Text.printable(warning));
    }
}
