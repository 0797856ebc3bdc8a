package dev.oidproxy.lab.demo;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonObjectId;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.Document;

/** The same number of keys of each kind, inserted directly so that only the server's work differs. */
record IndexCost(Keys oneGenerator, Keys manyGenerators, Keys uuid, Keys guid) implements Measurement {
    static final int DOCUMENTS = 200_000;
    private static final int BATCH = 1000;
    private static final int GENERATORS = 100;

    /** @param atRightEdge how many keys were higher than all before them */
    record Keys(String name, int atRightEdge, long indexBytes, long perSecond) {}

    /** @param order text that sorts as the server sorts the value */
    private record Key(BsonValue value, String order) {
        static Key of(Oid id) {
            return new Key(new BsonObjectId(Ids.toDriver(id)), id.toString());
        }

        static Key binary(UUID uuid) {
            return new Key(new BsonBinary(uuid), uuid.toString());
        }

        static Key text(UUID uuid) {
            String digits = uuid.toString().replace("-", "");
            return new Key(new BsonString(digits), digits);
        }
    }

    static IndexCost measure(Stage stage) throws IOException {
        // Else the first kind would pay for compiling the driver's code.
        insert(stage, "warm-up", objectIds(1), DOCUMENTS / 4);
        return new IndexCost(
                insert(stage, "ObjectId, one generator", objectIds(1), DOCUMENTS),
                insert(stage, "ObjectId, " + GENERATORS + " generators", objectIds(GENERATORS), DOCUMENTS),
                insert(stage, "random UUID, 16 bytes", () -> Key.binary(UUID.randomUUID()), DOCUMENTS),
                insert(stage, "GUID string, 32 characters", () -> Key.text(UUID.randomUUID()), DOCUMENTS));
    }

    /** Counters start in the lower half, since a wrap is the subject of another experiment. */
    private static Supplier<Key> objectIds(int count) {
        Random random = new Random();
        List<IdGenerator> generators = Stream.generate(() -> new IdGenerator(
                        IdScheme.STANDARD, random.nextLong(), random.nextInt(Oid.LAP / 2), InstantSource.system()))
                .limit(count)
                .toList();
        return () -> Key.of(generators.get(random.nextInt(count)).next());
    }

    private static Keys insert(Stage stage, String name, Supplier<Key> keys, int count) throws IOException {
        MongoCollection<BsonDocument> collection = stage.database().getCollection("index", BsonDocument.class);
        String highest = "";
        int atRightEdge = 0;
        long nanos = 0;
        for (int done = 0; done < count; done += BATCH) {
            List<BsonDocument> batch = new ArrayList<>();
            for (int i = 0; i < BATCH; i++) {
                Key key = keys.get();
                if (key.order().compareTo(highest) > 0) {
                    highest = key.order();
                    atRightEdge++;
                }
                batch.add(new BsonDocument("_id", key.value()));
            }
            long began = System.nanoTime();
            stage.whileOpen(() -> collection.insertMany(batch));
            nanos += System.nanoTime() - began;
        }
        long indexBytes = indexBytes(stage.database());
        collection.drop();
        return new Keys(name, atRightEdge, indexBytes, Math.round(count * 1e9 / nanos));
    }

    /** The size is that of the file. A full validation writes it out and, unlike fsync, touches only this collection. */
    private static long indexBytes(MongoDatabase database) {
        database.runCommand(Document.parse("{validate: 'index', full: true}"));
        return database.runCommand(new Document("collStats", "index"))
                .get("totalIndexSize", Number.class)
                .longValue();
    }

    @Override
    public void print(Screen screen) {
        screen.text(
                "%,d documents with nothing but an _id, in batches of %,d, straight to the server. The %d generators are"
                        + " simulated in one process. A key is at the right edge if it is the highest so far.",
                DOCUMENTS, BATCH, GENERATORS);
        screen.table(
                "key|at the right edge|_id index on disk|inserts a second",
                List.of(oneGenerator, manyGenerators, uuid, guid),
                keys -> List.of(
                        keys.name(),
                        Screen.percent(keys.atRightEdge(), DOCUMENTS),
                        String.format(Locale.ROOT, "%.1f MB", keys.indexBytes() / (double) (1 << 20)),
                        keys.perSecond()));
        screen.text(
                "Many generators miss the very edge, but all write within the current second's keys, while random keys"
                        + " land anywhere. These indexes fit in memory; the rates say nothing of one that does not.");
    }
}
