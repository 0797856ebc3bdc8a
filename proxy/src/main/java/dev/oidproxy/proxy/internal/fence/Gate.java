package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Session;
import dev.oidproxy.proxy.internal.fence.Standing.Given;
import dev.oidproxy.proxy.internal.fence.Standing.Held;
import dev.oidproxy.proxy.internal.fence.Standing.Lag;
import dev.oidproxy.proxy.internal.fence.Standing.Why;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What keeps the bound of one namespace, or of a whole database, back. Nothing counts for longer than {@code maxHold},
 * which also bounds each table. {@link Fence} guards it.
 */
final class Gate {
    /** Ages are rounded up by one to two of these, which leaves a slow writer's next id room to be a little later. */
    private static final long AGE_STEP = 250;

    /** Another member looks within a second at what was given out, and a bound rises about once in that time. */
    private static final int GIVEN_KEPT = 4;

    private static final long GIVEN_KEPT_MILLIS = 5000;

    private record Slow(long until, @Nullable String writer) {}

    final String name;

    private long maxHold;
    private final NavigableSet<Hold> holds =
            new TreeSet<>(Comparator.<Hold>comparingLong(hold -> hold.second).thenComparingLong(hold -> hold.serial));
    private final NavigableMap<Long, Long> graceEndBySecond = new TreeMap<>();
    private final NavigableMap<Long, Slow> lags = new TreeMap<>();
    private final Deque<Given> given = new ArrayDeque<>(0);
    private long serials;
    private long highestAnnounced;
    private long highestTold;
    private long weakWritesUntil;

    /** A claim that the bound must not pass a second. */
    final class Hold {
        final long second;

        /** The highest bound that a reader had been given when it began. */
        final long announced = highestAnnounced;

        /** The highest that a fleet had been told. */
        final long told = highestTold;

        private final @Nullable String writer;
        private final long serial = serials++;
        private long until = Long.MAX_VALUE;

        private Hold(long second, @Nullable String writer) {
            this.second = second;
            this.writer = writer;
        }

        Held as(Why why, @Nullable Session session) {
            return new Held(name, why, second, until, writer, session);
        }

        Gate gate() {
            return Gate.this;
        }

        /** Whether it still counts, and holds the bound at least as far back as the other. */
        boolean isLiveBelow(Hold other) {
            return second <= other.second && holds.contains(this);
        }

        void release() {
            holds.remove(this);
        }

        void lastUntil(long time) {
            until = time;
        }

        long until() {
            return until;
        }

        /** Gives it up to the gate, which keeps one for each second however many come. */
        void leaveUntil(long time) {
            release();
            graceEndBySecond.merge(second, Math.min(until, time), Math::max);
        }
    }

    Gate(String name, long maxHold, long told) {
        this.name = name;
        this.highestTold = told;
        this.maxHold = maxHold;
    }

    void holdAtMost(long millis) {
        maxHold = millis;
    }

    /** The second at which reads must stop: that of {@code latest}, unless something holds it back further. */
    long bound(long now, long latest) {
        expire(now);
        long lag = lags.isEmpty() ? 0 : lags.lastKey();
        long bound = Math.floorDiv(Math.min(latest, now - lag), 1000);
        if (!holds.isEmpty()) {
            bound = Math.min(bound, holds.first().second);
        }
        return graceEndBySecond.isEmpty() ? bound : Math.min(bound, graceEndBySecond.firstKey());
    }

    private void expire(long now) {
        long oldest = Math.floorDiv(now - maxHold, 1000);
        while (!holds.isEmpty() && (holds.first().second < oldest || holds.first().until <= now)) {
            holds.pollFirst();
        }
        while (!graceEndBySecond.isEmpty()
                && (graceEndBySecond.firstKey() < oldest
                        || graceEndBySecond.firstEntry().getValue() <= now)) {
            graceEndBySecond.pollFirstEntry();
        }
        while (!lags.isEmpty() && lags.lastEntry().getValue().until() <= now) {
            lags.pollLastEntry();
        }
    }

    Hold hold(long second, @Nullable String writer, long now) {
        expire(now);
        Hold hold = new Hold(second, writer);
        holds.add(hold);
        return hold;
    }

    /** An id arrived so long after its second began. More like it are expected. */
    void sawAge(long age, @Nullable String writer, long now) {
        if (age > 0 && age <= maxHold) {
            lags.put((age / AGE_STEP + 2) * AGE_STEP, new Slow(now + maxHold, writer));
        }
    }

    void restore(Lag lag, long now) {
        lags.merge(
                Math.min(lag.millis(), maxHold),
                new Slow(Math.min(lag.until(), now + maxHold), lag.writer()),
                BinaryOperator.maxBy(Comparator.comparingLong(Slow::until)));
    }

    void announce(long second, long now) {
        if (second > highestAnnounced) {
            highestAnnounced = second;
            if (given.size() == GIVEN_KEPT) {
                given.removeFirst();
            }
            given.add(new Given(name, second, now));
        }
    }

    /** All but the holds of sessions, which are those that have an end. */
    void tell(StandingBuilder standing, long now, long latest) {
        highestTold = Math.max(highestTold, bound(now, latest));
        holds.stream()
                .filter(hold -> hold.until == Long.MAX_VALUE)
                .findFirst()
                .ifPresent(hold -> standing.holds.add(hold.as(Why.WRITE, null)));
        if (!graceEndBySecond.isEmpty()) {
            long until = Collections.max(graceEndBySecond.values());
            standing.holds.add(new Held(name, Why.UNCONFIRMED, graceEndBySecond.firstKey(), until, null, null));
        }
        long covered = now;
        for (Map.Entry<Long, Slow> lag : lags.descendingMap().entrySet()) {
            // A smaller lag that lasts longer is told once the larger is about to end.
            if (covered < now + maxHold / 2 && lag.getValue().until() > covered) {
                covered = lag.getValue().until();
                standing.lags.add(
                        new Lag(name, lag.getKey(), covered, lag.getValue().writer()));
            }
        }
        given.removeIf(old -> now - old.time() > (old.second() == highestAnnounced ? maxHold : GIVEN_KEPT_MILLIS));
        standing.given.addAll(given);
        if (hasWeakWrites(now)) {
            standing.weakWrites.add(name);
        }
    }

    /** A write was acknowledged by less than a majority, so a majority read may see it later than its reply says. */
    void sawWeakWrite(long now) {
        weakWritesUntil = now + maxHold;
    }

    boolean hasWeakWrites(long now) {
        return now < weakWritesUntil;
    }
}
