package dev.oidproxy.bench.fleet;

import com.mongodb.MongoException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.Text;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.faults.Period;
import dev.oidproxy.bench.fleet.Evidence.Call;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.codecs.DocumentCodec;
import org.bson.types.ObjectId;

/** An application that leaves retries to its driver, and after an error goes on with new documents. */
final class Writer {
    private static final int LARGEST_BATCH = 10;
    private static final int MOST_STATEMENTS = 4;
    private static final int LONGEST_THOUGHT_MILLIS = 900;

    enum Kind {
        INSERTS_WITH_IDS(false, true, 200),
        INSERTS_WITHOUT_IDS(false, false, 200),
        TRANSACTIONS_WITH_IDS(true, true, 1500),
        TRANSACTIONS_WITHOUT_IDS(true, false, 1500);

        final boolean transactions;
        final boolean ids;
        final int longestRestMillis;

        Kind(boolean transactions, boolean ids, int longestRestMillis) {
            this.transactions = transactions;
            this.ids = ids;
            this.longestRestMillis = longestRestMillis;
        }
    }

    private final Kind kind;
    private final MongoClient client;
    private final MongoCollection<RawBsonDocument> collection;
    private final SplittableRandom random;

    Writer(Kind kind, MongoClient client, SplittableRandom random) {
        this.kind = kind;
        this.client = client;
        // The driver adds no id to a raw document.
        this.collection = Database.collection(client).withDocumentClass(RawBsonDocument.class);
        this.random = random;
    }

    Call write(long number) {
        long began = Period.now();
        int acknowledged;
        try {
            acknowledged = kind.transactions ? transact(number) : insert(number);
        } catch (MongoException outcomeUnknown) {
            acknowledged = 0;
        }
        return new Call(Text.label(kind), Period.since(began), acknowledged);
    }

    void rest() {
        Wait.millis(random.nextInt(kind.longestRestMillis));
    }

    private int insert(long number) {
        List<RawBsonDocument> documents = batch(number);
        collection.insertMany(documents);
        return documents.size();
    }

    private int transact(long number) {
        try (ClientSession session = client.startSession()) {
            return session.withTransaction(() -> {
                int count = 0;
                for (int left = 1 + random.nextInt(MOST_STATEMENTS); left > 0; left--) {
                    List<RawBsonDocument> documents = batch(number);
                    collection.insertMany(session, documents);
                    count += documents.size();
                    Wait.millis(random.nextInt(LONGEST_THOUGHT_MILLIS));
                }
                return count;
            });
        }
    }

    private List<RawBsonDocument> batch(long number) {
        int size = random.nextBoolean() ? 1 : 1 + random.nextInt(LARGEST_BATCH);
        return Stream.generate(() -> document(number)).limit(size).toList();
    }

    private RawBsonDocument document(long number) {
        Document document = kind.ids ? new Document("_id", new ObjectId()) : new Document();
        document.append(Database.CALL, number).append(Database.SENT, Period.now());
        return new RawBsonDocument(document, new DocumentCodec());
    }
}
