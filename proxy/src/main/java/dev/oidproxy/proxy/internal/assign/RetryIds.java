package dev.oidproxy.proxy.internal.assign;

import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.WriteCommand;
import java.util.function.Supplier;

/**
 * The ids of each session's latest retryable write, so that a retry gets them again. A server recognises a retry by
 * position and keeps the first ids; a cluster sharded by hashed {@code _id} would store new ones a second time.
 */
final class RetryIds {
    /** At about 250 bytes each. The session that has been quiet longest is forgotten. */
    private static final int MAX_SESSIONS = 50_000;

    /** A write that leaves out more namespaces than this is not remembered, which bounds an entry's size. */
    private static final int MAX_SKIPPED = 8;

    private record Remembered(long txnNumber, long shape, Assignment plan, FirstTry firstTry) {}

    private final RecentMap<Long, Remembered> sessions = new RecentMap<>(MAX_SESSIONS);

    synchronized Assignment planFor(Session session, long shape, Supplier<Assignment> newPlan) {
        Remembered latest = sessions.get(session.hash());
        if (latest != null && latest.txnNumber() >= session.txnNumber()) {
            if (latest.txnNumber() > session.txnNumber() || latest.shape() != shape) {
                return newPlan.get();
            }
            latest.firstTry().repeat();
            return latest.plan();
        }
        Assignment plan = newPlan.get();
        if (plan.skipped().size() > MAX_SKIPPED) {
            return plan;
        }
        FirstTry firstTry = new FirstTry();
        Assignment shared = new Assignment(plan.ids(), plan.skipped(), null, firstTry);
        sessions.put(session.hash(), new Remembered(session.txnNumber(), shape, shared, firstTry));
        return shared;
    }

    /**
     * A hash of the namespaces, the number of documents, and which of them lack ids. A client that numbers its
     * statements itself may send several writes under one {@code txnNumber}, so those numbers count too.
     */
    static long shape(WriteCommand command, Document body) {
        long hash = mix(body.get("stmtIds").document().fingerprint(), (int)
                body.get("stmtId").number(0));
        hash = mix(hash, command.statements());
        for (Span span : command.spans()) {
            if (Assignment.lacksId(span)) {
                hash = mix(mix(hash, span.index()), span.kind() == Span.Kind.MISSING ? span.count() : -span.count());
                hash = mix(hash, span.namespace().hashCode());
            }
        }
        return hash;
    }

    private static long mix(long hash, int value) {
        return Long.rotateLeft(hash * 0x9e3779b97f4a7c15L, 29) + value;
    }

    /** Whether the ids that an earlier try stored are the remembered ones. */
    static final class FirstTry {
        private boolean repeated;
        private boolean doubted;
        private boolean silent;

        /** The tries through this proxy that may have written. */
        private int tries = 1;

        private synchronized void repeat() {
            repeated = true;
            tries++;
        }

        synchronized void refused() {
            tries--;
        }

        synchronized boolean isRepeated() {
            return repeated;
        }

        /** The first try decides, so that all are logged alike and can be matched. */
        synchronized void silence() {
            silent |= !repeated;
        }

        synchronized boolean isSilent() {
            return silent;
        }

        /** Some try went to the server without these ids. */
        synchronized void doubt() {
            doubted = true;
        }

        /** Asked when a reply says that an earlier try did some of the work. */
        synchronized boolean hadTheseIds() {
            if (tries == 1) {
                // No other try from this proxy can have written, so the earlier one came another way.
                doubt();
            }
            return !doubted;
        }
    }
}
