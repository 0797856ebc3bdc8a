package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Observer;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.advice.Commands;
import dev.oidproxy.audit.internal.focus.Focus;
import dev.oidproxy.audit.internal.focus.Window;
import dev.oidproxy.audit.internal.live.LivePage;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.log.Sealing;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads logs, a list of ids or any other source into a {@link Report}. */
public final class Review {
    /** Gives its ids in order. */
    public interface IdSource {
        void read(Consumer<Oid> ids) throws IOException;
    }

    private static final EventSink NOBODY = new EventSink() {};

    private Review() {}

    public static Report ofLogs(List<Path> logs) throws IOException {
        return ofLogs(logs, Selection.ALL, fraction -> {});
    }

    /** @param logs audit directories or files, of any number of proxies */
    public static Report ofLogs(List<Path> logs, Selection selection, DoubleConsumer progress) throws IOException {
        return ofLogs(logs, selection, progress, List.of());
    }

    /** @param keys Ed25519 keys; if there are any, all that none of them has signed counts as altered */
    public static Report ofLogs(List<Path> logs, Selection selection, DoubleConsumer progress, List<PublicKey> keys)
            throws IOException {
        return ofLogs(logs, selection, progress, keys, NOBODY);
    }

    /**
     * Like {@link EventSink}, this may change in any release.
     *
     * @param alongside gets every settled event too, selected or not
     */
    public static Report ofLogs(
            List<Path> logs, Selection selection, DoubleConsumer progress, List<PublicKey> keys, EventSink alongside)
            throws IOException {
        return ofLogs(logs, selection, progress, keys, alongside, true);
    }

    /** Quicker than {@link #ofLogs}, for a report that is not going to be an HTML page: that would have no charts. */
    public static Report ofLogsWithoutCharts(
            List<Path> logs, Selection selection, DoubleConsumer progress, List<PublicKey> keys) throws IOException {
        return ofLogs(logs, selection, progress, keys, NOBODY, false);
    }

    private static Report ofLogs(
            List<Path> logs,
            Selection selection,
            DoubleConsumer progress,
            List<PublicKey> keys,
            EventSink alongside,
            boolean charts)
            throws IOException {
        AtomicReference<Sealing> sealing = new AtomicReference<>();
        Focus focus = alongside.equals(NOBODY) ? Window.of(selection.from(), selection.to()) : null;
        Source source = LogSource.of(logs, focus, entry -> {}, progress, keys, sealing::set);
        return of(source, selection, alongside, sealing::get, Commands.words(logs), charts);
    }

    /**
     * For a running proxy. Like its result's type, this may change in any release.
     *
     * @param log the audit directory, for the commands that the page suggests
     */
    public static LivePage live(Event.Start start, Path log, InstantSource clock) {
        return new LiveReport(start, log, clock);
    }

    /** A list has no arrival times, so the selection's times are compared with the ids' own. */
    public static Report ofIds(IdSource source, Selection selection) throws IOException {
        return of(
                pipeline -> {
                    source.read(id -> pipeline.ids(Arrival.listed(Arrival.NO_NAMESPACE, id)));
                    pipeline.covered(new Coverage(Coverage.Kind.FILE, "", null, null, List.of()));
                },
                selection);
    }

    /** Like {@link Source}, this may change in any release. */
    public static Report of(Source source, Selection selection) throws IOException {
        return of(source, selection, NOBODY);
    }

    /** @param alongside gets every settled event too, selected or not */
    public static Report of(Source source, Selection selection, EventSink alongside) throws IOException {
        return of(source, selection, alongside, () -> null, List.of(), true);
    }

    private static Report of(
            Source source,
            Selection selection,
            EventSink alongside,
            Supplier<@Nullable Sealing> sealing,
            List<String> words,
            boolean charts)
            throws IOException {
        Plots plots = new Plots();
        Analysis analysis = new Analysis(charts ? plots : Observer.NONE);
        Selected selected = feed(source, new Selected(selection, analysis, alongside), analysis);
        Summary summary = analysis.finish();
        plots.finish(analysis);
        return new Report(
                summary,
                new Report.Reading(selection, selected.coverage(), selected.timed, plots, sealing.get()),
                words);
    }

    /** For the commands that show no findings: sentences on what the log lacks, the filter, and the limits that were reached. */
    static List<String> warnings(List<Finding> findings, Analysis analysis) {
        Stream<String> faults = findings.stream()
                .filter(finding -> finding.kind().concernsTheLog() || finding.kind() == Finding.Kind.UNMATCHED_FILTER)
                .map(Finding::evidence);
        return Stream.concat(faults, analysis.readerLimits().stream()).toList();
    }

    /** Returns whether all of the source's ids had arrival times. */
    static boolean feed(Source source, Selection selection, Analysis analysis) throws IOException {
        return feed(source, new Selected(selection, analysis, NOBODY), analysis).timed;
    }

    static Selected feed(Source source, Selected selected, Analysis analysis) throws IOException {
        Pipeline.read(source, selected).ifPresent(analysis::limitReached);
        selected.unmatched().forEach(analysis::found);
        return selected;
    }
}
