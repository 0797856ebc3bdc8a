package dev.oidproxy.audit;

import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * Documents that follow each other in a write and shared one fate. Their ids have one second, one generator and
 * consecutive counters; a counter wrap starts a new run.
 *
 * @param first null if the ids are unknown or not ObjectIds
 * @param code the code of the write error that refused them, else 0
 * @param duplicateId whether that error was a duplicate key on {@code _id}
 * @param retried whether the server said that an earlier try had already stored them
 */
public record Run(
        @Nullable Oid first,
        int count,
        IdType type,
        Origin origin,
        Outcome outcome,
        int code,
        boolean duplicateId,
        boolean retried) {

    public static Run of(@Nullable Oid first, int count, Origin origin, Outcome outcome) {
        return new Run(first, count, IdType.OBJECT_ID, origin, outcome, 0, false, false);
    }

    /** Whether the two can be one run. */
    public boolean isContinuedBy(Run next) {
        return slice(count, next.count).equals(next) && (next.first == null || next.first.counter() != 0);
    }

    /** So many of its documents, from this position on. */
    public Run slice(int from, int length) {
        return new Run(
                first == null ? null : first.plus(from), length, type, origin, outcome, code, duplicateId, retried);
    }
}
