package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;

/** Follows the front of a generator's counter: how far it has come, where it wrapped, and whether it may have lapped. */
public final class CounterFront {
    /** A counter this near the front is the same one, whatever went unseen or came late. */
    private static final int NEAR = 1 << 20;

    private static final int QUARTER_LAP = Oid.LAP / 4;
    private static final int SAME_START = 4096;

    /** Ids dated this long before a generator's first arrival may be copies from a lap that nobody saw. */
    private static final long BEFORE_THE_LOG = 60;

    private final Oid start;
    private int front;
    private long frontSecond;
    private long newestSecond;

    private long travel;
    private long travelAtMark;
    private long markSecond = -1;
    private long thisLapAfter;

    private long wraps;
    private long invertingWraps;
    private long travelAtWrap;
    private long smoothTravelSinceWrap;
    private long wrapSecond = Long.MIN_VALUE;
    private boolean wrapInverted;

    public CounterFront(Arrival first) {
        start = first.first();
        front = first.lastCounter();
        frontSecond = first.second();
        newestSecond = first.second();
        thisLapAfter = first.timed() ? first.second() - BEFORE_THE_LOG : -1;
    }

    /**
     * Returns whether these are the newest ids that the generator is known to have made.
     *
     * @param trackWrapped whether they took one of its {@link CounterTracks} over the top, which the front does not show
     *     when twins share the generator
     */
    public boolean move(Arrival ids, boolean trackWrapped) {
        int counter = ids.lastCounter();
        int step = Arrival.distance(front, counter);
        boolean ahead = step > 0 && step <= NEAR + ids.count();
        boolean behind = step <= 0 && step > -NEAR;
        if (trackWrapped || (ahead && counter < front)) {
            wrapped(ids.second(), ids.second() == frontSecond);
        } else if (behind && counter > front) {
            lateFromBeforeWrap(ids.second());
        }
        if (ahead) {
            smoothTravelSinceWrap += step;
        } else if (behind || ids.second() <= frontSecond || startsOver(ids)) {
            return false;
        }
        travel((counter - front) & Oid.MAX_COUNTER);
        front = counter;
        frontSecond = ids.second();
        newestSecond = Math.max(newestSecond, frontSecond);
        return true;
    }

    /** Whether the counter cannot have gone round since that second. */
    public boolean isThisLap(long second) {
        return second > thisLapAfter;
    }

    public boolean isFront(Arrival ids) {
        return ids.lastCounter() == front;
    }

    public long newestSecond() {
        return newestSecond;
    }

    public long wraps() {
        return wraps;
    }

    public long invertingWraps() {
        return invertingWraps;
    }

    /** Java 2.x carries its counter into the generator's last byte, so that order is kept. */
    public boolean carriesInto(Oid next) {
        return front > Oid.LAP - SAME_START && next.counter() < SAME_START && next.seconds() >= frontSecond - 1;
    }

    public void carried(long second) {
        wrapped(second, false);
    }

    /** A second process restored from the same snapshot begins where the first began; that is no lap. */
    private boolean startsOver(Arrival ids) {
        return travel < Oid.LAP / 2
                && Math.abs(Arrival.distance(start.counter(), ids.first().counter())) < SAME_START;
    }

    private void travel(int steps) {
        travel += steps;
        if (travel - travelAtMark >= QUARTER_LAP) {
            thisLapAfter = Math.max(thisLapAfter, steps >= QUARTER_LAP ? newestSecond : markSecond);
            markSecond = newestSecond;
            travelAtMark = travel;
        }
    }

    private void wrapped(long second, boolean inverted) {
        // A slow batch may cross the top long after the front did; a second wrap needs the front to have gone round.
        boolean seenAlready = (wraps > 0 && travel - travelAtWrap < NEAR)
                || (second <= wrapSecond + 1 && smoothTravelSinceWrap < Oid.LAP / 2);
        if (!seenAlready) {
            wraps++;
            invertingWraps += inverted ? 1 : 0;
            wrapInverted = inverted;
            wrapSecond = second;
            travelAtWrap = travel;
            smoothTravelSinceWrap = 0;
        }
    }

    /** In a list sorted by id, the values before a wrap come after those that followed it. */
    private void lateFromBeforeWrap(long second) {
        if (wraps == 0 && Math.abs(second - start.seconds()) <= 1) {
            wrapped(start.seconds(), second == start.seconds());
        } else if (second == wrapSecond && !wrapInverted) {
            wrapInverted = true;
            invertingWraps++;
        }
    }
}
