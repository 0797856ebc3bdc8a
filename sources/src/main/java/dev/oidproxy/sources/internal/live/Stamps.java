package dev.oidproxy.sources.internal.live;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.bson.BsonTimestamp;

/** The timestamps that order a deployment's writes: a second, and a number within it. */
final class Stamps {
    private Stamps() {}

    static BsonTimestamp firstOf(long second) {
        return new BsonTimestamp(Math.max(1, Math.min(second, Oid.MAX_SECONDS)) << 32);
    }

    static BsonTimestamp lastOf(long second) {
        return new BsonTimestamp(firstOf(second).getValue() | 0xffff_ffffL);
    }

    static long second(BsonTimestamp stamp) {
        return stamp.getValue() >>> 32;
    }

    /** Stands in for a missing wall time. It is the last moment of the second, so that no lag is understated. */
    static long micros(BsonTimestamp stamp) {
        return (second(stamp) + 1) * Micros.SECOND - 1;
    }

    static BsonTimestamp earlier(BsonTimestamp one, BsonTimestamp other) {
        return one.compareTo(other) <= 0 ? one : other;
    }

    static BsonTimestamp later(BsonTimestamp one, BsonTimestamp other) {
        return one.compareTo(other) >= 0 ? one : other;
    }

    /** How far the second is on the way from the first to the last. */
    static double fraction(BsonTimestamp first, BsonTimestamp at, BsonTimestamp last) {
        return Math.max(0, Math.min(1, (second(at) - second(first)) / (second(last) - second(first) + 1.0)));
    }

    /** For a sentence, in a form that {@code --from} takes. */
    static String text(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    static String text(BsonTimestamp stamp) {
        return text(Instant.ofEpochSecond(second(stamp)));
    }
}
