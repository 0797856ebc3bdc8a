package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.config.Settings;

/** How long a transaction that nobody ends can still be committed. */
final class Transactions {
    private static final long DEFAULT_LIMIT = 60_000;

    private Transactions() {}

    /** @param limit the server's in seconds, or 0 if it is not known */
    static long longest(long limit, Settings.Fence settings) {
        if (limit > 0) {
            return endedAfter(limit * 1000);
        }
        // An operator who has raised max-hold expects longer transactions than a server allows by default.
        long maxHold = settings.maxHold().toMillis();
        return maxHold > 2 * DEFAULT_LIMIT ? maxHold : endedAfter(DEFAULT_LIMIT);
    }

    /** A server looks for expired transactions every half limit, but at most each second and at least each minute. */
    private static long endedAfter(long limit) {
        return limit + Math.min(Math.max(limit / 2, 1000), 60_000) + 1000;
    }
}
