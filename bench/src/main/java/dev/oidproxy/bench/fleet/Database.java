package dev.oidproxy.bench.fleet;

import com.mongodb.MongoNamespace;
import com.mongodb.ReadConcern;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.bench.fleet.Evidence.Stored;
import dev.oidproxy.lab.server.ReplicaSet;
import java.util.ArrayList;
import java.util.List;
import org.bson.Document;

/** The one collection, and what the campaign does with it directly, past the proxies. */
final class Database {
    static final String NAMESPACE = "campaign.orders";

    /** The fields of a document: the number of the call that sent it, and when it was handed to the driver. */
    static final String CALL = "call";

    static final String SENT = "sent";

    private static final MongoNamespace NAME = new MongoNamespace(NAMESPACE);

    private Database() {}

    static MongoCollection<Document> collection(MongoClient client) {
        return client.getDatabase(NAME.getDatabaseName()).getCollection(NAME.getCollectionName());
    }

    static void prepare(ReplicaSet set) {
        try (MongoClient client = set.client()) {
            client.getDatabase(NAME.getDatabaseName()).createCollection(NAME.getCollectionName());
        }
    }

    static List<Stored> read(ReplicaSet set) {
        try (MongoClient client = set.client()) {
            // Once a majority has this, it has all that came before.
            client.getDatabase(NAME.getDatabaseName())
                    .getCollection("end")
                    .withWriteConcern(WriteConcern.MAJORITY)
                    .insertOne(new Document());
            return collection(client)
                    .withReadConcern(ReadConcern.MAJORITY)
                    .find()
                    .map(found -> new Stored(found.getObjectId("_id"), found.getLong(CALL), found.getLong(SENT)))
                    .into(new ArrayList<>());
        }
    }
}
