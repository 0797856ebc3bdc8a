package dev.oidproxy.cli;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.gate.Rule;
import dev.oidproxy.audit.report.Report;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that turn a report into an exit status. */
@SuppressWarnings("NullAway.Init")
final class Gate {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(names = "--require-documents", description = "Exit with 1 if there was no document to review.")
    private boolean requireDocuments;

    private Predicate<Finding> failing = finding -> false;
    private Predicate<Finding> ignored = finding -> false;

    @Option(
            names = "--fail-on",
            paramLabel = "SEVERITY|KIND",
            split = ",",
            description = "Exit with 1 on a finding that is at least this grave (info, warning or error), or of this"
                    + " kind, such as missed_by_reader. Repeatable.")
    void failOn(List<String> words) {
        failing = anyOf("--fail-on", words, Rule::failOn);
    }

    @Option(
            names = "--ignore",
            paramLabel = "KIND[:SUBJECT]",
            description = "Leave out the findings of this kind, or those about one namespace, application, generator or"
                    + " reader; * and ? are wildcards. Repeatable.")
    void ignore(List<String> rules) {
        ignored = anyOf("--ignore", rules, Rule::ignore);
    }

    /** The report as it is to be printed. */
    Report narrow(Report report) {
        return report.ignoring(ignored);
    }

    boolean fails(Report report) {
        return (requireDocuments && report.summary().documents() == 0)
                || report.summary().findings().stream().anyMatch(failing.and(ignored.negate()));
    }

    private Predicate<Finding> anyOf(String option, List<String> texts, Function<String, Predicate<Finding>> parser) {
        return texts.stream()
                .map(text -> Converters.read(spec, option + ": ", () -> parser.apply(text)))
                .reduce(finding -> false, Predicate::or);
    }
}
