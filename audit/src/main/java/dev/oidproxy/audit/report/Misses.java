package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Miss;
import dev.oidproxy.audit.analysis.Observer;
import dev.oidproxy.audit.export.Rows;
import dev.oidproxy.audit.internal.listing.Caveats;
import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.audit.internal.listing.Listing;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.log.LogReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.FilenameUtils;

/**
 * Lists the documents that pollers went past. The log is read twice: whether a reader is a poller, and whether it
 * came back for a document, shows only later.
 */
public final class Misses {
    public static final List<String> FURTHER_COLUMNS =
            List.of("missed", "count", "from", "to", "reader", "readerHost", "bound");

    private final Selection selection;
    private final List<String> readers;
    private final Set<Outcome> outcomes;
    private boolean readerSeen;

    /** @param readers patterns for an application's name, or for "name on host"; none at all selects every reader */
    public Misses(Selection selection, List<String> readers, Set<Outcome> outcomes) {
        this.selection = selection;
        this.readers = readers;
        this.outcomes = outcomes;
    }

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
        List<String> warnings = new ArrayList<>();
        new Misses(selection, List.of(), outcomes)
                .list(logs, Rows.listing(out, format, FURTHER_COLUMNS), new Caveats(note -> {}, warnings::add, faults));
        return warnings;
    }

    /** Like the types of its parameters, this may change in any release. */
    public void list(List<Path> logs, Listing listing, Caveats caveats) throws IOException {
        try (LogReader log = LogReader.open(logs)) {
            list(LogSource.of(log, entry -> {}, fraction -> {}), listing, caveats);
        }
    }

    private void list(Source source, Listing listing, Caveats caveats) throws IOException {
        // A reader may pass a selected document at another time, led by the documents of another application.
        Selection namespaces = new Selection(selection.namespaces(), List.of(), null, null);
        Analysis hindsight = new Analysis(new Observer() {
            @Override
            public void happened(Entry entry) {
                readerSeen |= entry.event() instanceof Event.Poll poll && isSelected(poll.client());
            }
        });
        Review.feed(source, namespaces, hindsight);
        List<Finding> findings = hindsight.finish().findings();
        findings.stream()
                .map(Finding::kind)
                .filter(Finding.Kind::concernsTheLog)
                .forEach(caveats::fault);
        if (findings.stream().anyMatch(finding -> finding.kind() == Finding.Kind.MISSED_BY_READER)) {
            Analysis again = new Analysis(new Observer() {
                @Override
                public void missed(Miss provisional) {
                    Miss miss = hindsight.inHindsight(provisional);
                    if (miss != null && isSelected(miss)) {
                        add(miss, listing);
                    }
                }
            });
            Review.feed(source, namespaces, again);
            again.finish();
        }
        Review.warnings(findings, hindsight).forEach(caveats::warn);
        if (!readerSeen && !readers.isEmpty()) {
            caveats.warn("no reader named " + String.join(" or ", readers) + " went by _id in what was selected");
        }
        listing.finish();
    }

    private boolean isSelected(Miss miss) {
        Event.Write write = miss.write().write();
        return outcomes.contains(miss.run().outcome())
                && selection.covers(write.time())
                && selection.hasApp(write.client())
                && isSelected(miss.reader());
    }

    private boolean isSelected(Client reader) {
        return readers.isEmpty()
                || readers.stream()
                        .anyMatch(glob -> FilenameUtils.wildcardMatch(Words.reader(reader), glob)
                                || FilenameUtils.wildcardMatch(Objects.requireNonNullElse(reader.app(), ""), glob));
    }

    private static void add(Miss miss, Listing listing) {
        listing.addRanged(
                Inserted.of(miss.write().write(), miss.run(), new Inserted.Range(miss.low(), miss.high())),
                miss.certain(),
                miss.reader().app(),
                miss.reader().host(),
                miss.bound().toString());
    }
}
