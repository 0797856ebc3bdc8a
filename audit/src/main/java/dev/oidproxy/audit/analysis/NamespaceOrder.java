package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the ids of one namespace arrived: inversions, late ids by cause, and the lag that a reader needed. */
final class NamespaceOrder {
    private static final int OPEN_CASES = 64;
    private static final long CASE_PERIOD = 2 * Micros.SECOND;

    /** Truncation alone can put two ids of one moment a second apart. */
    private static final long SAME_MOMENT = 1;

    /** Ids of one period that skew would explain. Skew takes seconds to prove, so they are judged as late as possible. */
    private record Case(Generator late, Generator ahead, long period, LateCause otherwise) {
        LateCause verdict() {
            long from = period * CASE_PERIOD;
            long to = from + CASE_PERIOD;
            return late.hadWrongClock(from, to) || ahead.hadWrongClock(from, to) ? LateCause.CLOCK_SKEW : otherwise;
        }
    }

    record Top(Oid id, Generator generator) {}

    final String name;
    final Tally<Origin> origins = new Tally<>(Origin.class);
    final UnorderedIds unordered = new UnorderedIds();
    final NeededLag lag = new NeededLag();
    long inversions;

    /** Documents that may be in the database. */
    long stored;

    /** Documents of applications that were not selected. */
    long leftOut;

    private final Tally<LateCause> causes = new Tally<>(LateCause.class);
    private final Map<Case, long[]> open = new LinkedHashMap<>();
    private @Nullable Oid previous;
    private @Nullable Top top;
    private long compared;
    private long sharedSeconds;
    private long lastShared = -1;
    private long unseen;
    private long copies;
    private boolean timed = true;

    NamespaceOrder(String name) {
        this.name = name;
    }

    /** Follows a noun. A list may name no namespace. */
    static String in(String ns) {
        return ns.equals(Arrival.NO_NAMESPACE) ? " in the list" : " in " + ns;
    }

    void count(Run run) {
        count(run.origin(), run.count(), run.outcome().mayBeStored());
        boolean objectIds = run.type() == IdType.OBJECT_ID || run.type() == IdType.MISSING;
        if (run.first() == null
                && objectIds
                && run.origin() != Origin.NONE
                && run.outcome().mayBeStored()) {
            unseen += run.count();
        }
    }

    void count(Origin origin, int documents, boolean mayBeStored) {
        origins.add(origin, documents);
        stored += mayBeStored ? documents : 0;
    }

    /**
     * Returns how many of the ids are late.
     *
     * @param repeated whether all of them were seen before, in any namespace
     */
    int add(Arrival ids, Generator generator, boolean repeated) {
        Oid first = ids.first();
        Oid last = ids.count() == 1 ? first : first.plus(ids.count() - 1);
        compared += ids.count();
        timed &= ids.timed();
        if (previous != null && first.isBelow(previous)) {
            inversions++;
        }
        if (!ids.timed() && first.seconds() > lastShared && sharesSecond(first, generator)) {
            sharedSeconds++;
            lastShared = first.seconds();
        }
        previous = last;
        int late = 0;
        if (top != null && first.isBelow(top.id())) {
            late = last.isBelow(top.id()) ? ids.count() : top.id().counter() - first.counter();
            // A namespace whose new highest ids were seen before takes its ids from another.
            if (repeated && copies * 4 < compared - causes.get(LateCause.SENT_AGAIN) - late) {
                causes.add(LateCause.SENT_AGAIN, late);
            } else {
                explain(ids, generator, top, late);
            }
            if (ids.isCommit()) {
                lag.add(ids, late);
            }
        }
        if (top == null || top.id().isBelow(last)) {
            top = new Top(last, generator);
            copies += repeated ? ids.count() : 0;
        }
        return late;
    }

    @Nullable
    Top top() {
        return top;
    }

    /** The collection was dropped, or replaced by one with this highest id. */
    void restart(@Nullable Top highest) {
        top = highest;
        previous = null;
    }

    Summary.NamespaceRow row(Pollers pollers) {
        boolean ordered = !unordered.prevail();
        Tally<LateCause> late = ordered ? causes() : new Tally<>(LateCause.class);
        Summary.Lag needed = ordered ? lag.lag() : null;
        Summary.Order order = order(late.total());
        return new Summary.NamespaceRow(
                name,
                origins.total(),
                origins.toMap(),
                ordered ? inversions : 0,
                late.total(),
                late.toMap(),
                needed,
                order,
                compared,
                ordered ? sharedSeconds : 0,
                unseen,
                unordered.count(),
                leftOut,
                ordered && timed && leftOut == 0 && (compared > 0 || needed != null),
                lag.beyond,
                pollers.names(name),
                pollers.missed(name));
    }

    Evidence evidence(long late) {
        Tally<LateCause> all = causes();
        return new Evidence(
                Words.number(late) + " of " + Words.count(compared, "id") + in(name) + " came after a higher one",
                Words.count(late, "id") + " came after a higher one: " + Words.tally(all.toMap(), LateCause::phrase)
                        + ".",
                Map.of("ns", name, "inversions", inversions, "causes", all.byLabel()));
    }

    private boolean sharesSecond(Oid id, Generator generator) {
        return top != null
                && top.id().seconds() == id.seconds()
                && !top.generator().name.equals(generator.name);
    }

    private Summary.Order order(long late) {
        if (unordered.prevail()) {
            return Summary.Order.UNORDERED;
        }
        if (late > 0) {
            return Summary.Order.MIXED;
        }
        return compared == 0 || unseen > 0 || leftOut > 0 || !timed ? Summary.Order.UNKNOWN : Summary.Order.KEPT;
    }

    private Tally<LateCause> causes() {
        Tally<LateCause> all = new Tally<>(LateCause.class);
        causes.toMap().forEach(all::add);
        open.forEach((pending, count) -> all.add(pending.verdict(), count[0]));
        return all;
    }

    private void explain(Arrival ids, Generator generator, Top ahead, int late) {
        long age = ahead.id().seconds() - ids.second();
        LateCause byAge = age <= SAME_MOMENT ? LateCause.OVERTAKEN : LateCause.OLD_IDS;
        if (age == 0 && ids.first().generator() != ahead.id().generator()) {
            causes.add(LateCause.SHARED_SECOND, late);
        } else if (age == 0) {
            boolean madeLater =
                    Arrival.distance(ahead.id().counter(), ids.first().counter()) > 0;
            causes.add(madeLater ? LateCause.WRAP : LateCause.OVERTAKEN, late);
        } else if (!ids.timed()) {
            causes.add(byAge, late);
        } else if (ahead.id().seconds() * Micros.SECOND > ids.time() + Micros.SECOND
                && ids.offset() > -2 * Micros.SECOND) {
            // These ids are on time, and the highest is from the future.
            causes.add(LateCause.CLOCK_SKEW, late);
        } else if (ids.transaction()) {
            suspect(ids, generator, ahead, LateCause.TRANSACTION, late);
        } else if (generator.front.newestSecond() - ids.second() > SAME_MOMENT
                && !generator.stepped
                && !generator.front.isFront(ids)) {
            causes.add(LateCause.OLD_IDS, late);
        } else {
            suspect(ids, generator, ahead, byAge, late);
        }
    }

    private void suspect(Arrival ids, Generator generator, Top ahead, LateCause otherwise, int late) {
        Case pending = new Case(generator, ahead.generator(), ids.time() / CASE_PERIOD, otherwise);
        open.computeIfAbsent(pending, unused -> new long[1])[0] += late;
        if (open.size() > OPEN_CASES) {
            var oldestFirst = open.entrySet().iterator();
            var oldest = oldestFirst.next();
            causes.add(oldest.getKey().verdict(), oldest.getValue()[0]);
            oldestFirst.remove();
        }
    }
}
