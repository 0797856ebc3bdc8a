package dev.oidproxy.sources.internal.live;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.objectid.Oid;
import java.nio.ByteBuffer;
import org.bson.BsonBinaryReader;
import org.bson.BsonType;
import org.jspecify.annotations.Nullable;

/**
 * Documents that follow each other in one namespace, with one type of {@code _id}. ObjectIds have one second, one
 * generator and consecutive counters.
 *
 * @param first null unless they are ObjectIds
 */
public record Ids(String ns, IdType type, @Nullable Oid first, int count) {
    /** Takes the value of an {@code _id}, before which the reader stands. */
    static Ids read(String ns, BsonBinaryReader reader) {
        BsonType type = reader.getCurrentBsonType();
        if (type == BsonType.OBJECT_ID) {
            return new Ids(ns, IdType.OBJECT_ID, oid(reader.readObjectId().toByteArray()), 1);
        }
        if (type == BsonType.STRING) {
            return new Ids(ns, Oid.isHex(reader.readString()) ? IdType.HEX_STRING : IdType.STRING, null, 1);
        }
        reader.skipValue();
        return new Ids(ns, IdType.ofBson((byte) type.getValue()), null, 1);
    }

    /** Takes the document before which the reader stands. Null if it has no {@code _id}. */
    static @Nullable Ids ofDocument(String ns, BsonBinaryReader reader) {
        Ids id = null;
        reader.readStartDocument();
        while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
            if (reader.readName().equals("_id")) {
                id = read(ns, reader);
            } else {
                reader.skipValue();
            }
        }
        reader.readEndDocument();
        return id;
    }

    static Oid oid(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return new Oid(Integer.toUnsignedLong(buffer.getInt()), buffer.getLong());
    }

    Ids in(String namespace) {
        return ns.equals(namespace) ? this : new Ids(namespace, type, first, count);
    }

    /** Both as one, or null if the next do not continue these. A counter wrap begins a new run. */
    @Nullable
    Ids join(Ids next) {
        boolean follows = (first == null || next.first == null)
                ? (type == next.type && count <= Oid.MAX_COUNTER)
                : (next.first.seconds() == first.seconds()
                        && next.first.tail() == first.tail() + count
                        && next.first.counter() != 0);
        return follows && ns.equals(next.ns) ? new Ids(ns, type, first, count + next.count) : null;
    }
}
