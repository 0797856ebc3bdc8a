package dev.oidproxy.audit.report;

import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.log.Sealing;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;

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
        return ofLogs(logs, selection, progress, List.of());
    }

    /** @param keys Ed25519 keys; if there are any, all that none of them has signed counts as altered */
    public static Report ofLogs(List<Path> logs, Selection selection, DoubleConsumer progress, List<PublicKey> keys)
            throws IOException {
        AtomicReference<Sealing> sealing = new AtomicReference<>();
        Report report = of(LogSource.of(logs, entry -> {}, progress, keys, sealing::set), selection);
        return new Report(report.summary(), report.plots(), report.timed(), sealing.get());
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
        return new Report(analysis.finish(), plots, timed, null);
    }

    /** For the commands that show no findings: sentences on what the log lacks, and on the limits that were reached. */
    static List<String> warnings(List<Finding> findings, Analysis analysis) {
        Stream<String> faults = findings.stream()
                .filter(finding -> finding.kind().concernsTheLog())
                .map(Finding::evidence);
        return Stream.concat(faults, analysis.readerLimits().stream()).toList();
    }

    /** Returns whether all of the source's ids had arrival times. */
    static boolean feed(Source source, Selection selection, Analysis analysis) throws IOException {
        Selected selected = new Selected(selection, analysis);
        Pipeline.read(source, selected).ifPresent(analysis::limitReached);
        return selected.timed;
    }
}
