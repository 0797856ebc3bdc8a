package dev.oidproxy.proxy.internal.fence;

import java.util.Comparator;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What keeps the bound of one namespace, or of a whole database, back. Nothing counts for longer than {@code maxHold},
 * which also bounds each table. {@link Fence} guards it.
 */
final class Gate {
    /** Ages are rounded up by one to two of these, which leaves a slow writer's next id room to be a little later. */
    private static final long AGE_STEP = 250;

    private long maxHold;
    private final NavigableSet<Hold> holds =
            new TreeSet<>(Comparator.<Hold>comparingLong(hold -> hold.second).thenComparingLong(hold -> hold.serial));
    private final NavigableMap<Long, Long> graceEndBySecond = new TreeMap<>();
    private final NavigableMap<Long, Long> expiryByLag = new TreeMap<>();
    private long serials;
    private long highestAnnounced;
    private long weakWritesUntil;

    /** A claim that the bound must not pass a second. */
    final class Hold {
        final long second;

        /** The highest bound that a reader had been given when it began. */
        final long announced = highestAnnounced;

        private final long serial = serials++;
        private long until = Long.MAX_VALUE;

        private Hold(long second) {
            this.second = second;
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

        /** Gives it up to the gate, which keeps one for each second however many come. */
        void leaveUntil(long time) {
            release();
            graceEndBySecond.merge(second, Math.min(until, time), Math::max);
        }
    }

    Gate(long maxHold) {
        this.maxHold = maxHold;
    }

    void holdAtMost(long millis) {
        maxHold = millis;
    }

    /** The second at which reads must stop: that of {@code latest}, unless something holds it back further. */
    long bound(long now, long latest) {
        expire(now);
        long lag = expiryByLag.isEmpty() ? 0 : expiryByLag.lastKey();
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
        while (!expiryByLag.isEmpty() && expiryByLag.lastEntry().getValue() <= now) {
            expiryByLag.pollLastEntry();
        }
    }

    Hold hold(long second, long now) {
        expire(now);
        Hold hold = new Hold(second);
        holds.add(hold);
        return hold;
    }

    /** An id arrived so long after its second began. More like it are expected. */
    void sawAge(long age, long now) {
        if (age > 0 && age <= maxHold) {
            expiryByLag.put((age / AGE_STEP + 2) * AGE_STEP, now + maxHold);
        }
    }

    void announce(long second) {
        highestAnnounced = Math.max(highestAnnounced, second);
    }

    /** A write was acknowledged by less than a majority, so a majority read may see it later than its reply says. */
    void sawWeakWrite(long now) {
        weakWritesUntil = now + maxHold;
    }

    boolean hasWeakWrites(long now) {
        return now < weakWritesUntil;
    }
}
