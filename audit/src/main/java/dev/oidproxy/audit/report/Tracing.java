package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Miss;
import dev.oidproxy.audit.analysis.Observer;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.focus.Focus;
import dev.oidproxy.audit.internal.focus.Window;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** One reading of a source, with a {@link Tracer} for each id. */
final class Tracing implements Observer {
    /** With fewer, telling a poller from a person who turns pages may take every write that the reader passed. */
    private static final int POLLS_THAT_TELL = 50;

    /** @param needsWholeLog whether it could depend on writes that an {@link IdFocus} leaves out */
    record Result(List<Trace> traces, List<String> warnings, boolean needsWholeLog) {}

    private record Reader(String ns, @Nullable String app, String host) {
        Reader(String ns, Client client) {
            this(ns, client.app(), client.host());
        }
    }

    private final List<Tracer> tracers;
    private final Selection selection;
    private final RecentMap<Reader, AtomicLong> polls = new RecentMap<>(Limits.REPORT.readers());

    Tracing(List<Oid> ids, Selection selection) {
        this.tracers = ids.stream().map(Tracer::new).toList();
        this.selection = selection;
    }

    /** Reads what bears on the ids, and the whole log only if that leaves a doubt. */
    static Result ofLogs(List<Oid> ids, List<Path> logs, Selection selection, DoubleConsumer progress)
            throws IOException {
        boolean all = selection.equals(Selection.ALL);
        Focus focus = all ? new IdFocus(ids) : Window.of(selection.from(), selection.to());
        try (LogReader log = LogReader.focused(logs, focus)) {
            Result result = new Tracing(ids, selection).read(log, progress);
            return all && result.needsWholeLog() && log.dropFocus()
                    ? new Tracing(ids, selection).read(log, progress)
                    : result;
        }
    }

    Result read(LogReader log, DoubleConsumer progress) throws IOException {
        return read(LogSource.of(log, this::attempted, progress));
    }

    Result read(Source source) throws IOException {
        Analysis analysis = new Analysis(this);
        Selected selected = Review.feed(source, new Selected(selection, analysis, new StoredIds()), analysis);
        Summary summary = analysis.finish();
        Trace.Searched searched = Trace.Searched.of(selected.coverage(), selection);
        List<Trace> traces = tracers.stream()
                .map(tracer -> tracer.conclude(analysis, summary, searched))
                .toList();
        boolean doubt = summary.findings().stream().anyMatch(Tracer::mayBeOfAnyGenerator)
                || tracers.stream()
                        .anyMatch(tracer -> tracer.needsWholeLog(summary, miss -> isOfPoller(miss, analysis)));
        return new Result(traces, Review.warnings(summary.findings(), analysis), doubt);
    }

    @Override
    public void happened(Entry entry) {
        if (entry.event() instanceof Event.Poll poll) {
            polls.getOrAdd(new Reader(poll.ns(), poll.client()), AtomicLong::new, forgotten -> {})
                    .incrementAndGet();
        }
        tracers.forEach(tracer -> tracer.happened(entry));
    }

    @Override
    public void written(Settled write) {
        tracers.forEach(tracer -> tracer.written(write));
    }

    @Override
    public void missed(Miss miss) {
        tracers.forEach(tracer -> tracer.missed(miss));
    }

    private void attempted(Entry entry) {
        if (entry.event() instanceof Event.Write write && isSelected(write.ns(), write.time(), write.client())) {
            tracers.forEach(tracer -> tracer.attempted(write));
        }
    }

    private boolean isSelected(String ns, long time, @Nullable Client client) {
        return selection.covers(time) && selection.hasNamespace(ns) && selection.hasApp(client);
    }

    private boolean isOfPoller(Miss miss, Analysis analysis) {
        AtomicLong count = polls.get(new Reader(miss.readNs(), miss.reader()));
        return count != null && count.get() >= POLLS_THAT_TELL && analysis.inHindsight(miss) != null;
    }

    /** Those of a database, which come with no write. */
    private final class StoredIds implements EventSink {
        @Override
        public void ids(Arrival ids) {
            if (isSelected(ids.ns(), ids.time(), ids.client())) {
                tracers.forEach(tracer -> tracer.stored(ids));
            }
        }
    }
}
