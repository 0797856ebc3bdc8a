package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.codec.Status;
import java.util.Set;

/** What a server's error says about whether the write happened. */
final class ErrorCodes {
    static final int NO_SUCH_TRANSACTION = 251;

    /**
     * Command errors that come before any document is written: the request was malformed, not allowed or out of date.
     * Any other may have cut a batch short.
     */
    private static final Set<Integer> REFUSED = Set.of(
            2, 9, 13, 14, 15, 16, 18, 20, 22, 59, 72, 73, 79, 225, 251, 263, 322, 323, 352, 391, 10334, 40413, 40414,
            40415, 40422, 40423, 40430, 40431, 40433, 40571, 40587, 498870);

    /**
     * Command errors that come before a single write, but could come between two of a batch: the server is not primary,
     * or {@code findAndModify} has met an immutable field, a validator or a duplicate key.
     */
    private static final Set<Integer> REFUSED_ONE = Set.of(10107, 13435, 13436, 66, 121, 11000);

    /** Write errors that tell of a lost connection, a time limit or an interruption, mostly between mongos and a shard. */
    private static final Set<Integer> INTERRUPTED = Set.of(
            6, 7, 50, 64, 83, 89, 90, 91, 133, 189, 202, 262, 279, 9001, 10107, 11600, 11601, 11602, 13435, 13436);

    private ErrorCodes() {}

    /** For a command error. */
    static boolean wroteNothing(Status status, int statements) {
        return REFUSED.contains(status.code())
                || (statements == 1 && REFUSED_ONE.contains(status.code()))
                || status.labels().contains("NoWritesPerformed");
    }

    /** For a write error. */
    static boolean leavesDoubt(int code) {
        return INTERRUPTED.contains(code);
    }
}
