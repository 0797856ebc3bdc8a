package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoException;
import com.mongodb.MongoExecutionTimeoutException;
import com.mongodb.client.AggregateIterable;
import com.mongodb.client.ChangeStreamIterable;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * What one change stream covers.
 *
 * @param database null for the whole deployment
 * @param collection null for the whole database
 */
record Watched(
        MongoClient client,
        @Nullable String database,
        @Nullable String collection) {
    /** ChangeStreamHistoryLost, and what 4.2 says in its place. */
    private static final Set<Integer> HISTORY_LOST = Set.of(286, 280, 40576);

    /** A start that is too early is refused at the first entry, so a search that goes on for longer was accepted. */
    private static final int PROBE_MILLIS = 2000;

    private static final int AWAIT_MILLIS = 100;

    static boolean isHistoryLost(MongoException failure) {
        return HISTORY_LOST.contains(failure.getCode());
    }

    ChangeStreamIterable<?> watch(ClientSession session, List<Bson> stages) {
        ChangeStreamIterable<?> stream;
        if (database == null) {
            stream = client.watch(session, stages);
        } else if (collection == null) {
            stream = client.getDatabase(database).watch(session, stages);
        } else {
            stream = client.getDatabase(database).getCollection(collection).watch(session, stages);
        }
        return stream.maxAwaitTime(AWAIT_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** @throws MongoException if the user may not watch it, or the deployment has no change streams */
    void check(BsonTimestamp now) {
        Retries.get(() -> {
            probe(now).batchSize(0).cursor().close();
            return true;
        });
    }

    /** The first second from which it can be read. No server tells, so this halves the time between the two. */
    long earliest(long wanted, long now, boolean sharded) {
        if (wanted >= now || canStart(wanted, sharded)) {
            return wanted;
        }
        long lost = wanted;
        long kept = now;
        while (kept - lost > 1) {
            long middle = (lost + kept) / 2;
            if (canStart(middle, sharded)) {
                kept = middle;
            } else {
                lost = middle;
            }
        }
        return kept;
    }

    private boolean canStart(long second, boolean sharded) {
        return Retries.get(() -> {
            try (MongoCursor<BsonDocument> cursor =
                    probe(Stamps.firstOf(second)).batchSize(1).cursor()) {
                // A mongos answers before its shards have looked.
                boolean proven = !sharded;
                for (int waited = 0; !proven && waited < PROBE_MILLIS / 2; waited += AWAIT_MILLIS) {
                    proven = cursor.tryNext() != null;
                }
                return true;
            } catch (MongoExecutionTimeoutException e) {
                return true;
            } catch (MongoException e) {
                if (isHistoryLost(e)) {
                    return false;
                }
                throw e;
            }
        });
    }

    /** As a plain aggregation, which unlike {@link #watch} can be given a time limit. */
    private AggregateIterable<BsonDocument> probe(BsonTimestamp start) {
        BsonDocument options = new BsonDocument("startAtOperationTime", start);
        if (database == null) {
            options.put("allChangesForCluster", BsonBoolean.TRUE);
        }
        List<Bson> stages =
                List.of(new BsonDocument("$changeStream", options), BsonDocument.parse("{$project: {_id: 1}}"));
        MongoDatabase place = client.getDatabase(database == null ? "admin" : database);
        return (collection == null
                        ? place.aggregate(stages, BsonDocument.class)
                        : place.getCollection(collection).aggregate(stages, BsonDocument.class))
                .maxTime(PROBE_MILLIS, TimeUnit.MILLISECONDS)
                .maxAwaitTime(AWAIT_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public String toString() {
        return database == null ? "the deployment" : database + (collection == null ? "" : "." + collection);
    }
}
