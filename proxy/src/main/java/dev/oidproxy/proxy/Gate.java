package dev.oidproxy.proxy;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What keeps one namespace's fence back. Nothing counts for longer than {@code maxHold}, which also bounds each table.
 * Seconds are those of ids; other times are in milliseconds. {@link Fence} guards it.
 */
final class Gate {
    /** Ages are rounded up by one to two of these, which leaves a slow writer's next id room to be a little later. */
    private static final long AGE_STEP = 250;

    private final long maxHold;
    private final NavigableMap<Long, Integer> writesBySecond = new TreeMap<>();
    private final NavigableMap<Long, Long> graceEndBySecond = new TreeMap<>();
    private final NavigableMap<Long, Long> expiryByLag = new TreeMap<>();
    private long highestAnnounced;

    Gate(long maxHold) {
        this.maxHold = maxHold;
    }

    /** The second at which reads must stop: that of {@code latest}, unless something holds it back further. */
    long bound(long now, long latest) {
        expire(now);
        long lag = expiryByLag.isEmpty() ? 0 : expiryByLag.lastKey();
        long bound = Math.floorDiv(Math.min(latest, now - lag), 1000);
        if (!writesBySecond.isEmpty()) {
            bound = Math.min(bound, writesBySecond.firstKey());
        }
        return graceEndBySecond.isEmpty() ? bound : Math.min(bound, graceEndBySecond.firstKey());
    }

    private void expire(long now) {
        long oldest = Math.floorDiv(now - maxHold, 1000);
        while (!writesBySecond.isEmpty() && writesBySecond.firstKey() < oldest) {
            writesBySecond.pollFirstEntry();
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

    void hold(long second, long now) {
        expire(now);
        writesBySecond.merge(second, 1, Integer::sum);
    }

    void release(long second) {
        writesBySecond.computeIfPresent(second, (key, writes) -> writes == 1 ? null : writes - 1);
    }

    void linger(long second, long until) {
        graceEndBySecond.put(second, until);
    }

    /** An id arrived so long after its second began. More like it are expected. */
    void sawAge(long age, long now) {
        if (age > 0) {
            expiryByLag.put((age / AGE_STEP + 2) * AGE_STEP, now + maxHold);
        }
    }

    void announce(long second) {
        highestAnnounced = Math.max(highestAnnounced, second);
    }

    boolean hasAnnouncedAbove(long second) {
        return highestAnnounced > second;
    }
}
