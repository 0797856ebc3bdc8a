package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Session;
import dev.oidproxy.proxy.internal.fence.Gate.Hold;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The holds that outlive a reply and that a later request can end: those of an open transaction, and those of a try
 * that its driver may repeat with the same ids. {@link Fence} guards it.
 */
final class SessionHolds {
    /** The quietest beyond this holds only for the grace period. */
    private static final int MAX_SESSIONS = 10_000;

    /** A session does one thing at a time: its latest transaction or retryable write. */
    private static final class Attempt {
        final Map<Gate, Hold> holds = new HashMap<>();

        /** Of aborted transactions that this one may be repeating. */
        final Map<Gate, Hold> inherited = new HashMap<>();

        long number = Long.MIN_VALUE;
        long began;
        boolean open;
        boolean bringsIds;

        /** Whether its driver will run it again; null until a statement fails. */
        @Nullable
        Boolean repeatable;
    }

    private final RecentMap<Long, Attempt> attempts = new RecentMap<>(MAX_SESSIONS);
    private long grace;
    private long longestTransaction;

    void graceIs(long millis) {
        grace = millis;
    }

    boolean isEmpty() {
        return attempts.values().isEmpty();
    }

    void transactionsLastAtMost(long millis) {
        longestTransaction = millis;
        for (Attempt attempt : attempts.values()) {
            if (attempt.open) {
                attempt.holds.values().forEach(hold -> hold.lastUntil(attempt.began + millis));
            }
        }
    }

    /**
     * Takes over a statement's holds as it arrives, so that an abort ends them even if its reply comes later.
     *
     * @return false if the transaction is over already, and the server will refuse the statement
     */
    boolean statement(Session transaction, List<Hold> holds, boolean bringsIds, long now) {
        Attempt attempt = latest(transaction, now);
        if (attempt.number != transaction.txnNumber() || !attempt.open) {
            return false;
        }
        attempt.bringsIds |= bringsIds;
        holds.forEach(hold -> keepLowest(attempt.holds, hold, attempt.began + longestTransaction));
        return true;
    }

    void statementFailed(Session transaction, boolean repeatable) {
        Attempt attempt = attempts.get(transaction.hash());
        if (attempt != null && attempt.number == transaction.txnNumber() && attempt.repeatable == null) {
            attempt.repeatable = repeatable;
        }
    }

    void heard(Event.Transaction news, long now) {
        Attempt attempt = latest(news.session(), now);
        if (attempt.number != news.session().txnNumber()) {
            return;
        }
        switch (news.outcome()) {
            case STORED -> {
                attempt.open = false;
                releaseAll(attempt);
            }
            // An abort that the server confirms was the client's choice. One that finds the transaction gone follows
            // an error, perhaps of a statement that the proxy does not read, and drivers run those again.
            case ABORTED -> abort(attempt, attempt.repeatable == null ? news.code() != 0 : attempt.repeatable, now);
            default -> {
                // A commit without a reply may not have reached the server, which then keeps the transaction open.
                if (news.code() != 0) {
                    attempt.holds.values().forEach(hold -> hold.lastUntil(now + grace));
                }
            }
        }
    }

    /** Takes over the holds of a retryable write that may be sent again. */
    void mayRepeat(Session session, List<Hold> holds, long now) {
        Attempt attempt = latest(session, now);
        for (Hold hold : holds) {
            if (attempt.number == session.txnNumber()) {
                keepLowest(attempt.holds, hold, now + grace);
            } else {
                hold.leaveUntil(now + grace);
            }
        }
    }

    /** A try of a retryable write has run to its end, so no earlier one is still to take effect. */
    void succeeded(Session session) {
        Attempt attempt = attempts.get(session.hash());
        if (attempt != null && attempt.number == session.txnNumber()) {
            release(attempt.holds);
        }
    }

    private Attempt latest(Session session, long now) {
        Attempt attempt = attempts.getOrAdd(session.hash(), Attempt::new, quietest -> {
            leave(quietest.holds, now);
            leave(quietest.inherited, now);
        });
        if (attempt.number < session.txnNumber()) {
            // The server aborts a transaction when its session moves on.
            abort(attempt, !Boolean.FALSE.equals(attempt.repeatable), now);
            leave(attempt.holds, now);
            attempt.number = session.txnNumber();
            attempt.began = now;
            attempt.open = session.transaction();
            attempt.bringsIds = false;
            attempt.repeatable = null;
        }
        return attempt;
    }

    /** Only a client's ids come again: the proxy and the server make new ones for each transaction. */
    private void abort(Attempt attempt, boolean repeatable, long now) {
        if (!attempt.open) {
            return;
        }
        attempt.open = false;
        if (repeatable && attempt.bringsIds) {
            attempt.holds.values().forEach(hold -> keepLowest(attempt.inherited, hold, now + grace));
            attempt.holds.clear();
        } else {
            release(attempt.holds);
        }
    }

    private void leave(Map<Gate, Hold> holds, long now) {
        holds.values().forEach(hold -> hold.leaveUntil(now + grace));
        holds.clear();
    }

    private static void releaseAll(Attempt attempt) {
        release(attempt.holds);
        release(attempt.inherited);
    }

    private static void release(Map<Gate, Hold> holds) {
        holds.values().forEach(Hold::release);
        holds.clear();
    }

    private static void keepLowest(Map<Gate, Hold> kept, Hold hold, long until) {
        hold.lastUntil(until);
        Hold before = kept.put(hold.gate(), hold);
        if (before != null && before.isLiveBelow(hold)) {
            kept.put(hold.gate(), before);
            before.lastUntil(until);
            hold.release();
        } else if (before != null) {
            before.release();
        }
    }
}
