package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * Ids with one second, one generator and consecutive counters, as they arrived.
 *
 * @param time of arrival in microseconds; in a list, which has none, the ids' own
 * @param client null in a list
 */
record Sighting(
        Oid first,
        int count,
        Origin origin,
        long time,
        @Nullable Client client) {

    boolean timed() {
        return client != null;
    }

    long second() {
        return first.seconds();
    }

    int lastCounter() {
        return first.counter() + count - 1;
    }

    /** The ids' time minus their arrival, in microseconds. Truncation alone makes it up to a second negative. */
    long offset() {
        return first.seconds() * Micros.SECOND - time;
    }

    /** The shorter way from one counter value to another, negative if that is backward. */
    static int distance(long from, long to) {
        return (int) (to - from) << 8 >> 8;
    }
}
