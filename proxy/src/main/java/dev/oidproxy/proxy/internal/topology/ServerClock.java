package dev.oidproxy.proxy.internal.topology;

import java.util.function.LongSupplier;

/**
 * A server's time, carried on from its {@code hello}s by a clock that does not step. A reply that was read late makes
 * the server seem slow, so it takes two, a second apart, to set it back.
 */
final class ServerClock {
    private static final long UNKNOWN = Long.MIN_VALUE;
    private static final long APART_MILLIS = 1000;

    private final LongSupplier nanos;
    private long latest = UNKNOWN;
    private long latestAt;
    private volatile long ahead = UNKNOWN;

    ServerClock(LongSupplier nanos) {
        this.nanos = nanos;
    }

    synchronized void read(long serverMillis) {
        long now = elapsed();
        long reading = serverMillis - now;
        if (latest == UNKNOWN || now - latestAt >= APART_MILLIS) {
            ahead = Math.max(latest, reading);
            latest = reading;
            latestAt = now;
        } else {
            ahead = Math.max(ahead, reading);
            latest = Math.max(latest, reading);
        }
    }

    long millis() {
        long known = ahead;
        return known == UNKNOWN ? Long.MAX_VALUE : elapsed() + known;
    }

    private long elapsed() {
        return Math.floorDiv(nanos.getAsLong(), 1_000_000);
    }
}
