package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.compare.Fixtures.numbered;

import com.mongodb.MongoBulkWriteException;
import com.mongodb.MongoCompressor;
import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.InsertManyOptions;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.bulk.ClientNamespacedWriteModel;
import dev.oidproxy.lab.wire.Compressor;
import java.io.IOException;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** What an application does through the Java driver. */
final class DriverScenarios {
    private DriverScenarios() {}

    static List<Scenario> all() {
        return List.of(
                Scenario.of(
                        "driver: insertOne",
                        t -> noteId(t, collection(t).insertOne(t.json("{a: 1}")).getInsertedId())),
                Scenario.of("driver: insertMany", t -> insertMany(t, t.driver())),
                Scenario.of("driver: ordered failure", t -> failures(t, true)).gives(11000),
                Scenario.of("driver: unordered failures", t -> failures(t, false))
                        .gives(11000),
                Scenario.of("driver: upsert", DriverScenarios::upsert).leavesIdsToServer(),
                Scenario.of("driver: client bulkWrite", DriverScenarios::bulkWrite)
                        .needs(Need.V8),
                Scenario.of("driver: cursor in batches of 2", DriverScenarios::cursor),
                compressed(Compressor.SNAPPY, MongoCompressor.createSnappyCompressor()),
                compressed(Compressor.ZLIB, MongoCompressor.createZlibCompressor()),
                compressed(Compressor.ZSTD, MongoCompressor.createZstdCompressor()),
                Scenario.of("driver: transaction", DriverScenarios::transaction).needs(Need.CLUSTER));
    }

    private static MongoCollection<BsonDocument> collection(Trial t) {
        return t.collectionOf(t.driver());
    }

    private static void noteId(Trial t, @Nullable BsonValue id) {
        t.transcript().addDocument("result", id == null ? new BsonDocument() : new BsonDocument("_id", id));
    }

    private static void insertMany(Trial t, MongoClient client) {
        t.note(
                "inserted",
                t.collectionOf(client)
                        .insertMany(numbered(100))
                        .getInsertedIds()
                        .size());
    }

    private static void failures(Trial t, boolean ordered) {
        try {
            collection(t)
                    .insertMany(
                            t.documents("{_id: 1}", "{_id: 1}", "{a: 1}", "{_id: 1}"),
                            new InsertManyOptions().ordered(ordered));
        } catch (MongoBulkWriteException e) {
            t.note("inserted", e.getWriteResult().getInsertedCount());
            e.getWriteErrors().forEach(error -> {
                t.note("error at " + error.getIndex(), error.getCode() + " " + error.getMessage());
                t.transcript().addCode(error.getCode());
            });
        }
    }

    private static void upsert(Trial t) {
        noteId(
                t,
                collection(t)
                        .updateOne(t.json("{k: 1}"), t.json("{$set: {a: 1}}"), new UpdateOptions().upsert(true))
                        .getUpsertedId());
    }

    private static void bulkWrite(Trial t) {
        MongoNamespace namespace = collection(t).getNamespace();
        List<? extends ClientNamespacedWriteModel> inserts = numbered(3).stream()
                .map(document -> ClientNamespacedWriteModel.insertOne(namespace, document))
                .toList();
        t.note("inserted", t.driver().bulkWrite(inserts).getInsertedCount());
    }

    private static void cursor(Trial t) {
        collection(t).insertMany(numbered(9));
        collection(t).find().batchSize(2).forEach(document -> t.transcript().addDocument("found", document));
    }

    private static Scenario compressed(Compressor compressor, MongoCompressor setting) {
        return Scenario.of("driver: " + compressor.wireName(), t -> {
                    try (MongoClient client = MongoClients.create(
                            t.driverSettings().compressorList(List.of(setting)).build())) {
                        insertMany(t, client);
                    }
                })
                .needs(Need.compressor(compressor));
    }

    private static void transaction(Trial t) throws IOException {
        t.prepare(t.command("{create: '@c', writeConcern: {w: 'majority'}}"));
        try (var session = t.driver().startSession()) {
            session.withTransaction(() -> collection(t).insertMany(session, numbered(3)));
        }
    }
}
