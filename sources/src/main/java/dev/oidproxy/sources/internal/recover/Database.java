package dev.oidproxy.sources.internal.recover;

import com.mongodb.MongoException;
import com.mongodb.MongoNamespace;
import com.mongodb.MongoServerException;
import com.mongodb.ServerAddress;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.Sorts;
import com.mongodb.connection.ClusterType;
import com.mongodb.connection.ServerDescription;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DatabaseUri;
import dev.oidproxy.sources.internal.live.Namespaces;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.bson.types.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * The collections of a deployment as they are now. Ids are read from the index a page at a time, so no cursor has to
 * outlive a long wait or an election.
 */
final class Database implements HeldIds {
    static final String ID = "_id";

    private static final int PAGE = 20_000;

    private final DatabaseUri uri;
    private final Selection selection;
    private final MongoClient client;
    private final Deque<Oid> page = new ArrayDeque<>();
    private @Nullable String paged;
    private boolean lastPage;

    /** @param selection limits {@link #namespaces} */
    Database(DatabaseUri uri, Selection selection) {
        this.uri = uri;
        this.selection = selection;
        this.client = uri.connect();
    }

    static ObjectId toDriver(Oid id) {
        return new ObjectId(ByteBuffer.allocate(12)
                .putInt((int) id.seconds())
                .putLong(id.tail())
                .flip());
    }

    static Oid idOf(BsonDocument document) {
        ByteBuffer bytes = ByteBuffer.wrap(document.getObjectId(ID).getValue().toByteArray());
        return new Oid(Integer.toUnsignedLong(bytes.getInt()), bytes.getLong());
    }

    /** Every failure of the driver becomes a sentence. */
    <T> T with(String ns, Function<MongoCollection<RawBsonDocument>, T> work) throws IOException {
        try {
            MongoNamespace name = new MongoNamespace(ns);
            return work.apply(client.getDatabase(name.getDatabaseName())
                    .getCollection(name.getCollectionName(), RawBsonDocument.class));
        } catch (MongoException e) {
            throw uri.failure(e);
        }
    }

    @Override
    public Set<String> namespaces() throws IOException {
        return namespaces(selection);
    }

    private Set<String> namespaces(Selection wanted) throws IOException {
        try {
            Set<String> names = new TreeSet<>();
            Namespaces.of(uri, wanted).collections(client).forEach(name -> names.add(name.getFullName()));
            return names;
        } catch (MongoException e) {
            throw uri.failure(e);
        }
    }

    /**
     * The collection that holds a history's documents. One that is not there is refused, since the wrong server would
     * otherwise look like a mass deletion.
     */
    String collection(String ns) throws IOException {
        if (ns.equals(Arrival.NO_NAMESPACE)) {
            Set<String> named = selection.namespaces().isEmpty() ? Set.of() : namespaces();
            if (named.size() != 1) {
                throw new Refusal("the list of ids names no collection; name one that " + uri + " has with --ns");
            }
            return named.iterator().next();
        }
        if (!namespaces(new Selection(List.of(ns), List.of(), null, null)).contains(ns)) {
            throw new IOException(uri + " has no collection " + ns + " that this user may read; unless it was dropped,"
                    + " check that the documents were written to this deployment");
        }
        return ns;
    }

    /** Whether a collection is on several shards. Of one that is gone, or that the user may not ask about, it is assumed. */
    boolean isSpread(String ns) throws IOException {
        if (ns.equals(Arrival.NO_NAMESPACE)) {
            return false;
        }
        return with(ns, collection -> {
            try {
                return collection
                                .aggregate(List.of(BsonDocument.parse("{$collStats: {}}")))
                                .into(new ArrayList<>())
                                .size()
                        > 1;
            } catch (MongoServerException e) {
                return client.getClusterDescription().getType() == ClusterType.SHARDED;
            }
        });
    }

    /** Whether they have a server in common, of those that they have found so far. */
    boolean overlaps(Database other) {
        return !Collections.disjoint(servers(), other.servers());
    }

    private List<ServerAddress> servers() {
        return client.getClusterDescription().getServerDescriptions().stream()
                .map(ServerDescription::getAddress)
                .toList();
    }

    @Override
    public @Nullable Oid last(String ns) throws IOException {
        return with(
                ns,
                collection -> ids(collection, Oid.firstOf(0), Sorts.descending(ID))
                        .map(Database::idOf)
                        .first());
    }

    @Override
    public @Nullable Oid ceiling(String ns, Oid id) throws IOException {
        if (!ns.equals(paged)) {
            paged = ns;
            page.clear();
            lastPage = false;
        }
        while (!page.isEmpty() && page.getFirst().isBelow(id)) {
            page.removeFirst();
        }
        if (page.isEmpty() && !lastPage) {
            with(
                    ns,
                    collection -> ids(collection, id, Sorts.ascending(ID))
                            .limit(PAGE)
                            .batchSize(PAGE)
                            .map(Database::idOf)
                            .into(page));
            lastPage = page.size() < PAGE;
        }
        return page.peekFirst();
    }

    /** How many documents have an {@code _id} that is no ObjectId. */
    long otherIds(String ns) throws IOException {
        return with(ns, collection -> collection.countDocuments(Filters.not(Filters.type(ID, BsonType.OBJECT_ID))));
    }

    private static FindIterable<RawBsonDocument> ids(
            MongoCollection<RawBsonDocument> collection, Oid from, Bson order) {
        return collection
                .find(Filters.gte(ID, toDriver(from)))
                .projection(Projections.include(ID))
                .sort(order);
    }

    @Override
    public void close() {
        client.close();
    }
}
