package dev.oidproxy.codec.internal;

import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * What a filter, or a part of one, says about {@code _id}.
 *
 * @param range holds every ObjectId that can match
 * @param filtered whether an id in the range can fail to match
 * @param given whether only ids that it names can match, or none that is an ObjectId
 */
record IdCondition(IdInterval range, boolean filtered, boolean given) {
    static final IdCondition NONE = new IdCondition(IdInterval.ALL, false, false);
    static final IdCondition UNKNOWN = new IdCondition(IdInterval.ALL, true, false);
    private static final IdCondition GIVEN = new IdCondition(IdInterval.ALL, true, true);

    /** It matches ids of another type only. */
    static final IdCondition NO_OBJECT_ID = new IdCondition(IdInterval.below(Oid.firstOf(0), false), true, true);

    static IdCondition of(IdInterval range) {
        return new IdCondition(range, false, false);
    }

    /** The id is null if it is not one ObjectId. */
    static IdCondition given(@Nullable Oid id) {
        return id == null ? GIVEN : new IdCondition(new IdInterval(id, true, id, true), false, true);
    }

    /** For {@code $gt}, {@code $gte}, {@code $lt} and {@code $lte}. */
    static IdCondition compared(String operator, Oid id) {
        boolean inclusive = operator.endsWith("e");
        return of(operator.startsWith("$g") ? IdInterval.above(id, inclusive) : IdInterval.below(id, inclusive));
    }

    IdCondition and(IdCondition other) {
        return new IdCondition(range.and(other.range), filtered || other.filtered, given || other.given);
    }

    IdCondition or(IdCondition other) {
        if (equals(NO_OBJECT_ID) || other.equals(NO_OBJECT_ID)) {
            return equals(NO_OBJECT_ID) ? other : this;
        }
        // The two may leave a gap between them.
        return new IdCondition(range.or(other.range), true, given && other.given);
    }

    IdCondition not() {
        IdInterval rest = filtered || given ? null : range.complement();
        return rest == null ? UNKNOWN : of(rest);
    }
}
