package dev.oidproxy.bench.faults;

import com.mongodb.MongoBulkWriteException;
import com.mongodb.MongoException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import com.mongodb.client.model.bulk.ClientNamespacedWriteModel;
import dev.oidproxy.lab.wire.Documents;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonObjectId;
import org.bson.RawBsonDocument;

/** Writes in one way through the Java driver, and says what the driver told it. */
final class Writer {
    static final String OPERATION = "operation";
    static final String POSITION = "position";
    /** The collections' validator turns away a document that has this field. */
    static final String UNWELCOME = "unwelcome";

    private static final int DOCUMENT_SIZE = 200;

    private final WriterKind kind;
    private final MongoClient client;
    private final MongoCollection<BsonDocument> collection;
    private final MongoCollection<RawBsonDocument> raw;
    private final RandomGenerator random;

    Writer(WriterKind kind, MongoClient client, RandomGenerator random) {
        this.kind = kind;
        this.client = client;
        this.collection = client.getDatabase(Evidence.DATABASE).getCollection(kind.collection(), BsonDocument.class);
        this.raw = collection.withDocumentClass(RawBsonDocument.class);
        this.random = random;
    }

    /** Drivers add no id to a raw document. */
    static RawBsonDocument withoutId(long operation, int position) {
        return Documents.padded(label(operation, position), DOCUMENT_SIZE);
    }

    private static BsonDocument label(long operation, int position) {
        return new BsonDocument(OPERATION, new BsonInt64(operation)).append(POSITION, new BsonInt32(position));
    }

    Operation write(long number) {
        long began = Period.now();
        int acknowledged;
        try {
            acknowledged = send(number, 1 + random.nextInt(kind.mostDocuments));
        } catch (MongoBulkWriteException e) {
            boolean confirmed = e.getWriteConcernError() == null && kind != WriterKind.TRANSACTIONS;
            acknowledged = confirmed ? e.getWriteErrors().get(0).getIndex() : 0;
        } catch (MongoException e) {
            acknowledged = 0;
        }
        return new Operation(number, kind.collection(), acknowledged, Period.since(began));
    }

    /** Returns how many documents were acknowledged. */
    private int send(long number, int count) {
        switch (kind) {
            case DRIVER_IDS -> collection.insertOne(label(number, 0));
            case NO_IDS -> raw.insertOne(withoutId(number, 0));
            case RETRIES, SNAPPY, ZLIB, ZSTD -> raw.insertMany(withoutIds(number, 0, count));
            case BATCHES -> raw.insertMany(mixed(number, count));
            case UPSERTS ->
                // The filter names no id, which leaves it to the server.
                collection.updateOne(label(number, 0), Updates.inc("tries", 1), new UpdateOptions().upsert(true));
            case BULK_WRITES ->
                client.bulkWrite(withoutIds(number, 0, count).stream()
                        .map(document -> ClientNamespacedWriteModel.insertOne(collection.getNamespace(), document))
                        .toList());
            case TRANSACTIONS -> {
                return transact(number, count);
            }
        }
        return count;
    }

    private int transact(long number, int count) {
        try (ClientSession session = client.startSession()) {
            session.startTransaction();
            collection.insertOne(session, label(number, 0));
            raw.insertMany(session, withoutIds(number, 1, count));
            if (random.nextInt(5) == 0) {
                session.abortTransaction();
                return 0;
            }
            session.commitTransaction();
            return 1 + count;
        }
    }

    private static List<RawBsonDocument> withoutIds(long number, int from, int count) {
        return IntStream.range(from, from + count)
                .mapToObj(position -> withoutId(number, position))
                .toList();
    }

    private List<RawBsonDocument> mixed(long number, int count) {
        int refused = random.nextInt(4 * count);
        int stretch = 1 + random.nextInt(count);
        return IntStream.range(0, count)
                .mapToObj(position -> {
                    BsonDocument extra = new BsonDocument();
                    if (position / stretch % 2 == 1) {
                        extra.put("_id", new BsonObjectId());
                    }
                    if (position == refused) {
                        extra.put(UNWELCOME, BsonBoolean.TRUE);
                    }
                    return Documents.join(withoutId(number, position), extra);
                })
                .toList();
    }
}
