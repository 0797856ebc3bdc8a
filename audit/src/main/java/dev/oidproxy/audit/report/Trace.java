package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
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
        List<Finding> findings) {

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

    public static Trace of(Oid id, List<Path> logs, DoubleConsumer progress) throws IOException {
        return of(id, logs, progress, warning -> {});
    }

    /** The warnings are sentences on faults of the log, and on limits, that may have left an outcome or a miss unknown. */
    public static Trace of(Oid id, List<Path> logs, DoubleConsumer progress, Consumer<String> warnings)
            throws IOException {
        Tracer tracer = new Tracer(id);
        Analysis analysis = new Analysis(tracer);
        Review.feed(LogSource.of(logs, tracer::attempted, progress), Selection.ALL, analysis);
        Summary summary = analysis.finish();
        Review.warnings(summary.findings(), analysis).forEach(warnings);
        return tracer.conclude(analysis, summary);
    }

    public void writeJson(PrintWriter out) {
        JsonReport.print(this, out);
    }

    public void writeText(PrintWriter out) {
        Page page = new Page(out);
        page.paragraph(0, id + (uses.isEmpty() ? " is not in the log." : ""));
        page.item("parts", "time " + Page.time(time) + " UTC, generator " + generator + ", counter " + counter);
        page.item("made by", evidence);
        if (tries > uses.size()) {
            page.item("retries", "It was sent " + Words.count(tries, "time") + " in all.");
        }
        for (Use use : uses) {
            page.blank();
            write(use, page);
        }
        for (Use use : candidates) {
            String write = use.command() + " into " + use.ns() + " from " + Page.sender(use.app(), use.client());
            page.item("perhaps in", write + ", " + Page.exact(use.arrived()) + ", " + Text.label(use.outcome()));
        }
        for (Passed poll : missedBy) {
            String who = (poll.certain() ? "Certainly" : "Possibly") + ", by " + Page.sender(poll.app(), poll.client());
            String read = "its poll of " + poll.ns() + " at " + Page.exact(poll.polled());
            page.item("missed", who + ": " + read + " asked for ids above " + poll.bound() + ".");
        }
        findings.forEach(finding ->
                page.item(Text.label(finding.severity()), Text.label(finding.kind()) + ": " + finding.evidence()));
        out.flush();
    }

    private void write(Use use, Page page) {
        page.paragraph(0, use.command() + " into " + use.ns() + (use.transaction() ? ", in a transaction" : ""));
        page.item(
                "from", Page.sender(use.app(), use.client()) + (use.driver() == null ? "" : ", with " + use.driver()));
        double age = (use.arrived().toEpochMilli() - time.toEpochMilli()) / 1000.0;
        String lateness = Words.span(age) + (age < 0 ? " before" : " after") + " the time in the id";
        page.item("arrived", Page.exact(use.arrived()) + " at proxy " + use.proxy() + ", " + lateness);
        String error = use.duplicateId() ? " (duplicate _id)" : use.code() == 0 ? "" : " (error " + use.code() + ")";
        page.item("outcome", Text.label(use.outcome()) + error + ", " + Page.exact(use.visible()));
        page.item("order", use.overtakenBy() == null ? "Nothing overtook it." : overtaken(use.overtakenBy()));
    }

    private static String overtaken(Overtakers ahead) {
        return "It was overtaken by " + Words.count(ahead.count(), "higher id") + ". The first was " + ahead.first()
                + " from " + Page.sender(ahead.app(), ahead.client()) + ", which arrived at "
                + Page.exact(ahead.arrived()) + ".";
    }
}
