package dev.oidproxy.audit.report;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.advice.Commands;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.log.Sealing;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The result of a {@link Review}. */
public final class Report {
    /**
     * How the findings came about.
     *
     * @param timed false if ids came without arrival times, as those of a list do
     */
    record Reading(
            Selection selection,
            Coverage coverage,
            boolean timed,
            Plots plots,
            @Nullable Sealing sealing) {}

    private final Summary summary;
    private final Reading reading;
    private final Commands commands;
    private final List<String> notes;
    private final List<Finding> ignored;

    Report(Summary summary, Reading reading, List<String> source) {
        this(summary, reading, commands(reading, source, List.of()), List.of(), List.of());
    }

    private Report(Summary summary, Reading reading, Commands commands, List<String> notes, List<Finding> ignored) {
        this.summary = summary.withFindings(summary.findings().stream()
                .map(finding -> finding.withCommands(commands.of(finding)))
                .toList());
        this.reading = reading;
        this.commands = commands;
        this.notes = notes;
        this.ignored = ignored;
    }

    public Summary summary() {
        return summary;
    }

    /** How much of the log is sealed, whatever was selected; null if no log was read. */
    public @Nullable Sealing sealing() {
        return reading.sealing;
    }

    /** Whether any finding is at least this grave. */
    public boolean has(Finding.Severity severity) {
        return summary.findings().stream()
                .anyMatch(finding -> finding.severity().compareTo(severity) >= 0);
    }

    /** What happened, in a few sentences, and the filter to which that is limited. */
    public String verdict() {
        return Stream.concat(judged().lines().stream().map(Verdict.Line::text), Stream.ofNullable(scope().filter()))
                .collect(Collectors.joining(" "));
    }

    /**
     * The same with what a further check has found.
     *
     * @param sentences what it has to say that is no finding; they join the verdict
     */
    public Report with(List<Finding> more, List<String> sentences) {
        return new Report(
                summary.withFindings(joined(summary.findings(), more)),
                reading,
                commands,
                joined(notes, sentences),
                ignored);
    }

    /** The same without some findings. The verdict says how many were left out. */
    public Report ignoring(Predicate<Finding> unwanted) {
        List<Finding> kept =
                summary.findings().stream().filter(unwanted.negate()).toList();
        List<Finding> dropped = summary.findings().stream().filter(unwanted).toList();
        return new Report(summary.withFindings(kept), reading, commands, notes, joined(ignored, dropped));
    }

    /**
     * The same with commands in its findings that read this source.
     *
     * @param source the arguments that name it, unquoted; none if it cannot be read again
     * @param copy the options that name the copy, if it was compared with one
     */
    public Report advising(List<String> source, List<String> copy) {
        return new Report(summary, reading, commands(reading, source, copy), notes, ignored);
    }

    Verdict judged() {
        return Verdict.of(this);
    }

    Scope scope() {
        return Scope.of(this);
    }

    /** Null if the source cannot be traced in. */
    @Nullable
    String traceCommand(String id) {
        return commands.trace(id);
    }

    Selection selection() {
        return reading.selection;
    }

    Coverage coverage() {
        return reading.coverage;
    }

    /** Only a proxy sees reads. */
    boolean showsReaders() {
        return reading.coverage.kind() == Coverage.Kind.LOG;
    }

    boolean comparedWithCopy() {
        return !commands.copy().isEmpty();
    }

    /** Whether no id has a time or shares a generator, so that their bytes tell nothing. */
    boolean allRandom() {
        return summary.namespaces().stream().allMatch(row -> row.order() == Summary.Order.UNORDERED)
                && summary.generators().stream().allMatch(row -> row.count() == 1);
    }

    boolean timed() {
        return reading.timed;
    }

    Plots plots() {
        return reading.plots;
    }

    List<String> notes() {
        return notes;
    }

    List<Finding> ignored() {
        return ignored;
    }

    private static Commands commands(Reading reading, List<String> source, List<String> copy) {
        List<String> namespaces = reading.selection.namespaces().stream()
                .flatMap(pattern -> Commands.option("--ns", pattern).stream())
                .toList();
        return new Commands(reading.coverage.kind(), source, copy, namespaces, reading.selection.narrowing());
    }

    private static <T> List<T> joined(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
