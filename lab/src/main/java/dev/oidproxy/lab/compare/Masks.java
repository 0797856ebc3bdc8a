package dev.oidproxy.lab.compare;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.bson.BsonObjectId;
import org.bson.BsonValue;
import org.bson.types.ObjectId;

/** Hides what must differ between two runs of a scenario, and nothing else. */
final class Masks {
    /** Built-in scenarios choose their ids from this range, or send the id of all zeros. */
    private static final String CHOSEN_PREFIX = "5f000000c11e47c11e";

    private static final ObjectId ZERO = new ObjectId(new byte[12]);
    private static final Duration RECENT = Duration.ofHours(6);
    private static final Pattern HEX_ID = Pattern.compile("\\b[0-9a-f]{24}\\b");
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern ADDRESS_FIELD = Pattern.compile("(hosts|passives|arbiters)\\.\\d+|primary|me");
    private static final Set<String> PASSING_FIELDS = Set.of(
            "connectionId", "topologyVersion.counter", "$clusterTime.signature.hash", "recoveryToken.recoveryShardId");

    private final String database;
    private final long serverMillis;
    private final Set<String> shards;
    private final Set<BsonValue> sent = new HashSet<>();

    /** Numbering generated ids, and not blanking them, still shows one that is repeated or misreported. */
    private final Map<ObjectId, Integer> numbers = new HashMap<>();

    /** @param shards the shards that hold the scratch databases, which need not be the same one */
    Masks(String database, long serverMillis, Set<String> shards) {
        this.shards = shards;
        this.database = database;
        this.serverMillis = serverMillis;
    }

    static BsonObjectId chosenId(int number) {
        return new BsonObjectId(new ObjectId(CHOSEN_PREFIX + "%06x".formatted(number)));
    }

    /** The ids and times in this value come from the client, so they must come back exactly. */
    void neverHide(BsonValue value) {
        if (value.isDocument()) {
            value.asDocument().values().forEach(this::neverHide);
        } else if (value.isArray()) {
            value.asArray().forEach(this::neverHide);
        } else if (value.isObjectId() || value.isDateTime() || value.isTimestamp()) {
            sent.add(value);
        }
    }

    boolean isGenerated(ObjectId id) {
        return !id.equals(ZERO) && !id.toHexString().startsWith(CHOSEN_PREFIX) && !sent.contains(new BsonObjectId(id));
    }

    static boolean isMemberAddress(String replyField) {
        return ADDRESS_FIELD.matcher(replyField).matches();
    }

    /** What to show for a field of a reply that belongs to one connection, cursor or shard. */
    static Optional<String> ofReplyField(String field, BsonValue value) {
        if (isMemberAddress(field)) {
            return Optional.of("(a member's address)");
        }
        boolean liveCursor =
                field.equals("cursor.id") && value.isInt64() && value.asInt64().getValue() != 0;
        return liveCursor || PASSING_FIELDS.contains(field)
                ? Optional.of("(some " + Transcript.typeName(value) + ")")
                : Optional.empty();
    }

    /** What to show for an id or a time that was made during the run. */
    Optional<String> ofValue(BsonValue value) {
        if (value.isObjectId() && isGenerated(value.asObjectId().getValue())) {
            return Optional.of(numbered(value.asObjectId().getValue()));
        }
        boolean recent = (value.isDateTime() && isRecent(value.asDateTime().getValue()))
                || (value.isTimestamp()
                        && isRecent(Integer.toUnsignedLong(value.asTimestamp().getTime()) * 1000));
        return recent && !sent.contains(value)
                ? Optional.of("(the current " + Transcript.typeName(value) + ")")
                : Optional.empty();
    }

    private boolean isRecent(long millis) {
        return millis > serverMillis - RECENT.toMillis() && millis < serverMillis + RECENT.toMillis();
    }

    String inText(String text) {
        return text.replace(database, "(scratch)");
    }

    /** Error messages also quote ids, sessions, collections' UUIDs and shards. */
    String inErrorMessage(String text) {
        String masked = UUID.matcher(inText(text)).replaceAll("(a UUID)");
        for (String shard : shards) {
            masked = masked.replaceAll("\\b" + Pattern.quote(shard) + "\\b", "(its home)");
        }
        return HEX_ID.matcher(masked).replaceAll(hex -> {
            ObjectId id = new ObjectId(hex.group());
            return isGenerated(id) ? numbered(id) : hex.group();
        });
    }

    private String numbered(ObjectId id) {
        numbers.putIfAbsent(id, numbers.size() + 1);
        return "(generated ObjectId " + numbers.get(id) + ")";
    }
}
