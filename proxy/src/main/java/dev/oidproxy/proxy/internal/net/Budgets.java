package dev.oidproxy.proxy.internal.net;

/**
 * The buffer limit, in three pools: small requests never queue behind large ones, and replies, which let requests
 * finish, never queue behind either.
 */
public record Budgets(Budget small, Budget large, Budget replies) {
    private static final long SMALL_REQUEST = 1 << 20;

    public static Budgets of(long total) {
        long eighth = total / 8;
        return new Budgets(new Budget(eighth), new Budget(total - 2 * eighth), new Budget(eighth));
    }

    Budget forRequest(long worstCase) {
        return worstCase <= SMALL_REQUEST ? small : large;
    }
}
