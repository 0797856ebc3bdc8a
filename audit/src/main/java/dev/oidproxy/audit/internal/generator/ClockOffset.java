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

    private Arrival freshest;
    private long latestTime;
    private long idsInSecond;

    private Arrival steadySince;
    private int steadySeconds;
    private long lowest;
    private long highest;
    private long uncounted;

    private long lastFresh = Long.MIN_VALUE;
    private @Nullable Long estimate;
    private @Nullable Long skew;

    public ClockOffset(Arrival first) {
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
        } else if (ids.offset() > freshest.offset()) {
            freshest = ids;
        }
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
            uncounted = 0;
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
            skew = highest;
            return skewed;
        }
        if (steadySeconds >= 2 && highest > BEHIND && highest <= AHEAD) {
            estimate = highest;
        }
        return 0;
    }

    /** Of the latest second of arrival. */
    public Arrival freshest() {
        return freshest;
    }

    /** After a step, earlier fresh ids no longer speak for the clock. */
    public void stepped() {
        lastFresh = Long.MIN_VALUE;
    }

    /** The latest steady offset in seconds, if there was one. */
    public @Nullable Double estimate() {
        return estimate == null ? null : seconds(estimate);
    }

    /** The latest offset that was too large to be truncation and transit. */
    public @Nullable Double skew() {
        return skew == null ? null : seconds(skew);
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
