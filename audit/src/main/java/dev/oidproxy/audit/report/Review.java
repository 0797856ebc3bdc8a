package dev.oidproxy.audit.report;

import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** Reads logs, a list of ids or any other source into a {@link Report}. */
public final class Review {
    /** Gives its ids in order. */
    public interface IdSource {
        void read(Consumer<Oid> ids) throws IOException;
    }

    private Review() {}

    public static Report ofLogs(List<Path> logs) throws IOException {
        return ofLogs(logs, Selection.ALL, fraction -> {});
    }

    /** @param logs audit directories or files, of any number of proxies */
    public static Report ofLogs(List<Path> logs, Selection selection, DoubleConsumer progress) throws IOException {
        return of(LogSource.of(logs, entry -> {}, progress), selection);
    }

    /** A list has no arrival times, so the selection's times are compared with the ids' own. */
    public static Report ofIds(IdSource source, Selection selection) throws IOException {
        return of(pipeline -> source.read(id -> pipeline.ids(Arrival.listed(Arrival.NO_NAMESPACE, id))), selection);
    }

    /** Like {@link Source}, this may change in any release. */
    public static Report of(Source source, Selection selection) throws IOException {
        Plots plots = new Plots();
        Analysis analysis = new Analysis(plots);
        boolean timed = feed(source, selection, analysis);
        return new Report(analysis.finish(), plots, timed);
    }

    /** Returns whether all of the source's ids had arrival times. */
    static boolean feed(Source source, Selection selection, Analysis analysis) throws IOException {
        Selected selected = new Selected(selection, analysis);
        Pipeline.read(source, selected).ifPresent(analysis::limitReached);
        return selected.timed;
    }
}
