package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.listing.Caveats;
import dev.oidproxy.audit.internal.listing.Insertions;
import dev.oidproxy.audit.internal.listing.Listing;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Picks documents from a history: all, those at risk, or those that a copy lacks. */
public final class Recovery {
    public static final List<String> AT_RISK_COLUMNS = List.of("late", "count", "from", "to", "cause", "overtakenBy");
    public static final List<String> LACKING_COLUMNS = List.of("missed", "count", "from", "to", "cause", "overtakenBy");

    /** Reviews a history, once. */
    public interface Reading {
        /** @param alongside is to get all that {@code needed} selects, whatever the report is about */
        Report review(Selection needed, EventSink alongside) throws IOException;
    }

    /**
     * Where the documents are now.
     *
     * @param isHistory whether it is also what is read; otherwise it is asked only about the documents of the history
     */
    public record Home(DatabaseUri uri, boolean isHistory) {}

    private final Asked asked;
    private final @Nullable Home home;
    private final Caveats caveats;

    public Recovery(Asked asked, @Nullable Home home, Caveats caveats) {
        this.asked = asked;
        this.home = home;
        this.caveats = caveats;
    }

    /** In the order of arrival, and with no analysis. */
    public void listAll(Source source, Listing listing) throws IOException {
        AtomicBoolean any = new AtomicBoolean();
        Insertions.read(
                source,
                (documents, visibility) -> {
                    if (asked.has(documents)) {
                        any.setPlain(true);
                        listing.add(documents);
                    }
                },
                caveats);
        if (!any.get() && !asked.selection().equals(Selection.ALL)) {
            warnOfNothing();
        }
        listing.finish();
    }

    public void listAtRisk(Reading reading, Listing listing) throws IOException {
        try (Database database = open();
                History history = history(database, judged -> judged.late() != Judged.Late.NO)) {
            Causes causes = new Causes(read(reading, history).summary());
            long certain = 0;
            long possible = 0;
            for (Judged next = history.next(); next != null; next = history.next()) {
                boolean sure = next.late() == Judged.Late.CERTAIN
                        && next.documents().run().outcome() == Outcome.STORED;
                add(next, sure, causes.of(next), listing);
                certain += sure ? next.documents().run().count() : 0;
                possible += sure ? 0 : next.documents().run().count();
            }
            sumUp(history, certain, possible);
        }
        listing.finish();
    }

    /** Lists what the copy lacks, and returns the report with a finding for each collection that it lacks some of. */
    public Report compare(Reading reading, Copy copy, Listing listing, InstantSource clock) throws IOException {
        try (Database database = open();
                History history = history(
                        database,
                        judged -> database != null || judged.documents().hasKnownIds())) {
            Report report = read(reading, history);
            Comparison comparison = new Comparison(
                    history,
                    new Causes(report.summary()),
                    database,
                    home != null && home.isHistory() && asked.isWhole(),
                    copy,
                    (judged, cause) ->
                            add(judged, judged.documents().run().outcome() == Outcome.STORED, cause, listing));
            comparison.run();

            List<Finding> findings = new ArrayList<>();
            List<String> sentences = new ArrayList<>();
            for (Shortfall shortfall : comparison.shortfalls) {
                caveats.note(shortfall.sentence());
                shortfall
                        .finding(clock.instant())
                        .ifPresentOrElse(findings::add, () -> sentences.add(shortfall.sentence()));
            }
            comparison.leftOut.forEach(caveats::note);
            sentences.addAll(comparison.leftOut);
            listing.finish();
            return report.with(findings, sentences);
        }
    }

    private @Nullable Database open() {
        return home == null ? null : new Database(home.uri(), asked.selection());
    }

    private History history(@Nullable Database database, Predicate<Judged> kept) {
        return new History(asked, database == null ? null : database::isSpread, kept);
    }

    private Report read(Reading reading, History history) throws IOException {
        Report report = reading.review(asked.surroundings(), new Insertions(history, caveats));
        history.finish();
        caveats.finish();
        return report;
    }

    private static void add(Judged judged, boolean certain, Cause cause, Listing listing) {
        Oid overtaker = cause == Cause.NEWER ? null : judged.overtaker();
        listing.addRanged(
                judged.documents(), certain, Text.label(cause), overtaker == null ? null : overtaker.toString());
    }

    private void sumUp(History history, long certain, long possible) {
        History.Counts all = history.total();
        if (history.namespaces().isEmpty()) {
            warnOfNothing();
            return;
        }
        caveats.note("Of " + Words.count(all.known + all.madeByServer, "document") + ", " + Words.number(certain)
                + " became visible after a higher id, and " + Words.number(possible) + " more may have.");
        if (all.withoutObjectId > 0) {
            caveats.note("Not judged: " + Words.count(all.withoutObjectId, "document") + " whose _id is no ObjectId.");
        }
        if (all.untimed > 0) {
            caveats.warn("this source has no commit times, so its order stood in for them; one that is sorted by _id"
                    + " shows no risk. --copy does not depend on that");
        }
    }

    private void warnOfNothing() {
        caveats.warn("no document is in what was selected; check --ns, --app, --from and --to");
        caveats.fault(Finding.Kind.UNMATCHED_FILTER);
    }
}
