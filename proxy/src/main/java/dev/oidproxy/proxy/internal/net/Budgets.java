package dev.oidproxy.proxy.internal.net;

/**
 * The buffer limit, in three pools: small requests never queue behind large ones, and replies, which let requests
 * finish, never queue behind either.
 */
public record Budgets(Budget small, Budget large, Budget replies) {
    private static final long ALWAYS_SMALL = 1 << 20;

    /** With the default limit, a small request is one of up to about a megabyte. */
    private static final int SMALL_AT_ONCE = 6;

    public static Budgets of(long total) {
        long eighth = total / 8;
        return new Budgets(new Budget(eighth), new Budget(total - 2 * eighth), new Budget(eighth));
    }

    Budget forRequest(long worstCase) {
        return worstCase <= Math.max(ALWAYS_SMALL, small.capacity() / SMALL_AT_ONCE) ? small : large;
    }
}
