package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.audit.internal.listing.Insertions;
import dev.oidproxy.audit.internal.listing.Visibility;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.recover.Judged.Late;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells of each run of documents whether a higher id was visible before it, for only then can a reader that pages by
 * {@code _id} pass it unseen. No source knows the order of visibility exactly, so each run is held until no other can
 * have got ahead of it, and a doubt counts as possible.
 */
final class Overtaking implements Insertions.Listener {
    /** A write takes its place in the oplog before it commits, and others may commit meanwhile. */
    static final long OPLOG_DOUBT = 250_000;

    /** Shards order their writes apart, and one read reaches each at a different moment. */
    static final long SHARDED_DOUBT = Micros.SECOND;

    /** For so long after it overtook itself, a generator is taken to write on several threads. */
    private static final long THREADED = 60 * Micros.SECOND;

    private static final int MOST_STEPS = 200_000;

    /** What happens to each run, in this order. */
    private enum Stage {
        MAY_BE_VISIBLE,
        IS_VISIBLE,
        IS_JUDGED
    }

    private record Step(long time, long number, Stage stage, Held held) {}

    /** @param writer the same for runs that cannot overtake each other: one request's, or else one generator's */
    private record Top(Oid id, long writer) {}

    /** What a reader of one collection may have seen, and what it must have been shown. */
    private static final class Order {
        final boolean sharded;

        @Nullable
        Oid visible;

        @Nullable
        Top highest;

        @Nullable
        Top highestOfAnotherWriter;

        @Nullable
        Oid highestUnknown;

        long unknownBegun;
        long unknownOpen;
        long threadedUntil = Long.MIN_VALUE;

        Order(boolean sharded) {
            this.sharded = sharded;
        }

        void mayShow(Top next) {
            if (highest == null || highest.id.isBelow(next.id)) {
                highestOfAnotherWriter =
                        highest == null || highest.writer == next.writer ? highestOfAnotherWriter : highest;
                highest = next;
            } else if (next.writer != highest.writer
                    && (highestOfAnotherWriter == null || highestOfAnotherWriter.id.isBelow(next.id))) {
                highestOfAnotherWriter = next;
            }
        }
    }

    private final Consumer<Judged> judged;
    private final Map<String, Order> orders = new HashMap<>();
    private final Queue<Step> steps =
            new PriorityQueue<>(Comparator.comparingLong(Step::time).thenComparingLong(Step::number));
    private final Predicate<String> spread;
    private boolean throughMongos;
    private long now = Long.MIN_VALUE;
    private long numbered;

    /** @param spread whether a collection is on several shards; null to assume so of all that were written through a mongos */
    Overtaking(@Nullable IOPredicate<String> spread, Consumer<Judged> judged) {
        this.spread = spread == null ? ns -> throughMongos : spread.asPredicate();
        this.judged = judged;
    }

    @Override
    public void inserted(Inserted documents, Visibility visibility) {
        Inserted.Range range = documents.range();
        if (range == null || !documents.run().outcome().mayBeStored()) {
            return;
        }
        Held held = new Held(documents, range, visibility);
        Long time = documents.time();
        if (time == null && held.order.sharded) {
            judged.accept(new Judged(documents, Late.UNKNOWN, null, false));
            return;
        }
        if (time == null) {
            // A list has its order and nothing else.
            held.mayBeVisible();
            held.isVisible();
            held.release();
            return;
        }
        // Time stands still while a clock that was set back catches up, which can only add doubt.
        now = Math.max(now, time);
        advance(now);
        long earliest = now + Math.max(0, visibility.earliest() - time);
        long latest = earliest + Math.max(0, visibility.latest() - visibility.earliest());
        long doubt = held.order.sharded ? SHARDED_DOUBT : documents.client() == null ? OPLOG_DOUBT : 0;
        // An old server gives whole seconds, which sources pass on as the second's first or last microsecond.
        boolean coarse = documents.client() == null && Math.floorMod(time + 1, Micros.SECOND) <= 1;
        doubt += coarse ? Micros.SECOND : 0;
        steps.add(new Step(earliest, numbered++, Stage.MAY_BE_VISIBLE, held));
        steps.add(new Step(latest, numbered++, Stage.IS_VISIBLE, held));
        steps.add(new Step(latest + doubt, numbered++, Stage.IS_JUDGED, held));
    }

    @Override
    public void happened(Event event) {
        if (event instanceof Event.Server server) {
            throughMongos |= server.mongos();
        } else if (event instanceof Event.Drop drop) {
            orders.keySet().removeIf(drop::covers);
        }
    }

    void finish() {
        advance(Long.MAX_VALUE);
    }

    private void advance(long time) {
        while (!steps.isEmpty() && (steps.element().time <= time || steps.size() > MOST_STEPS)) {
            Step step = steps.remove();
            switch (step.stage) {
                case MAY_BE_VISIBLE -> step.held.mayBeVisible();
                case IS_VISIBLE -> step.held.isVisible();
                case IS_JUDGED -> step.held.judge(step.time > time);
            }
        }
    }

    /** One run on its way. Of ids that the server made only a range is known, so those are compared by time. */
    private final class Held {
        private final Inserted documents;
        private final Inserted.Range range;
        private final boolean transaction;
        private final long writer;
        private final Order order;
        private Late late = Late.NO;
        private @Nullable Oid overtaker;
        private long unknownBegun;

        Held(Inserted documents, Inserted.Range range, Visibility visibility) {
            this.documents = documents;
            this.range = range;
            this.transaction = visibility.transaction();
            this.writer = documents.client() == null ? range.low().generator() : visibility.request();
            this.order = orders.computeIfAbsent(documents.ns(), ns -> new Order(spread.test(ns)));
        }

        void mayBeVisible() {
            Oid visible = order.visible;
            if (visible != null && range.high().isBelow(visible)) {
                late = Late.CERTAIN;
                overtaker = visible;
                if (documents.client() == null && visible.generator() == writer) {
                    order.threadedUntil = now + THREADED;
                }
            }
            doubtFor(order.highest);
            if (documents.hasKnownIds()) {
                order.mayShow(new Top(range.high(), writer));
            } else {
                doubtIf(order.unknownOpen++ > 0);
                unknownBegun = ++order.unknownBegun;
                order.highestUnknown = higher(order.highestUnknown, range.high());
            }
        }

        void isVisible() {
            if (documents.hasKnownIds()) {
                order.visible = higher(order.visible, range.high());
            } else {
                order.unknownOpen--;
            }
        }

        /** @param early whether there was no room to hold it for as long as it may be overtaken */
        void judge(boolean early) {
            Top highest = order.highest;
            boolean ownWriterCounts = order.sharded || now < order.threadedUntil;
            doubtFor(
                    highest == null || highest.writer != writer || ownWriterCounts
                            ? highest
                            : order.highestOfAnotherWriter);
            if (documents.hasKnownIds()) {
                doubtIf(order.highestUnknown != null && range.low().isBelow(order.highestUnknown));
            } else {
                doubtIf(order.sharded || order.unknownBegun != unknownBegun);
            }
            doubtIf(early);
            release();
        }

        void release() {
            judged.accept(new Judged(documents, late, overtaker, transaction));
        }

        private void doubtFor(@Nullable Top other) {
            if (late == Late.NO && other != null && range.low().isBelow(other.id)) {
                late = Late.POSSIBLE;
                overtaker = other.id;
            }
        }

        private void doubtIf(boolean doubt) {
            late = doubt && late == Late.NO ? Late.POSSIBLE : late;
        }
    }

    private static Oid higher(@Nullable Oid one, Oid other) {
        return one == null || one.isBelow(other) ? other : one;
    }
}
