package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Summary;
import dev.oidproxy.audit.analysis.Summary.NamespaceRow;
import java.util.List;
import java.util.Locale;

/** What is known of a namespace's order, lag and readers, in the same words for every form of the report. */
final class OrderWords {
    private OrderWords() {}

    static String order(NamespaceRow row) {
        if (row.order() == Summary.Order.UNORDERED) {
            return "None: its ids carry no usable time.";
        }
        if (row.ns().equals(NamespaceRow.OTHERS)) {
            return "Unknown: it was not checked.";
        }
        if (row.compared() == 0) {
            return row.unseen() > 0
                    ? "Unknown: the server made its ids and did not tell them."
                    : "Unknown: no ObjectId was stored.";
        }
        boolean inDoubt = row.order() == Summary.Order.UNKNOWN;
        String text = row.late() == 0
                ? (inDoubt ? "Unknown, though none of " : "None of ") + Words.count(row.compared(), "id")
                        + " came after a higher one."
                : "Mixed: %s, %s (%s)."
                        .formatted(
                                Words.count(row.inversions(), "inversion"),
                                Words.count(row.late(), "late id"),
                                lateShare(row));
        text += inDoubt && row.unseen() + row.leftOut() == 0
                ? " They may have been sorted since they were written."
                : "";
        text += row.unseen() == 0
                ? ""
                : " Not compared with " + Words.count(row.unseen(), "id") + " that the server made.";
        text += row.leftOut() == 0
                ? ""
                : " Not compared with the " + Words.number(row.leftOut()) + " of other applications.";
        return text
                + (row.unordered() == 0
                        ? ""
                        : " Set aside: " + Words.count(row.unordered(), "id") + " with no usable time.");
    }

    /** Never rounded to none or all. */
    static String lateShare(NamespaceRow row) {
        double percent = 100.0 * row.late() / row.compared();
        return percent < 0.05 ? "under 0.1%" : String.format(Locale.ROOT, "%.1f%%", Math.min(percent, 99.9));
    }

    static String lag(Report report, NamespaceRow row) {
        if (row.order() == Summary.Order.UNORDERED) {
            return "No lag would protect a reader paging by _id.";
        }
        long unprotected = row.beyondLag() + row.unordered();
        String others = row.beyondLag() > 0
                ? " No lag would protect " + Words.count(row.beyondLag(), "id") + " dated more than a day before."
                : "";
        Summary.Lag lag = row.lag();
        if (lag != null) {
            return needed(lag, row.lagKnown(), unprotected > 0) + others;
        }
        if (!row.lagKnown()) {
            return (row.leftOut() > 0
                            ? "Unknown: it depends on the writes of other applications too."
                            : report.timed() ? "Unknown." : "Unknown: there are no arrival times.")
                    + others;
        }
        if (row.missed() != null && row.missed().certain() + row.missed().possible() > 0) {
            return "No overtaken write sets one, yet a reader went past documents." + others;
        }
        if (unprotected > 0) {
            return "No id with a recent time was overtaken." + others;
        }
        return row.late() > 0
                ? "Only ids dated ahead of their arrival were overtaken, so a reader had to stay below the present time."
                : "No write was overtaken, so a reader paging by _id needed no lag.";
    }

    static String readers(Report report, NamespaceRow row) {
        Summary.Missed missed = row.missed();
        if (missed == null) {
            return report.showsReaders()
                    ? "No reader that pages by _id was seen."
                    : "This source does not show readers.";
        }
        if (missed.readers().isEmpty()) {
            return some(row.pollers()) + " paged by _id, and no miss was seen"
                    + (row.leftOut() > 0 ? " among the selected documents." : ".");
        }
        int others = row.pollers().size() - missed.readers().size();
        return "%s paged by _id, and missed %s for certain and %s possibly%s.%s"
                .formatted(
                        some(missed.readers()),
                        Words.count(missed.certain(), "document"),
                        Words.number(missed.possible()),
                        missed.readers().size() > 1 ? ", counted once for each reader" : "",
                        others > 0 ? " No miss was seen of " + Words.count(others, "other poller") + "." : "");
    }

    private static String some(List<String> names) {
        return names.size() <= 2 ? String.join(" and ", names) : names.get(0) + " and " + (names.size() - 1) + " more";
    }

    static String span(Summary.Lag lag) {
        String span = Words.span(lag.seconds());
        return lag.seconds() < 120 ? span : Words.number((long) Math.ceil(lag.seconds())) + " s (" + span + ")";
    }

    private static String needed(Summary.Lag lag, boolean whole, boolean exceptions) {
        Object write = lag.id() == null ? "a write whose ids the server made" : lag.id();
        String sender = lag.client().equals(Summary.Lag.UNKNOWN_CLIENT)
                ? ""
                : (lag.id() == null ? ", from " : " from ") + Page.sender(lag.app(), lag.client());
        String end = lag.transaction() || sender.isEmpty() ? "committed" : "acknowledged";
        String aim = exceptions ? " to lose no id with a recent time" : " to lose nothing";
        return "A reader paging by _id had to stay %s%s behind%s. That is set by %s%s, %s at %s UTC."
                .formatted(
                        whole ? "" : "at least ",
                        span(lag),
                        whole ? aim : "",
                        write,
                        sender,
                        end,
                        Page.exact(lag.visible()));
    }
}
