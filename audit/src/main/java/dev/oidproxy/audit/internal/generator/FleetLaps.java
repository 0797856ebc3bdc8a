package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.generator.Sketch.Role;
import dev.oidproxy.audit.internal.generator.Sketch.Sample;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;

/**
 * Whether a generator's counter may have gone round, here or behind any other member. Unlike {@link CounterFront} it
 * sees only samples, and in no order, so it takes every long move for a move forward.
 */
final class FleetLaps {
    /** A counter up to this far behind the front came late, or is a clone's. */
    private static final int NEAR = 1 << 20;

    private static final int QUARTER_LAP = Oid.LAP / 4;
    private static final int SAME_START = 4096;

    /** A lap in less than this would show in the members' counters. A slower one may predate a member's watch. */
    private static final long MINUTE = 60;

    private final int start;
    private final long watchedSince;
    private int front;
    private long travel;
    private long travelAtMark;

    /** No id seen here is dated later, and none arrived later. */
    private long newestSecond;

    private long markSecond;
    private long lappedAt;
    private long heardOfLapAt;
    private long doubtedUntil;
    private boolean shared;

    FleetLaps(Arrival first) {
        start = first.first().counter();
        front = start;
        watchedSince = first.time() / Micros.SECOND;
    }

    /** By this member's own sight, so that members do not echo each other's doubts for ever. */
    long lappedAt() {
        return lappedAt;
    }

    void add(Arrival ids) {
        newestSecond = Math.max(newestSecond, Math.max(ids.second(), ids.time() / Micros.SECOND));
        move(ids.lastCounter());
    }

    /** Whether another member has told of this generator. */
    boolean isShared() {
        return shared;
    }

    boolean mayHaveLappedSince(long second) {
        return second <= Math.max(lappedAt, doubtedUntil);
    }

    void hear(Sketch other) {
        shared = true;
        if (other.lappedAt() > heardOfLapAt) {
            heardOfLapAt = other.lappedAt();
            doubtedUntil = Math.max(newestSecond, heardOfLapAt);
        }
        // A second process restored from the same snapshot begins where the first began; that is no lap.
        boolean startsOver = travel < Oid.LAP / 2
                && other.samples().stream()
                        .anyMatch(sample -> sample.role() == Role.FIRST
                                && Math.abs(Arrival.distance(start, sample.id().counter())) < SAME_START);
        for (Sample sample : other.samples()) {
            int counter = sample.id().counter();
            boolean retraced = startsOver
                    && Arrival.distance(start, counter) > -SAME_START
                    && Arrival.distance(front, counter) <= 0;
            if (sample.role() != Role.FIRST && !retraced) {
                move(counter);
            }
        }
    }

    /**
     * Whether no lap lies between an id seen here and one seen elsewhere. Over a longer time only the member that saw the
     * older id when it was new can tell.
     */
    boolean sameLap(long ownSecond, long otherSecond) {
        boolean watched = Math.abs(ownSecond - otherSecond) <= MINUTE
                || (ownSecond < otherSecond && ownSecond > watchedSince - MINUTE);
        return watched && !mayHaveLappedSince(Math.min(ownSecond, otherSecond));
    }

    private void move(int counter) {
        int step = Arrival.distance(front, counter);
        if (step <= 0 && step > -NEAR) {
            return;
        }
        int forward = step & Oid.MAX_COUNTER;
        front = counter;
        travel += forward;
        if (travel - travelAtMark >= QUARTER_LAP) {
            lappedAt = forward >= QUARTER_LAP ? newestSecond : markSecond;
            markSecond = newestSecond;
            travelAtMark = travel;
        }
    }
}
