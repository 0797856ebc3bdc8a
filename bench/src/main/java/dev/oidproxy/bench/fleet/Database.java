package dev.oidproxy.bench.fleet;

import com.mongodb.MongoNamespace;
import com.mongodb.ReadConcern;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import dev.oidproxy.bench.fleet.Evidence.Stored;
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

    static void prepare(MongoClient direct) {
        direct.getDatabase(NAME.getDatabaseName()).createCollection(NAME.getCollectionName());
    }

    static List<Stored> read(MongoClient direct) {
        // Once a majority has this, it has all that came before.
        direct.getDatabase(NAME.getDatabaseName())
                .getCollection("end")
                .withWriteConcern(WriteConcern.MAJORITY)
                .insertOne(new Document());
        return collection(direct)
                .withReadConcern(ReadConcern.MAJORITY)
                .find()
                .map(found -> new Stored(found.getObjectId("_id"), found.getLong(CALL), found.getLong(SENT)))
                .into(new ArrayList<>());
    }

    /** In milliseconds, of the fleet's runs that say that their clocks are wrong. */
    static List<Long> clockOffsets(MongoClient direct) {
        return direct.getDatabase("oidproxy")
                .getCollection("oidproxy_fleet_runs")
                .find(Filters.ne("clockOffset", 0))
                .map(run -> run.getLong("clockOffset"))
                .into(new ArrayList<>());
    }
}
