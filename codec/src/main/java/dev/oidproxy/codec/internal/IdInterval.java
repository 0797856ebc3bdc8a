package dev.oidproxy.codec.internal;

import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/** The ObjectIds between two ends. A null end is open. */
public record IdInterval(
        @Nullable Oid lower,
        boolean lowerInclusive,
        @Nullable Oid upper,
        boolean upperInclusive) {
    public static final IdInterval ALL = new IdInterval(null, false, null, false);

    public static IdInterval above(Oid lower, boolean inclusive) {
        return new IdInterval(lower, inclusive, null, false);
    }

    public static IdInterval below(Oid upper, boolean inclusive) {
        return new IdInterval(null, false, upper, inclusive);
    }

    public boolean hasEnd() {
        return lower != null || upper != null;
    }

    /** The ids that are in both. */
    public IdInterval and(IdInterval other) {
        return between(startsBefore(other) ? other : this, endsAfter(other) ? other : this);
    }

    /** The least interval that holds both. */
    IdInterval or(IdInterval other) {
        return between(startsBefore(other) ? this : other, endsAfter(other) ? this : other);
    }

    /** All other ids; null unless exactly one end is open, since only then are they an interval. */
    @Nullable
    IdInterval complement() {
        if (lower != null) {
            return upper == null ? below(lower, !lowerInclusive) : null;
        }
        return upper == null ? null : above(upper, !upperInclusive);
    }

    /** The first second whose ids all lie above the interval; {@link Long#MAX_VALUE} if it has no upper end. */
    public long secondAfter() {
        if (upper == null) {
            return Long.MAX_VALUE;
        }
        return upper.seconds() + (upperInclusive || upper.tail() != 0 ? 1 : 0);
    }

    private static IdInterval between(IdInterval start, IdInterval end) {
        return new IdInterval(start.lower, start.lowerInclusive, end.upper, end.upperInclusive);
    }

    private boolean startsBefore(IdInterval other) {
        if (lower == null || other.lower == null) {
            return lower == null;
        }
        return lower.equals(other.lower) ? lowerInclusive : lower.isBelow(other.lower);
    }

    private boolean endsAfter(IdInterval other) {
        if (upper == null || other.upper == null) {
            return upper == null;
        }
        return upper.equals(other.upper) ? upperInclusive : other.upper.isBelow(upper);
    }
}
