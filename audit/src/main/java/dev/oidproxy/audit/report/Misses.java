package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Miss;
import dev.oidproxy.audit.analysis.Observer;
import dev.oidproxy.audit.export.Rows;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.log.LogReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Lists the documents that pollers went past. The log is read twice: whether a reader is a poller, and whether it
 * came back for a document, shows only later.
 */
public final class Misses {
    private static final List<String> FURTHER_COLUMNS =
            List.of("missed", "count", "from", "to", "reader", "readerHost", "bound");

    private Misses() {}

    /**
     * Writes a row for each document and reader, and one row with a count and a range for ids that the server made.
     *
     * @return sentences on what the log, and so the list, may lack
     */
    public static List<String> write(
            List<Path> logs, Selection selection, Set<Outcome> outcomes, Rows.Format format, Writer out)
            throws IOException {
        return write(logs, selection, outcomes, format, out, fault -> {});
    }

    /** @param faults is told what {@code report} would find wrong with the log itself, before any row is written */
    public static List<String> write(
            List<Path> logs,
            Selection selection,
            Set<Outcome> outcomes,
            Rows.Format format,
            Writer out,
            Consumer<Finding.Kind> faults)
            throws IOException {
        try (LogReader log = LogReader.open(logs)) {
            Source source = LogSource.of(log, entry -> {}, fraction -> {});
            return write(source, selection, outcomes, new Rows(out, format, FURTHER_COLUMNS), faults);
        }
    }

    private static List<String> write(
            Source source, Selection selection, Set<Outcome> outcomes, Rows rows, Consumer<Finding.Kind> faults)
            throws IOException {
        Analysis hindsight = new Analysis(Observer.NONE);
        Review.feed(source, selection, hindsight);
        List<Finding> findings = hindsight.finish().findings();
        findings.stream()
                .map(Finding::kind)
                .filter(Finding.Kind::concernsTheLog)
                .forEach(faults);
        if (findings.stream().anyMatch(finding -> finding.kind() == Finding.Kind.MISSED_BY_READER)) {
            Analysis again = new Analysis(new Observer() {
                @Override
                public void missed(Miss provisional) {
                    Miss miss = hindsight.inHindsight(provisional);
                    if (miss != null && outcomes.contains(miss.run().outcome())) {
                        write(miss, rows);
                    }
                }
            });
            Review.feed(source, selection, again);
            again.finish();
        }
        rows.close();
        return Review.warnings(findings, hindsight);
    }

    private static void write(Miss miss, Rows rows) {
        Run run = miss.run();
        boolean range = run.first() == null;
        rows.write(
                miss.write().write(),
                range ? run.slice(0, 1) : run,
                miss.certain() ? "certain" : "possible",
                range ? run.count() : 1,
                range ? miss.low().toString() : null,
                range ? miss.high().toString() : null,
                miss.reader().app(),
                miss.reader().host(),
                miss.bound().toString());
    }
}
