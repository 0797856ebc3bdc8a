package dev.oidproxy.proxy.internal.fleet;

import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.fence.FleetMember;
import dev.oidproxy.proxy.internal.fence.Standing;
import java.util.Optional;
import org.bson.BsonBinary;
import org.bson.BsonBoolean;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * One run's document in the store.
 *
 * @param clockOffset its own clock minus the store's
 * @param trouble what is wrong with it, in its own words; empty if nothing is
 * @param digest of the generators that it saw lately
 * @param readable false if its standing could not be read, and the most cautious one stands in
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed on.
record RunDocument(
        Identity who, FleetMember member, long clockOffset, String trouble, byte[] digest, boolean readable) {
    static final String SEEN = "seen";

    /** All but its id and its time, which the store sets. */
    BsonDocument fields() {
        return new BsonDocument("address", new BsonString(who.address()))
                .append("version", new BsonString(who.version()))
                .append("lease", new BsonInt64(member.lease()))
                .append("stopped", BsonBoolean.valueOf(member.stopped()))
                .append("clockOffset", new BsonInt64(clockOffset))
                .append("trouble", new BsonString(trouble))
                .append("digest", new BsonBinary(digest))
                .append("standing", new BsonString(member.standing().toJson()));
    }

    /**
     * Empty if it is not a run's.
     *
     * @param assumed the settings of a run whose own cannot be read
     */
    static Optional<RunDocument> of(BsonDocument document, Settings.Fence assumed) {
        if (!document.isString("_id") || !(document.get(SEEN) instanceof BsonDateTime seen)) {
            return Optional.empty();
        }
        Standing standing;
        boolean readable = true;
        try {
            standing = Standing.parse(text(document, "standing"));
        } catch (IllegalArgumentException e) {
            standing = Standing.unknown(seen.getValue(), assumed);
            readable = false;
        }
        Identity who = new Identity(text(document, "_id"), text(document, "address"), text(document, "version"));
        boolean stopped = BsonBoolean.TRUE.equals(document.get("stopped"));
        return Optional.of(new RunDocument(
                who,
                new FleetMember(who.run(), seen.getValue(), number(document, "lease"), stopped, standing),
                number(document, "clockOffset"),
                text(document, "trouble"),
                document.get("digest") instanceof BsonBinary digest ? digest.getData() : new byte[0],
                readable));
    }

    private static String text(BsonDocument document, String field) {
        return document.get(field) instanceof BsonString text ? text.getValue() : "";
    }

    private static long number(BsonDocument document, String field) {
        BsonValue value = document.get(field);
        return value != null && value.isNumber() ? value.asNumber().longValue() : 0;
    }

    /** Nothing in it holds a bound any more, and a while has passed in which an operator could see that it is gone. */
    boolean isSpentAt(long now) {
        long maxHold = member.standing().settings().maxHold().toMillis();
        return now - member.seen() > member.lease() + maxHold + 60_000;
    }
}
