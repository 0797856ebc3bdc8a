package dev.oidproxy.sources.internal.files;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.internal.lists.StoredId;
import dev.oidproxy.objectid.IdText;
import dev.oidproxy.objectid.Oid;
import java.util.Map;
import java.util.Optional;
import org.bson.BsonReader;
import org.bson.BsonType;
import org.bson.json.JsonReader;

/** Reads the value of an {@code _id} from BSON, Extended JSON or a shell's syntax. */
final class IdValues {
    /** What mongosh prints and {@link JsonReader} does not read. */
    private static final Map<String, IdType> MONGOSH_TYPES = Map.of(
            "Long(", IdType.LONG,
            "Int32(", IdType.INT,
            "Double(", IdType.DOUBLE,
            "Decimal128(", IdType.DECIMAL,
            "Timestamp(", IdType.TIMESTAMP,
            "Binary.", IdType.BINARY,
            "`", IdType.STRING);

    private IdValues() {}

    /** Takes the value before which the reader stands. */
    static StoredId read(BsonReader reader) {
        BsonType type = reader.getCurrentBsonType();
        if (type == BsonType.OBJECT_ID) {
            return new StoredId(
                    IdType.OBJECT_ID, Oid.parse(reader.readObjectId().toHexString()));
        }
        if (type == BsonType.STRING) {
            return StoredId.of(Oid.isHex(reader.readString()) ? IdType.HEX_STRING : IdType.STRING);
        }
        reader.skipValue();
        return StoredId.of(IdType.ofBson((byte) type.getValue()));
    }

    /** Empty if the text is no value. */
    static Optional<StoredId> parse(String value) {
        for (Map.Entry<String, IdType> printed : MONGOSH_TYPES.entrySet()) {
            if (value.startsWith(printed.getKey())) {
                return Optional.of(StoredId.of(printed.getValue()));
            }
        }
        try (JsonReader json = new JsonReader(value + " ")) {
            return switch (json.readBsonType()) {
                case END_OF_DOCUMENT -> Optional.empty();
                case DOCUMENT -> Optional.of(StoredId.of(IdType.OBJECT));
                case STRING -> Optional.of(ofString(json.readString()));
                default -> Optional.of(read(json));
            };
        } catch (RuntimeException unreadable) {
            // JsonReader refuses text with exceptions of many kinds, and their messages name no line.
            return Optional.empty();
        }
    }

    /** A program that prints ids as text may keep their wrapper: {@code "ObjectId('...')"}. */
    private static StoredId ofString(String text) {
        return IdText.parse(text)
                .map(digits -> new StoredId(IdType.HEX_STRING, digits))
                .orElseGet(() -> StoredId.of(IdType.STRING));
    }
}
