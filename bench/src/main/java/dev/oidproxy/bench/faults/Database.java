package dev.oidproxy.bench.faults;

import static dev.oidproxy.lab.wire.Documents.json;

import com.mongodb.ReadConcern;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.CreateCollectionOptions;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Indexes;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.ValidationOptions;
import dev.oidproxy.bench.faults.Evidence.Stored;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.Document;

/** What the campaign does with the replica set directly, past the proxy. */
final class Database {
    private Database() {}

    /** Members get a name in place of an address, so that the proxy's hosts file can send it through a relay. */
    static void rename(ReplicaSet set, String name) {
        ServerProcess primary = set.primary();
        BsonDocument config = BsonDocument.parse(
                primary.run(json("{replSetGetConfig: 1}")).getDocument("config").toJson());
        for (BsonValue member : config.getArray("members")) {
            String host = member.asDocument().getString("host").getValue();
            member.asDocument().put("host", new BsonString(host.replace(ServerProcess.HOST, name)));
        }
        primary.run(new BsonDocument("replSetReconfig", config).append("force", BsonBoolean.TRUE));
    }

    static void prepare(ReplicaSet set) {
        try (MongoClient client = set.client()) {
            MongoDatabase database = majority(client);
            ValidationOptions rule = new ValidationOptions().validator(Filters.exists(Writer.UNWELCOME, false));
            collections()
                    .forEach(name ->
                            database.createCollection(name, new CreateCollectionOptions().validationOptions(rule)));
            database.getCollection(WriterKind.UPSERTS.collection()).createIndex(Indexes.ascending(Writer.OPERATION));
            database.getCollection(StalledReader.LARGE, BsonDocument.class)
                    .insertOne(Documents.padded(json("{_id: 1}"), StalledReader.LARGE_SIZE));
        }
    }

    static List<Stored> read(ReplicaSet set) {
        List<Stored> documents = new ArrayList<>();
        try (MongoClient client = set.client()) {
            MongoDatabase database = majority(client);
            // Once a majority has this, it has all that came before.
            database.getCollection("end").insertOne(new Document());
            collections()
                    .forEach(name -> database.getCollection(name)
                            .find()
                            .projection(Projections.include(Writer.OPERATION, Writer.POSITION))
                            .forEach(document -> documents.add(new Stored(
                                    name,
                                    Oid.parse(document.getObjectId("_id").toHexString()),
                                    document.getLong(Writer.OPERATION),
                                    document.getInteger(Writer.POSITION)))));
        }
        return documents;
    }

    private static MongoDatabase majority(MongoClient client) {
        return client.getDatabase(Evidence.DATABASE)
                .withWriteConcern(WriteConcern.MAJORITY)
                .withReadConcern(ReadConcern.MAJORITY);
    }

    private static Stream<String> collections() {
        return Stream.concat(
                Stream.of(WriterKind.values()).map(WriterKind::collection), Stream.of(StalledReader.COLLECTION));
    }
}
