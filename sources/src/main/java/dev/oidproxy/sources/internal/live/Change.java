package dev.oidproxy.sources.internal.live;

import java.util.HexFormat;
import org.bson.BsonBinaryReader;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** What matters of one event of a change stream, or only how far the stream has come. */
final class Change {
    /** All that is read here. The rest of the document's key is its shard key, which is contents. */
    static final BsonDocument FIELDS = BsonDocument.parse(
            "{operationType: 1, clusterTime: 1, wallTime: 1, ns: 1, to: 1, txnNumber: 1, 'documentKey._id': 1}");

    private final RawBsonDocument event;
    private String operation = "";
    private @Nullable BsonTimestamp stamp;
    private long wall = Long.MIN_VALUE;
    private String ns = "";
    private String target = "";
    private boolean transaction;
    private @Nullable Ids id;

    Change(RawBsonDocument event) {
        this.event = event;
        try (BsonBinaryReader reader =
                new BsonBinaryReader(event.getByteBuffer().asNIO())) {
            reader.readStartDocument();
            while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
                switch (reader.readName()) {
                    case "operationType" -> operation = reader.readString();
                    case "clusterTime" -> stamp = reader.readTimestamp();
                    case "wallTime" -> wall = reader.readDateTime();
                    case "ns" -> ns = namespace(reader);
                    case "to" -> target = namespace(reader);
                    case "documentKey" -> id = Ids.ofDocument(ns, reader);
                    case "txnNumber" -> {
                        transaction = true;
                        reader.skipValue();
                    }
                    default -> reader.skipValue();
                }
            }
        }
    }

    boolean isEvent() {
        return !operation.isEmpty();
    }

    /** Where a stream goes on after it. */
    BsonDocument token() {
        return event.getDocument("_id");
    }

    /** An empty batch has only a token, whose hex digits are a type byte and then the timestamp. */
    BsonTimestamp stamp() {
        return stamp != null
                ? stamp
                : new BsonTimestamp(
                        HexFormat.fromHexDigitsToLong(token().getString("_data").getValue(), 2, 18));
    }

    /** Servers before 6.0 give none. */
    boolean hasWallTime() {
        return wall != Long.MIN_VALUE;
    }

    long time() {
        return hasWallTime() ? wall * 1000 : Stamps.micros(stamp());
    }

    void giveTo(Inserts inserts) {
        if (operation.equals("insert") && id != null) {
            inserts.committed(id.in(ns), time(), transaction);
        } else if (operation.equals("drop") || operation.equals("dropDatabase")) {
            inserts.dropped(ns, time());
        } else if (operation.equals("rename")) {
            inserts.renamed(ns, target, time());
        }
    }

    private static String namespace(BsonBinaryReader reader) {
        String database = "";
        String collection = null;
        reader.readStartDocument();
        while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
            switch (reader.readName()) {
                case "db" -> database = reader.readString();
                case "coll" -> collection = reader.readString();
                default -> reader.skipValue();
            }
        }
        reader.readEndDocument();
        return collection == null ? database : database + "." + collection;
    }
}
