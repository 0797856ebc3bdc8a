package dev.oidproxy.proxy.internal.fleet;

import java.time.Instant;
import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * The store's time, carried on between its replies by a clock that does not step. All members go by it, so their
 * figures can be compared, and a step of one's own clock does no harm.
 */
public final class StoreClock implements InstantSource {
    /** It may be this far ahead, so that it is not set back at each rounding of the store's time. */
    private static final long TOLERANCE_MILLIS = 20;

    private final LongSupplier nanos;
    private volatile long ahead;

    /** @param start what it shows until the store has answered */
    public StoreClock(long start, LongSupplier nanos) {
        this.nanos = nanos;
        this.ahead = start - elapsed();
    }

    /** A mark to give to {@link #read}. */
    long elapsed() {
        return Math.floorDiv(nanos.getAsLong(), 1_000_000);
    }

    /**
     * The store showed this time at some moment since the mark. The clock moves only as far as that proves it wrong, so
     * a slow reply does not set it back.
     */
    void read(long storeMillis, long mark) {
        ahead = Math.min(Math.max(ahead, storeMillis - elapsed()), storeMillis - mark + TOLERANCE_MILLIS);
    }

    @Override
    public long millis() {
        return elapsed() + ahead;
    }

    /** To the nanosecond, since the log times requests with it. */
    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(ahead).plusNanos(nanos.getAsLong());
    }
}
