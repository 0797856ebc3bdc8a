package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds each write until the moment it became visible, to see whether a higher id got ahead of it. Only then can a
 * reader that pages by {@code _id} pass it unseen.
 */
final class PendingInsertions {
    /** Nothing tells when a write without an answer took effect. It is given this long. */
    private static final long UNCONFIRMED_GRACE = Micros.SECOND;

    /** Nor how long a write took during which the clock was set back. */
    private static final long ACROSS_STEP = 10 * Micros.SECOND;

    private static final long FAR_AHEAD_SECONDS = 86_400;
    private static final int LATEST = 1024;

    /** The namespace's state when the whole write had arrived, and whether the run was behind already. */
    private record Held(
            Insertion ids,
            boolean late,
            @Nullable Oid highest,
            boolean lateAmongDated,
            @Nullable Oid highestDated,
            long serverMadeWrites) {}

    /** Hears of each run when it has become visible. */
    interface Listener {
        /** @param needsLag whether it was overtaken by an id that is not dated far ahead */
        void visible(Insertion ids, boolean overtaken, boolean needsLag);
    }

    /** The last of all namespaces, visible or not and the newest first, in which a reader's bound is looked up. */
    private final Deque<Insertion> latest = new ArrayDeque<>();

    private final Queue<Held> held =
            new PriorityQueue<>((one, other) -> Long.compare(one.ids.visible(), other.ids.visible()));
    private final int capacity;
    private final Servers servers;
    private final Listener listener;

    PendingInsertions(int capacity, Servers servers, Listener listener) {
        this.capacity = capacity;
        this.servers = servers;
        this.listener = listener;
    }

    void add(WrittenIds ns, Settled settled, long shift) {
        Event.Write write = settled.write();
        Oid top = ns.highest;
        Oid topDated = ns.highestDated;
        long horizon = write.time() / Micros.SECOND + FAR_AHEAD_SECONDS;
        for (Run run : write.runs()) {
            if (run.first() != null && run.outcome().mayBeStored()) {
                Oid last = run.first().plus(run.count() - 1);
                ns.highest = higher(ns.highest, last);
                ns.highestDated = last.seconds() > horizon ? ns.highestDated : higher(ns.highestDated, last);
            }
        }
        long serverMadeBefore = ns.serverMadeWrites;
        boolean overlaps = ns.serverMadeUntil > write.time() + shift || servers.severalMakeIds();
        for (Run run : write.runs()) {
            boolean objectIds = run.type() == IdType.OBJECT_ID || run.type() == IdType.MISSING;
            if (!run.outcome().mayBeStored() || run.origin() == Origin.NONE || !objectIds) {
                continue;
            }
            Insertion ids = insertion(ns, settled, run, shift);
            boolean late = run.first() == null ? overlaps : isBelow(ids.low(), top);
            boolean lateAmongDated = run.first() == null ? overlaps : isBelow(ids.low(), topDated);
            if (run.first() != null) {
                top = higher(top, ids.high());
                topDated = ids.high().seconds() > horizon ? topDated : higher(topDated, ids.high());
            } else if (ns.serverMadeWrites == serverMadeBefore) {
                ns.serverMadeWrites++;
                ns.serverMadeSecond = Math.max(ns.serverMadeSecond, ids.high().seconds());
                ns.serverMadeUntil = Math.max(ns.serverMadeUntil, ids.visible());
            }
            ns.hasDocuments = true;
            ns.hasWeakWrites |=
                    write.writeConcern() != null && !write.writeConcern().equals("majority");
            latest.addFirst(ids);
            if (latest.size() > LATEST) {
                latest.removeLast();
            }
            held.add(new Held(ids, late, ns.highest, lateAmongDated, ns.highestDated, ns.serverMadeWrites));
            if (held.size() > capacity) {
                release(held.remove());
            }
        }
    }

    /** Releases all that was visible by then. */
    void advance(long time) {
        while (!held.isEmpty() && held.element().ids.visible() <= time) {
            release(held.remove());
        }
    }

    @Nullable
    Insertion newest(Predicate<Insertion> wanted) {
        return latest.stream().filter(wanted).findFirst().orElse(null);
    }

    @Nullable
    Insertion find(WrittenIds ns, Oid id) {
        return newest(ids -> ids.ns() == ns && ids.has(id));
    }

    private static boolean isBelow(Oid id, @Nullable Oid other) {
        return other != null && id.isBelow(other);
    }

    private static Oid higher(@Nullable Oid one, Oid other) {
        return one == null || one.isBelow(other) ? other : one;
    }

    private Insertion insertion(WrittenIds ns, Settled settled, Run run, long shift) {
        Timing timing = settled.write().timing();
        long grace = run.outcome() == Outcome.UNCONFIRMED ? UNCONFIRMED_GRACE : 0;
        boolean steppedBack = Math.min(settled.committed(), timing.replied()) < timing.arrived();
        long time = shift + (steppedBack ? timing.arrived() + ACROSS_STEP : settled.visible() + grace);
        Oid first = run.first();
        Oid low = first != null ? first : servers.lowestAt(Math.min(timing.arrived(), timing.replied()));
        Oid high = first != null
                ? first.plus(run.count() - 1)
                : servers.highestAt(Math.max(timing.arrived(), timing.replied()) + grace);
        return new Insertion(ns, settled, run, low, high, time, shift);
    }

    private void release(Held one) {
        WrittenIds ns = one.ids.ns();
        listener.visible(
                one.ids,
                one.late || wasPassed(one, one.highest, ns.highest),
                one.lateAmongDated || wasPassed(one, one.highestDated, ns.highestDated));
    }

    private static boolean wasPassed(Held one, @Nullable Oid highestThen, @Nullable Oid highestNow) {
        WrittenIds ns = one.ids.ns();
        Oid low = one.ids.low();
        return one.ids.run().first() == null
                ? ns.serverMadeWrites != one.serverMadeWrites || isBelow(low, highestNow)
                : !Objects.equals(highestNow, highestThen) || ns.serverMadeSecond >= low.seconds();
    }
}
