package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.Times;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The history of one id.
 *
 * @param origin who made it; null if the log gives no way to tell
 * @param evidence how that is known
 * @param uses each write that carried it, with its retries merged in
 * @param tries how often it was on the wire, retries included
 * @param candidates for an id that the server made, the writes of that time that left their ids to it
 * @param findings those about its generator
 * @param stored each time that a database's history or collections have it; a log gives {@code uses} instead
 * @param now null unless a database was asked
 */
public record Trace(
        Oid id,
        Instant time,
        String generator,
        int counter,
        @Nullable Origin origin,
        String evidence,
        List<Use> uses,
        long tries,
        List<Use> candidates,
        List<Passed> missedBy,
        List<Finding> findings,
        List<Stored> stored,
        Searched searched,
        @Nullable Now now) {
    /** Every write is compared with each of them. */
    public static final int MAX_IDS = 100;

    /** From the whole of a log. */
    public Trace(
            Oid id,
            Instant time,
            String generator,
            int counter,
            @Nullable Origin origin,
            String evidence,
            List<Use> uses,
            long tries,
            List<Use> candidates,
            List<Passed> missedBy,
            List<Finding> findings) {
        this(
                id,
                time,
                generator,
                counter,
                origin,
                evidence,
                uses,
                tries,
                candidates,
                missedBy,
                findings,
                List.of(),
                Searched.LOG,
                null);
    }

    /**
     * @param visible when it was acknowledged or committed
     * @param overtakenBy null if no higher id was in the namespace first
     */
    public record Use(
            String ns,
            String command,
            Origin origin,
            Outcome outcome,
            int code,
            boolean duplicateId,
            boolean transaction,
            @Nullable String app,
            @Nullable String driver,
            String client,
            String proxy,
            Instant arrived,
            Instant visible,
            @Nullable Overtakers overtakenBy) {}

    /** The higher ids that arrived or became visible earlier, and the first of them. */
    public record Overtakers(
            long count, Oid first, @Nullable String app, String client, Instant arrived) {}

    /** The poll that went past the id. */
    public record Passed(String ns, @Nullable String app, String client, Oid bound, Instant polled, boolean certain) {}

    /**
     * @param committed null if the source has no times
     * @param higherBefore how many higher ids the namespace had got by then
     */
    public record Stored(
            String ns,
            @Nullable Instant committed,
            boolean transaction,
            long higherBefore,
            @Nullable Oid firstHigher) {}

    /**
     * @param what a phrase such as "the log"
     * @param unseen a sentence for each thing that a database could not show
     */
    public record Searched(String what, List<String> unseen) {
        static final Searched LOG = new Searched("the log", List.of());

        static Searched of(Coverage source, Selection selection) {
            String part = selection.equals(Selection.ALL) ? "" : "the selected part of ";
            if (source.kind() == Coverage.Kind.LOG) {
                return new Searched(part + LOG.what, List.of());
            }
            String period = source.from() == null || source.to() == null
                    ? ""
                    : ", from " + Times.period(source.from(), source.to()) + " UTC";
            return new Searched(
                    part + source.kind().phrase() + " (" + source.name() + ")" + period, source.blindSpots());
        }
    }

    /** @param namespaces those that have the document now */
    public record Now(boolean present, List<String> namespaces, String statement) {}

    public static Trace of(Oid id, List<Path> logs, DoubleConsumer progress) throws IOException {
        return of(id, logs, progress, warning -> {});
    }

    /** The warnings are sentences on faults of the log, and on limits, that may have left an outcome or a miss unknown. */
    public static Trace of(Oid id, List<Path> logs, DoubleConsumer progress, Consumer<String> warnings)
            throws IOException {
        return ofEach(List.of(id), logs, Selection.ALL, progress, warnings).get(0);
    }

    /** Reads the log once for all the ids, and gives their histories in the same order. */
    public static List<Trace> ofEach(
            List<Oid> ids, List<Path> logs, Selection selection, DoubleConsumer progress, Consumer<String> warnings)
            throws IOException {
        return traces(Tracing.ofLogs(ids, logs, selection, progress), warnings);
    }

    /** Like {@link Source}, this may change in any release. */
    public static List<Trace> ofEach(List<Oid> ids, Source source, Selection selection, Consumer<String> warnings)
            throws IOException {
        return traces(new Tracing(ids, selection).read(source), warnings);
    }

    private static List<Trace> traces(Tracing.Result result, Consumer<String> warnings) {
        result.warnings().forEach(warnings);
        return result.traces();
    }

    /** Where it was written, or may have been. */
    public List<String> namespaces() {
        return Stream.of(
                        uses.stream().map(Use::ns),
                        candidates.stream().map(Use::ns),
                        stored.stream().map(Stored::ns))
                .flatMap(names -> names)
                .distinct()
                .toList();
    }

    /** Whether nothing tells where it came from, or a database that was asked lacks it. */
    public boolean missing() {
        return (origin == null && stored.isEmpty()) || (now != null && !now.present());
    }

    public Trace with(Now answer) {
        return new Trace(
                id,
                time,
                generator,
                counter,
                origin,
                evidence,
                uses,
                tries,
                candidates,
                missedBy,
                findings,
                stored,
                searched,
                answer);
    }

    public void writeJson(PrintWriter out) {
        JsonReport.print(this, out);
    }

    public void writeText(PrintWriter out) {
        TraceText.write(this, out);
    }
}
