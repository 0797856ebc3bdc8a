package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The story of one id.
 *
 * @param origin who made it; null if the log gives no way to tell
 * @param evidence how that is known
 * @param uses each write that carried it, with its retries folded in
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
        Tracer tracer = new Tracer(id);
        Analysis analysis = new Analysis(tracer);
        Review.feed(logs, Selection.ALL, analysis, tracer::attempted, progress);
        return tracer.conclude(analysis);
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
            page.item(
                    "perhaps in",
                    "%s into %s from %s, %s, %s"
                            .formatted(
                                    use.command(),
                                    use.ns(),
                                    Page.sender(use.app(), use.client()),
                                    Page.exact(use.arrived()),
                                    Text.label(use.outcome())));
        }
        for (Passed poll : missedBy) {
            page.item(
                    "missed",
                    "%s, by %s: its poll of %s at %s asked for ids above %s."
                            .formatted(
                                    poll.certain() ? "Certainly" : "Possibly",
                                    Page.sender(poll.app(), poll.client()),
                                    poll.ns(),
                                    Page.exact(poll.polled()),
                                    poll.bound()));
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
        page.item(
                "arrived",
                "%s at proxy %s, %s %s the time in the id"
                        .formatted(
                                Page.exact(use.arrived()), use.proxy(), Words.span(age), age < 0 ? "before" : "after"));
        String error = use.duplicateId() ? " (duplicate _id)" : use.code() == 0 ? "" : " (error " + use.code() + ")";
        page.item("outcome", Text.label(use.outcome()) + error + ", " + Page.exact(use.visible()));
        Overtakers ahead = use.overtakenBy();
        page.item(
                "order",
                ahead == null
                        ? "Nothing overtook it."
                        : "It was overtaken by %s. The first was %s from %s, which arrived at %s."
                                .formatted(
                                        Words.count(ahead.count(), "higher id"),
                                        ahead.first(),
                                        Page.sender(ahead.app(), ahead.client()),
                                        Page.exact(ahead.arrived())));
    }
}
