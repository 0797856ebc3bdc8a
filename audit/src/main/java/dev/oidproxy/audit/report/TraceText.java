package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import java.io.PrintWriter;
import java.time.Instant;

/** A {@link Trace} for a terminal. */
final class TraceText {
    private final Trace trace;
    private final Page page;

    private TraceText(Trace trace, Page page) {
        this.trace = trace;
        this.page = page;
    }

    static void write(Trace trace, PrintWriter out) {
        TraceText text = new TraceText(trace, new Page(out));
        text.id();
        trace.uses().forEach(text::use);
        trace.stored().forEach(text::stored);
        text.consequences();
        out.flush();
    }

    private void id() {
        boolean found = !trace.uses().isEmpty() || !trace.stored().isEmpty();
        page.paragraph(
                0, trace.id() + (found ? "" : " is not in " + trace.searched().what() + "."));
        page.item(
                "parts",
                "time " + Page.time(trace.time()) + " UTC, generator " + trace.generator() + ", counter "
                        + trace.counter());
        page.item("made by", trace.evidence());
        if (trace.tries() > trace.uses().size()) {
            page.item("retries", "It was sent " + Words.count(trace.tries(), "time") + " in all.");
        }
        if (trace.now() != null) {
            page.item("now", trace.now().statement());
        }
        if (!trace.stored().isEmpty()) {
            page.item("found in", trace.searched().what());
        }
    }

    private void use(Trace.Use use) {
        page.blank();
        page.paragraph(0, use.command() + " into " + use.ns() + (use.transaction() ? ", in a transaction" : ""));
        page.item(
                "from", Page.sender(use.app(), use.client()) + (use.driver() == null ? "" : ", with " + use.driver()));
        page.item("arrived", Page.exact(use.arrived()) + " at proxy " + use.proxy() + ", " + lateness(use.arrived()));
        String error = use.duplicateId() ? " (duplicate _id)" : use.code() == 0 ? "" : " (error " + use.code() + ")";
        page.item("outcome", Text.label(use.outcome()) + error + ", " + Page.exact(use.visible()));
        page.item("order", use.overtakenBy() == null ? "Nothing overtook it." : overtaken(use.overtakenBy()));
    }

    private void stored(Trace.Stored stored) {
        page.blank();
        page.paragraph(0, "stored in " + stored.ns() + (stored.transaction() ? ", in a transaction" : ""));
        String higher = Words.count(stored.higherBefore(), "higher id");
        String first = " The first was " + stored.firstHigher() + ".";
        if (stored.committed() == null) {
            String before = stored.higherBefore() == 0
                    ? "No higher id stands before it in the collection."
                    : "It stands after " + higher + " in the collection." + first;
            page.item("order", before + " That may not be the order of the writes.");
        } else {
            page.item("visible", Page.exact(stored.committed()) + ", " + lateness(stored.committed()));
            page.item(
                    "order",
                    stored.higherBefore() == 0
                            ? "Nothing that was read overtook it."
                            : "It was overtaken by " + higher + "." + first);
        }
    }

    private void consequences() {
        for (Trace.Use use : trace.candidates()) {
            String write = use.command() + " into " + use.ns() + " from " + Page.sender(use.app(), use.client());
            page.item("perhaps in", write + ", " + Page.exact(use.arrived()) + ", " + Text.label(use.outcome()));
        }
        for (Trace.Passed poll : trace.missedBy()) {
            String who = (poll.certain() ? "Certainly" : "Possibly") + ", by " + Page.sender(poll.app(), poll.client());
            String read = "its poll of " + poll.ns() + " at " + Page.exact(poll.polled());
            page.item("missed", who + ": " + read + " asked for ids above " + poll.bound() + ".");
        }
        trace.findings()
                .forEach(finding -> page.item(
                        Text.label(finding.severity()), Text.label(finding.kind()) + ": " + finding.evidence()));
        trace.searched().unseen().forEach(sentence -> page.item("not seen", sentence));
    }

    private String lateness(Instant time) {
        double age = (time.toEpochMilli() - trace.time().toEpochMilli()) / 1000.0;
        return Words.span(age) + (age < 0 ? " before" : " after") + " the time in the id";
    }

    private static String overtaken(Trace.Overtakers ahead) {
        return "It was overtaken by " + Words.count(ahead.count(), "higher id") + ". The first was " + ahead.first()
                + " from " + Page.sender(ahead.app(), ahead.client()) + ", which arrived at "
                + Page.exact(ahead.arrived()) + ".";
    }
}
