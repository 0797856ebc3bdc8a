package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Walks a history and a copy side by side, in the order of ids. Where the source's deployment is at hand, what it
 * holds now decides what the copy should have, and the history gives the causes.
 */
final class Comparison {
    final List<Shortfall> shortfalls = new ArrayList<>();

    /** A sentence for each thing that was left out. */
    final List<String> leftOut = new ArrayList<>();

    private final History history;
    private final Causes causes;
    private final @Nullable Database source;
    private final boolean whole;
    private final Copy copy;
    private final BiConsumer<Judged, Cause> missing;
    private @Nullable Judged next;

    /** @param whole whether all that the source holds counts, be it in the history or not */
    Comparison(
            History history,
            Causes causes,
            @Nullable Database source,
            boolean whole,
            Copy copy,
            BiConsumer<Judged, Cause> missing) {
        this.history = history;
        this.causes = causes;
        this.source = source;
        this.whole = whole;
        this.copy = copy;
        this.missing = missing;
    }

    void run() throws IOException {
        Set<String> namespaces = new TreeSet<>(source != null && whole ? source.namespaces() : history.namespaces());
        if (namespaces.isEmpty()) {
            throw new Refusal("the source has no document in what was selected, so there is nothing to compare with the"
                    + " copy; check --ns, --app, --from and --to");
        }
        SortedMap<String, String> pairs = copy.pair(namespaces, source);
        next = history.next();
        for (Map.Entry<String, String> pair : pairs.entrySet()) {
            new Pair(pair.getKey(), pair.getValue()).compare();
            noteUncompared(pair.getKey());
        }
        namespaces.removeAll(pairs.keySet());
        if (!namespaces.isEmpty()) {
            leftOut.add("The copy has no collection named " + Refusal.names(namespaces)
                    + ", so nothing there was compared.");
        }
    }

    private void noteUncompared(String ns) throws IOException {
        History.Counts counts = history.counts(ns);
        String of = ns.equals(Arrival.NO_NAMESPACE) ? "" : " of " + ns;
        long others = source != null && whole ? source.otherIds(ns) : counts.withoutObjectId;
        if (others > 0) {
            leftOut.add("Not compared with the copy: " + Words.count(others, "document") + of
                    + " whose _id is no ObjectId.");
        }
        if (source == null && counts.madeByServer > 0) {
            leftOut.add(
                    "Not compared with the copy: " + Words.count(counts.madeByServer, "document") + of + " whose ids"
                            + " the server made, which the log does not know. Give the connection string in place of the log, or to export --documents.");
        }
    }

    /** One collection and its copy. */
    private final class Pair {
        private final String ns;
        private final String copyNs;
        private final Shortfall shortfall;

        /** Read before any other id, so that a copy which is still being filled has passed all that is below it. */
        private final @Nullable Oid copyLast;

        /** Of the ranges of server-made ids that have begun, those that reach furthest. */
        private @Nullable Judged lateRange;

        private @Nullable Judged timelyRange;

        Pair(String ns, String copyNs) throws IOException {
            this.ns = ns;
            this.copyNs = copyNs;
            this.shortfall = new Shortfall(ns);
            this.copyLast = copy.ids.last(copyNs);
        }

        void compare() throws IOException {
            shortfalls.add(shortfall);
            while (next != null && next.ns().compareTo(ns) < 0) {
                next = history.next();
            }
            if (source != null) {
                compareWith(source, source.collection(ns));
                return;
            }
            for (Judged known = peek(); known != null; known = peek()) {
                if (!history.wereDropped(known.documents())) {
                    check(known.low(), known);
                }
                next = history.next();
            }
        }

        private void compareWith(Database database, String name) throws IOException {
            Oid end = database.last(name);
            Oid id = database.ceiling(name, Oid.firstOf(0));
            while (id != null && end != null && !end.isBelow(id)) {
                Judged known = historyOf(id);
                Judged ahead = peek();
                if (known != null || whole) {
                    check(id, known);
                    id = id.equals(end) ? null : database.ceiling(name, successor(id));
                } else {
                    id = ahead == null ? null : database.ceiling(name, ahead.low());
                }
            }
        }

        private @Nullable Judged peek() {
            return next != null && next.ns().equals(ns) ? next : null;
        }

        /** Calls must ascend. */
        private @Nullable Judged historyOf(Oid id) {
            Judged exact = null;
            for (Judged known = peek(); known != null && !id.isBelow(known.low()); known = peek()) {
                if (known.documents().hasKnownIds()) {
                    exact = known.low().equals(id) ? known : exact;
                } else if (known.late() == Judged.Late.NO) {
                    timelyRange = further(timelyRange, known);
                } else {
                    lateRange = further(lateRange, known);
                }
                next = history.next();
            }
            if (exact != null) {
                return exact;
            }
            Judged range = lateRange != null && !lateRange.high().isBelow(id) ? lateRange : timelyRange;
            return range != null && !range.high().isBelow(id) ? range.within(id) : null;
        }

        private void check(Oid id, @Nullable Judged known) throws IOException {
            if (copy.ids.has(copyNs, id)) {
                shortfall.has();
                return;
            }
            Judged judged = known != null ? known : Judged.unasked(Inserted.stored(ns, id));
            Cause cause = copyLast == null || copyLast.isBelow(id)
                    ? Cause.NEWER
                    : known == null ? Cause.NO_HISTORY : causes.of(known);
            shortfall.lacks(judged, cause);
            missing.accept(judged, cause);
        }
    }

    private static Judged further(@Nullable Judged one, Judged other) {
        return one == null || one.high().isBelow(other.high()) ? other : one;
    }

    private static Oid successor(Oid id) {
        return id.tail() == -1 ? Oid.firstOf(id.seconds() + 1) : new Oid(id.seconds(), id.tail() + 1);
    }
}
