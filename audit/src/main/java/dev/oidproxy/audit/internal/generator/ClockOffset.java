package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import org.jspecify.annotations.Nullable;

/**
 * Estimates a generator's clock from the freshest id in each second of arrival. A wrong clock keeps the same distance
 * from the proxy's while it ticks; the ids of a restore or a draining queue do not.
 */
public final class ClockOffset {
    /** A second for truncation and a second for transit. */
    private static final long BEHIND = -2 * Micros.SECOND;

    private static final long AHEAD = Micros.SECOND;
    private static final long STEADY_WITHIN = 5 * Micros.SECOND / 4;
    private static final long STEADY_FOR = 5 * Micros.SECOND / 2;

    /** So far behind, old data is likelier than a wrong clock, and more proof is asked for. */
    private static final long FAR_BEHIND = -3600 * Micros.SECOND;

    private static final long FRESH_COUNTS_FOR = 60 * Micros.SECOND;

    /**
     * The time for which a clock was wrong, from its first such ids to its last.
     *
     * @param ended when its ids were on time again, in microseconds; null if they were not
     */
    public record Fault(
            Arrival first,
            Arrival last,
            double worstSeconds,
            @Nullable Long ended) {}

    private Arrival freshest;
    private Arrival firstInSecond;
    private Arrival latest;
    private long latestTime;
    private long idsInSecond;

    /** The last ids whose offset was not that of the ids before. */
    private Arrival jump;

    private long idsSinceJump;

    private Arrival steadyFrom;
    private Arrival steadySince;
    private int steadySeconds;
    private long lowest;
    private long highest;
    private long uncounted;

    private long lastFresh = Long.MIN_VALUE;
    private @Nullable Long estimate;
    private @Nullable Fault fault;

    public ClockOffset(Arrival first) {
        firstInSecond = first;
        latest = first;
        jump = first;
        idsSinceJump = first.count();
        steadyFrom = first;
        freshest = first;
        steadySince = first;
        latestTime = first.time();
        idsInSecond = first.count();
    }

    /** Returns how many more ids are now known to come from a wrong clock. */
    public long add(Arrival ids) {
        long skewed = 0;
        if (ids.time() / Micros.SECOND != latestTime / Micros.SECOND) {
            skewed = endSecond();
            freshest = ids;
            firstInSecond = ids;
        } else if (ids.offset() > freshest.offset()) {
            freshest = ids;
        }
        if (Math.abs(ids.offset() - latest.offset()) > STEADY_WITHIN) {
            jump = ids;
            idsSinceJump = 0;
        }
        idsSinceJump += ids.count();
        latest = ids;
        latestTime = ids.time();
        idsInSecond += ids.count();
        return skewed;
    }

    /** Returns as {@link #add} does. */
    public long endSecond() {
        long offset = freshest.offset();
        if (steadySeconds == 0 || Math.max(highest, offset) - Math.min(lowest, offset) > STEADY_WITHIN) {
            steadySince = freshest;
            steadySeconds = 0;
            lowest = offset;
            highest = offset;
            // A clock changes within a second, whose freshest id may still be from before the change.
            boolean jumped = Math.abs(jump.offset() - offset) <= STEADY_WITHIN
                    && (fault == null || jump.time() > fault.last.time());
            steadyFrom = jumped ? jump : firstInSecond;
            uncounted = jumped ? idsSinceJump - idsInSecond : 0;
        }
        steadySeconds++;
        lowest = Math.min(lowest, offset);
        highest = Math.max(highest, offset);
        uncounted += idsInSecond;
        idsInSecond = 0;
        if (offset > BEHIND) {
            lastFresh = latestTime;
        }
        boolean wrong = highest > AHEAD || (highest <= BEHIND && lastFresh < latestTime - FRESH_COUNTS_FOR);
        if (wrong && isSteady()) {
            long skewed = uncounted;
            uncounted = 0;
            estimate = highest;
            fault = fault == null
                    ? new Fault(steadyFrom, latest, seconds(highest), null)
                    : new Fault(fault.first, latest, worse(fault.worstSeconds, seconds(highest)), null);
            return skewed;
        }
        if (steadySeconds >= 2 && highest > BEHIND && highest <= AHEAD) {
            estimate = highest;
            if (fault != null && fault.ended == null) {
                fault = new Fault(
                        fault.first, fault.last, fault.worstSeconds, Math.max(steadyFrom.time(), fault.last.time()));
            }
        }
        return 0;
    }

    /** After a step, earlier fresh ids no longer speak for the clock. */
    public void stepped() {
        lastFresh = Long.MIN_VALUE;
    }

    /** The latest steady offset in seconds, if there was one. */
    public @Nullable Double estimate() {
        return estimate == null ? null : seconds(estimate);
    }

    /** Null if no offset was too large to be truncation and transit. */
    public @Nullable Fault fault() {
        return fault;
    }

    private static double worse(double one, double other) {
        return Math.abs(other) > Math.abs(one) ? other : one;
    }

    private boolean isSteady() {
        long needed = highest < FAR_BEHIND ? 2 * STEADY_FOR - Micros.SECOND : STEADY_FOR;
        return steadySeconds >= 3
                && freshest.second() - steadySince.second() >= 2
                && latestTime - steadySince.time() >= needed;
    }

    private static double seconds(long micros) {
        return Math.round(micros / 1000.0) / 1000.0;
    }
}
