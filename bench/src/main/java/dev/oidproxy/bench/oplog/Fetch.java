package dev.oidproxy.bench.oplog;

import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.Sorts;
import org.bson.RawBsonDocument;
import org.bson.types.ObjectId;

/** The baseline: the driver fetches the ids as raw bytes, in its largest batches, and nothing looks at them. */
public final class Fetch {
    private Fetch() {}

    /** Takes {@code oplog} or {@code index}, and a connection string. Prints how many results came. */
    public static void main(String[] args) {
        try (MongoClient client = MongoClients.create(args[1]);
                MongoCursor<RawBsonDocument> cursor =
                        (args[0].equals("oplog") ? oplog(client) : index(client)).cursor()) {
            long count = 0;
            for (; cursor.hasNext(); cursor.next()) {
                count++;
            }
            System.out.println(count);
        }
    }

    /** The least that gives each insert's id, namespace and time. */
    private static FindIterable<RawBsonDocument> oplog(MongoClient client) {
        return client.getDatabase("local")
                .getCollection("oplog.rs", RawBsonDocument.class)
                .find(Filters.in("op", "i", "c"))
                .projection(Projections.include(
                        "ts", "wall", "op", "ns", "o._id", "o.applyOps.op", "o.applyOps.ns", "o.applyOps.o._id"));
    }

    private static FindIterable<RawBsonDocument> index(MongoClient client) {
        return client.getDatabase(Loader.DATABASE)
                .getCollection(Loader.COLLECTION, RawBsonDocument.class)
                .find(Filters.gte("_id", new ObjectId(new byte[12])))
                .projection(Projections.include("_id"))
                .sort(Sorts.ascending("_id"));
    }
}
