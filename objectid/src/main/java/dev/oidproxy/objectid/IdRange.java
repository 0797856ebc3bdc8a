package dev.oidproxy.objectid;

import java.time.Instant;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ids from one up to but not including another. A null end is open. */
public record IdRange(@Nullable Oid from, @Nullable Oid to) {

    /** Ids hold whole seconds, so a fraction widens the range to the second that contains it. */
    public static IdRange between(@Nullable Instant from, @Nullable Instant to) {
        if (from != null && to != null && !from.isBefore(to)) {
            throw new IllegalArgumentException("the range is empty: its end, " + to
                    + ", is not included and must be later than its start, " + from);
        }
        return new IdRange(
                from == null ? null : bound(from.getEpochSecond(), from),
                to == null ? null : bound(to.getEpochSecond() + Integer.signum(to.getNano()), to));
    }

    /** A filter for mongosh. */
    public String shellFilter() {
        return "{_id: " + conditions("$gte: ", "$lt: ", id -> "ObjectId(\"" + id + "\")") + "}";
    }

    /** A filter in Extended JSON, for the {@code --query} of mongoexport and mongodump. */
    public String jsonFilter() {
        return "{\"_id\": " + conditions("\"$gte\": ", "\"$lt\": ", id -> "{\"$oid\": \"" + id + "\"}") + "}";
    }

    private String conditions(String atLeast, String below, Function<Oid, String> literal) {
        StringJoiner conditions = new StringJoiner(", ", "{", "}");
        if (from != null) {
            conditions.add(atLeast + literal.apply(from));
        }
        if (to != null) {
            conditions.add(below + literal.apply(to));
        }
        return conditions.toString();
    }

    private static Oid bound(long seconds, Instant time) {
        if (seconds < 0 || seconds > Oid.MAX_SECONDS) {

            throw new IllegalArgumentException(time + " is out of range: an ObjectId holds times from " + Instant.EPOCH
                    + " to " + Instant.ofEpochSecond(Oid.MAX_SECONDS));
        }
        return Oid.firstOf(seconds);
    }
}
