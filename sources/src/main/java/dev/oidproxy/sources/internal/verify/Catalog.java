package dev.oidproxy.sources.internal.verify;

import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoClient;
import dev.oidproxy.sources.internal.live.Namespaces;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.bson.Document;

/** What the names of a deployment stand for. */
final class Catalog {
    enum Kind {
        COLLECTION,
        /** A time-series collection or a view. */
        WITHOUT_INDEX,
        MISSING
    }

    private final MongoClient client;
    private final Set<String> collections = new TreeSet<>();

    Catalog(MongoClient client, Namespaces namespaces) {
        this.client = client;
        namespaces.collections(client).forEach(name -> collections.add(name.getFullName()));
    }

    /** The selected collections of users that this user can see. */
    Set<String> collections() {
        return collections;
    }

    Kind kindOf(String ns) {
        if (collections.contains(ns)) {
            return Kind.COLLECTION;
        }
        MongoNamespace name = new MongoNamespace(ns);
        Document command = new Document("listCollections", 1)
                .append("nameOnly", true)
                .append("authorizedCollections", true)
                .append("filter", new Document("name", name.getCollectionName()));
        List<Document> found = client.getDatabase(name.getDatabaseName())
                .runCommand(command, client.getReadPreference())
                .get("cursor", Document.class)
                .getList("firstBatch", Document.class);
        if (found.isEmpty()) {
            return Kind.MISSING;
        }
        return "collection".equals(found.get(0).getString("type")) ? Kind.COLLECTION : Kind.WITHOUT_INDEX;
    }
}
