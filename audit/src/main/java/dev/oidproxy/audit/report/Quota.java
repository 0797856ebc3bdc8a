package dev.oidproxy.audit.report;

/**
 * Decides who gets a sample when not all can, in one pass. The first few get one at once; after them, the more have one,
 * the busier the next must be. So their number grows only with the logarithm of the input.
 */
final class Quota {
    private final int free;
    private final int perDoubling;
    private int granted;
    private long price;

    /** @param perDoubling how many more are granted before the price doubles */
    Quota(int free, int perDoubling) {
        this.free = free;
        this.perDoubling = perDoubling;
    }

    /** Whether one that has sent so many ids gets a sample from now on. */
    boolean grants(long ids) {
        if (ids < price) {
            return false;
        }
        granted++;
        if (granted >= free && (granted - free) % perDoubling == 0) {
            price = Math.max(8, 2 * price);
        }
        return true;
    }
}
