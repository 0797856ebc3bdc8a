package dev.oidproxy.proxy.internal.fleet;

/**
 * When members write and read. All write at the same moments of the store's clock and read a little later, so a reading
 * is as fresh as it can be, and the store commits their writes together.
 */
final class Beats {
    private static final long EACH_SECOND = 3;

    /** Bounds rise at whole seconds by the slowest server's clock, which always seems a little behind. */
    private static final long PHASE_MILLIS = 30;

    /** Enough for the others' writes to land, as a rule. */
    static final long READ_AFTER_MILLIS = 70;

    private Beats() {}

    /** The first after this time. */
    static long next(long now) {
        long number = Math.floorDiv((now - PHASE_MILLIS) * EACH_SECOND, 1000) + 1;
        return -Math.floorDiv(-number * 1000, EACH_SECOND) + PHASE_MILLIS;
    }

    /** Whether a member that last spoke then was on time for the beat before this one, and is still to be heard. */
    static boolean isDue(long spoke, long beat) {
        long since = beat - spoke;
        return since > READ_AFTER_MILLIS && since < 1000 / EACH_SECOND + READ_AFTER_MILLIS;
    }
}
