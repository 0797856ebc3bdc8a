package dev.oidproxy.sources.internal.verify;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Ids of a second that is not judged may be older than the log, and still have been set against a logged write that
 * reaches into a later second. As many of that write's own ids are then left over, and are no bypass.
 */
final class Displaced {
    /** By the last second in which they can turn up. */
    private final NavigableMap<Long, Long> counts = new TreeMap<>();

    void add(long lastSecond, long count) {
        if (count > 0) {
            counts.merge(lastSecond, count, Long::sum);
        }
    }

    /** Ids that were set against a later write may be displaced ones, and then displace its own in turn. */
    void passOn(long lastSecond, long count) {
        add(lastSecond, takeBefore(lastSecond, count));
    }

    /** Returns how many of so many left-over ids they explain. */
    long explain(long count) {
        return takeBefore(Long.MAX_VALUE, count);
    }

    void moveTo(long second) {
        counts.headMap(second).clear();
    }

    private long takeBefore(long second, long wanted) {
        long taken = 0;
        while (taken < wanted && !counts.isEmpty() && counts.firstKey() < second) {
            Map.Entry<Long, Long> first = counts.pollFirstEntry();
            long share = Math.min(first.getValue(), wanted - taken);
            taken += share;
            add(first.getKey(), first.getValue() - share);
        }
        return taken;
    }
}
