package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.fence.Standing.Why;

/**
 * How long a transaction that nobody ends can still be committed, and the holds that last as long. {@link Fence} guards
 * it.
 */
final class TransactionLimit {
    private static final long DEFAULT_LIMIT = 60_000;
    private static final long ASKED_EVERY = 60_000;

    private final SessionHolds sessions;
    private final GeneralHolds general;

    /** The server's limit, as this proxy or its fleet knows it; 0 if neither does. */
    private long seconds;

    private long told;
    private long askedAt;
    private boolean uncleanHadTransactions;

    TransactionLimit(SessionHolds sessions, GeneralHolds general) {
        this.sessions = sessions;
        this.general = general;
    }

    /** What a server told this proxy. Only that is passed on, or members would keep an old limit alive between them. */
    long told() {
        return told;
    }

    /** @param limit in seconds; 0 if it is not known */
    void serverSays(long limit, Settings.Fence settings) {
        told = limit;
        use(limit, settings);
    }

    void fleetSays(long limit, Settings.Fence settings) {
        use(Math.max(told, limit), settings);
    }

    void change(Settings.Fence settings) {
        sessions.transactionsLastAtMost(longest(seconds, settings));
    }

    /** Holds every gate for what a run that ended then may have had in flight. */
    void holdAfterCrash(Standing earlier, long ended) {
        general.add(Why.UNCLEAN_STOP, earlier.lowestFloor(), ended + earlier.inFlightMillis(seconds));
        uncleanHadTransactions = earlier.transactions();
    }

    /** Whether a hold depends on it, and nobody was sent to ask in the last minute. If so, the caller is. */
    boolean takeTurnToAsk(long now, boolean fleetWaits) {
        boolean matters = fleetWaits || !sessions.isEmpty() || general.has(Why.UNCLEAN_STOP, now);
        if (!matters || Math.abs(now - askedAt) < ASKED_EVERY) {
            return false;
        }
        askedAt = now;
        return true;
    }

    private void use(long limit, Settings.Fence settings) {
        if (limit > 0 && limit != seconds) {
            long grace = settings.grace().toMillis();
            long before = Math.max(grace, longest(seconds, settings));
            seconds = limit;
            change(settings);
            if (uncleanHadTransactions) {
                general.prolong(Why.UNCLEAN_STOP, Math.max(grace, longest(limit, settings)) - before);
            }
        }
    }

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
