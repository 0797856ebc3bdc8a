package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoException;
import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.DriverFailures;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleConsumer;
import org.bson.BsonBinaryReader;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.bson.types.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * The ids that the collections hold now. Each keeps its natural order, and they are interleaved by time: one after the
 * other, they would show each generator that they share as going back in time.
 */
final class Scan {
    private static final int BATCH = 10_000;
    private static final Bson NATURAL = BsonDocument.parse("{$natural: 1}");

    private final MongoClient client;
    private final Namespaces namespaces;
    private final boolean sharded;
    private final long now;
    private final Selection period;
    private final DoubleConsumer progress;
    private long expected;
    private long done;

    Scan(MongoClient client, Servers servers, Namespaces namespaces, Selection period, DoubleConsumer progress) {
        this.client = client;
        this.namespaces = namespaces;
        this.sharded = servers.shape() == Servers.Shape.MONGOS;
        this.now = servers.now().getEpochSecond();
        this.period = period;
        this.progress = progress;
    }

    /** Returns a sentence for each thing that it cannot show. */
    List<String> read(Inserts inserts) {
        List<String> notes = new ArrayList<>();
        notes.add("A scan does not say when a document became visible, so it cannot show wrong clocks, the safe lag or"
                + " what a reader lost. Deleted documents and time-series collections are not in it.");
        notes.add(
                sharded
                        ? "A mongos does not give the order of the inserts, so the ids were taken second by second."
                        : "The order is that of storage. It is that of the inserts unless a collection is clustered, or"
                                + " was restored or copied.");
        if (period.from() != null || period.to() != null) {
            notes.add("The period was compared with the time in each ObjectId, and other ids were left out.");
        }
        try (Backlog ids = new Backlog()) {
            sizes(notes).forEach((ns, size) -> done += Retries.get(() -> fetch(ns, size, ids)));
            ids.giveTo(inserts::found);
        }
        return notes;
    }

    /** Of the collections that the user may read. */
    private Map<MongoNamespace, Long> sizes(List<String> notes) {
        Map<MongoNamespace, Long> sizes = new LinkedHashMap<>();
        List<String> refused = new ArrayList<>();
        MongoException refusal = null;
        for (MongoNamespace ns : Retries.get(() -> namespaces.collections(client))) {
            try {
                long size = Retries.get(collection(ns)::estimatedDocumentCount);
                sizes.put(ns, size);
                expected += size;
            } catch (MongoException e) {
                if (!DriverFailures.isRefusal(e)) {
                    throw e;
                }
                refusal = e;
                refused.add(ns.getFullName());
            }
        }
        if (refusal != null && sizes.isEmpty()) {
            throw refusal;
        } else if (refusal != null) {
            notes.add("The user may not read " + String.join(", ", refused) + ".");
        }
        return sizes;
    }

    /** Natural order is each member's own, so a try that fails leaves nothing, and the next begins again. */
    private long fetch(MongoNamespace ns, long size, Backlog ids) {
        long start = ids.mark();
        try (Feed feed = new Feed(
                client,
                1,
                session -> collection(ns)
                        .find(session, filter())
                        .projection(Projections.include("_id"))
                        .hint(NATURAL)
                        .batchSize(BATCH)
                        .cursor())) {
            long count = 0;
            long rank = 0;
            for (RawBsonDocument document = feed.next(); document != null; document = feed.next()) {
                try (BsonBinaryReader reader =
                        new BsonBinaryReader(document.getByteBuffer().asNIO())) {
                    Ids id = Ids.ofDocument(ns.getFullName(), reader);
                    if (id != null) {
                        rank = rank(id.first(), rank);
                        ids.add(rank, id);
                    }
                }
                if (count++ % BATCH == 0) {
                    progress.accept((done + Math.min(count, size)) / (expected + 1.0));
                }
            }
            return size;
        } catch (MongoException e) {
            ids.withdrawSince(start);
            throw e;
        }
    }

    /** The latest second that the collection has reached. Through a mongos, whose shards take turns, the id's own. */
    private long rank(@Nullable Oid id, long before) {
        if (id == null) {
            return before;
        }
        if (sharded) {
            return id.seconds();
        }
        return id.seconds() > now ? before : Math.max(before, id.seconds());
    }

    private Bson filter() {
        List<Bson> bounds = new ArrayList<>();
        if (period.from() != null) {
            bounds.add(Filters.gte("_id", bound(period.from(), "00")));
        }
        if (period.to() != null) {
            bounds.add(Filters.lte("_id", bound(period.to(), "ff")));
        }
        return bounds.isEmpty() ? Filters.empty() : Filters.and(bounds);
    }

    private static ObjectId bound(Instant time, String fill) {
        long second = Math.max(0, Math.min(time.getEpochSecond(), Oid.MAX_SECONDS));
        return new ObjectId("%08x".formatted(second) + fill.repeat(8));
    }

    private MongoCollection<RawBsonDocument> collection(MongoNamespace ns) {
        return client.getDatabase(ns.getDatabaseName()).getCollection(ns.getCollectionName(), RawBsonDocument.class);
    }
}
