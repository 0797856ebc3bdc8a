package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Session;
import dev.oidproxy.proxy.internal.fence.Gate.Hold;
import dev.oidproxy.proxy.internal.fence.Standing.End;
import dev.oidproxy.proxy.internal.fence.Standing.Held;
import dev.oidproxy.proxy.internal.fence.Standing.Why;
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

    /** The ends in further sessions are not told to a fleet, which then waits until those transactions have expired. */
    private static final int MAX_ENDS = 300;

    /**
     * A driver that has lost one member aborts through another, and at once runs the transaction again. That looks like
     * an abort by choice, so in a fleet those too hold for a moment.
     */
    private static final long HANDOVER = 2000;

    private record Ended(End end, long time) {}

    /** A session does one thing at a time: its latest transaction or retryable write. */
    private static final class Attempt {
        final Map<Gate, Hold> holds = new HashMap<>();

        /** Of aborted transactions that this one may be repeating. */
        final Map<Gate, Hold> inherited = new HashMap<>();

        final long session;
        long number = Long.MIN_VALUE;
        long began;
        boolean open;
        boolean bringsIds;
        boolean endedElsewhere;

        /** Whether its driver will run it again; null until a statement fails. */
        @Nullable
        Boolean repeatable;

        Attempt(long session) {
            this.session = session;
        }
    }

    private final RecentMap<Long, Attempt> attempts = new RecentMap<>(MAX_SESSIONS);
    private final RecentMap<Long, Ended> ends = new RecentMap<>(MAX_ENDS);

    /** The number of each session's last retryable write that ran to its end. It may have been a retry. */
    private final RecentMap<Long, Long> succeeded = new RecentMap<>(MAX_SESSIONS);

    private final boolean inFleet;
    private long grace;
    private long longestTransaction;

    SessionHolds(boolean inFleet) {
        this.inFleet = inFleet;
    }

    void graceIs(long millis) {
        grace = millis;
    }

    boolean isEmpty() {
        return attempts.values().isEmpty();
    }

    void transactionsLastAtMost(long millis) {
        longestTransaction = millis;
        for (Attempt attempt : attempts.values()) {
            if (attempt.open && !attempt.endedElsewhere) {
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
                ended(attempt, 0, now);
            }
            // An abort that the server confirms was the client's choice. One that finds the transaction gone follows
            // an error, perhaps of a statement that the proxy does not read, and drivers run those again.
            case ABORTED -> {
                boolean repeatable = attempt.repeatable == null ? news.code() != 0 : attempt.repeatable;
                abort(attempt, repeatable, now);
                ended(attempt, now + (repeatable ? grace : handover()), now);
            }
            default -> {
                // A commit without a reply may not have reached the server, which then keeps the transaction open.
                if (news.code() != 0) {
                    attempt.holds.values().forEach(hold -> hold.lastUntil(now + grace));
                    ended(attempt, now + grace, now);
                }
            }
        }
    }

    private long handover() {
        return inFleet ? Math.min(HANDOVER, grace) : 0;
    }

    private void ended(Attempt attempt, long until, long now) {
        if (inFleet) {
            remember(new End(attempt.session, attempt.number, until), now);
        }
    }

    private void remember(End end, long now) {
        Ended before = ends.get(end.session());
        ends.put(end.session(), new Ended(before == null ? end : End.later(before.end(), end), now));
    }

    /** Takes the ends that the fleet has seen, and tells it of those that it is waiting for. */
    void follow(FleetBound fleet, long now) {
        fleet.endsOfStopped().forEach(end -> remember(end, now));
        for (Session retry : fleet.retries()) {
            Long number = succeeded.get(retry.hash());
            if (number != null && number >= retry.txnNumber()) {
                remember(new End(retry.hash(), retry.txnNumber(), 0), now);
            }
        }
        Map<Long, End> elsewhere = fleet.ends();
        for (Attempt attempt : attempts.values()) {
            End end = attempt.holds.isEmpty() && attempt.inherited.isEmpty() ? null : elsewhere.get(attempt.session);
            if (end == null || end.number() < attempt.number) {
                continue;
            }
            if (end.until() == 0) {
                attempt.open = false;
                releaseAll(attempt);
            } else if (attempt.open) {
                attempt.endedElsewhere = true;
                attempt.holds.values().forEach(hold -> hold.lastUntil(Math.min(hold.until(), end.until())));
            }
        }
    }

    /** Holds that have run out are told too, down to the oldest second. */
    void tell(StandingBuilder standing, long now, long oldest) {
        for (Attempt attempt : attempts.values()) {
            if (!attempt.holds.isEmpty() || !attempt.inherited.isEmpty()) {
                Session session = new Session(attempt.session, attempt.number, attempt.open);
                Why why = attempt.open ? Why.TRANSACTION : Why.RETRY;
                attempt.holds.values().removeIf(hold -> hold.second < oldest);
                attempt.inherited.values().removeIf(hold -> hold.second < oldest);
                attempt.holds.values().forEach(hold -> standing.holds.add(hold.as(why, session)));
                attempt.inherited.values().forEach(hold -> standing.holds.add(hold.as(Why.RERUN, session)));
            }
        }
        ends.values().removeIf(ended -> now - ended.time() > longestTransaction);
        ends.values().forEach(ended -> standing.ends.add(ended.end()));
    }

    /** The restart has cut its client off, so a transaction that is aborted now will be run again. */
    void restore(Held held, Session session, Hold hold, long now) {
        Attempt attempt = latest(session, now);
        attempt.bringsIds = true;
        attempt.repeatable = true;
        if (held.why() == Why.TRANSACTION) {
            attempt.began = held.until() - longestTransaction;
        }
        keepLowest(held.why() == Why.RERUN ? attempt.inherited : attempt.holds, hold, held.until());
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
        if (inFleet) {
            succeeded.put(session.hash(), session.txnNumber());
        }
        Attempt attempt = attempts.get(session.hash());
        if (attempt != null && attempt.number == session.txnNumber()) {
            release(attempt.holds);
        }
    }

    private Attempt latest(Session session, long now) {
        Attempt attempt = attempts.getOrAdd(session.hash(), () -> new Attempt(session.hash()), quietest -> {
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
            attempt.endedElsewhere = false;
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
        if (!attempt.bringsIds || (!repeatable && !inFleet)) {
            release(attempt.holds);
            return;
        }
        if (!repeatable) {
            // Earlier holds are not renewed, or a session that aborts steadily would keep the bound where it began.
            attempt.inherited.values().forEach(hold -> hold.leaveUntil(hold.until()));
            attempt.inherited.clear();
        }
        long until = now + (repeatable ? grace : handover());
        attempt.holds.values().forEach(hold -> keepLowest(attempt.inherited, hold, until));
        attempt.holds.clear();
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
