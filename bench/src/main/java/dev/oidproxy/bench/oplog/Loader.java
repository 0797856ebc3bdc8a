package dev.oidproxy.bench.oplog;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonObjectId;
import org.bson.types.ObjectId;

/** Inserts small documents whose ids come from five generators in turn. */
final class Loader {
    static final String DATABASE = "shop";
    static final String COLLECTION = "orders";

    private static final int GENERATORS = 5;
    private static final int BATCH = 1000;

    private final SplittableRandom random = new SplittableRandom(1);
    private final long[] generators =
            random.longs(GENERATORS, 1, Oid.MAX_GENERATOR).toArray();
    private final int[] counters = random.ints(GENERATORS, 0, Oid.LAP).toArray();
    private final int run;
    private long loaded;

    /** @param run how many ids a generator makes in its turn */
    Loader(int run) {
        this.run = run;
    }

    void fillTo(long total, String uri) {
        try (MongoClient client = MongoClients.create(uri)) {
            MongoCollection<BsonDocument> orders = client.getDatabase(DATABASE)
                    .getCollection(COLLECTION, BsonDocument.class)
                    .withWriteConcern(WriteConcern.W1);
            while (loaded < total) {
                long second = Instant.now().getEpochSecond();
                List<BsonDocument> batch = new ArrayList<>();
                for (; batch.size() < BATCH && loaded < total; loaded++) {
                    int turn = (int) (loaded / run % GENERATORS);
                    Oid id = Oid.of(second, generators[turn], counters[turn]++);
                    batch.add(new BsonDocument("_id", new BsonObjectId(new ObjectId(id.toString())))
                            .append("n", new BsonInt64(loaded)));
                }
                orders.insertMany(batch);
            }
        }
    }
}
