package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoException;
import com.mongodb.client.ChangeStreamIterable;
import java.time.Duration;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** One change stream between two timestamps. It goes on after a failover, and after a drop that ends its cursor. */
final class ChangeStream implements AutoCloseable {
    /**
     * What the streams of one reading share.
     *
     * @param end included
     * @param streams how many there are
     */
    record Plan(List<Bson> stages, BsonTimestamp end, boolean sharded, int streams) {}

    private static final int BATCH = 10_000;

    /** A member with no more to give is waiting for a majority. An idle shard moves on only every 10 to 20 seconds. */
    private static final Duration PATIENCE = Duration.ofSeconds(45);

    /** Far from the end, a mongos may also be waiting for a shard that searches a long oplog. */
    private static final Duration SEARCH_PATIENCE = Duration.ofMinutes(15);

    private final Watched watched;
    private final Plan plan;
    private final Inserts inserts;
    private final Retries retries = new Retries();
    private BsonTimestamp position;
    private @Nullable Change last;
    private @Nullable Feed feed;
    private long moved = System.nanoTime();

    ChangeStream(Watched watched, BsonTimestamp start, Plan plan, Inserts inserts) {
        this.watched = watched;
        this.position = start;
        this.plan = plan;
        this.inserts = inserts;
        this.feed = open();
    }

    /** The next event, or news of how far it has come. Null at the end. */
    @Nullable
    Change next() {
        while (position.compareTo(plan.end()) <= 0) {
            try {
                feed = feed == null ? open() : feed;
                RawBsonDocument document = feed.next();
                if (document != null) {
                    return take(new Change(document));
                }
                close();
            } catch (MongoException e) {
                close();
                recover(e);
            }
        }
        return null;
    }

    @Override
    public void close() {
        if (feed != null) {
            feed.close();
            feed = null;
        }
    }

    private @Nullable Change take(Change change) {
        retries.progressed();
        int toEnd = change.stamp().compareTo(plan.end());
        // The events of a batch share a timestamp, and only a mongos may pause among them.
        if (toEnd > 0 || (toEnd == 0 && !change.isEvent() && !plan.sharded())) {
            return null;
        }
        if (change.isEvent() || !change.stamp().equals(position)) {
            moved = System.nanoTime();
        } else if (System.nanoTime() - moved > patience().toNanos()) {
            inserts.gap(
                    Stamps.micros(position),
                    "The change stream of " + watched + " went no further than " + Stamps.text(position)
                            + ". It shows only what a majority has confirmed, so look for members that are down.");
            return null;
        }
        position = change.stamp();
        last = change;
        return change;
    }

    private Duration patience() {
        boolean far = Stamps.second(plan.end()) - Stamps.second(position) > PATIENCE.toSeconds();
        return plan.sharded() && far ? SEARCH_PATIENCE : PATIENCE;
    }

    private void recover(MongoException failure) {
        moved = System.nanoTime();
        if (!Watched.isHistoryLost(failure)) {
            retries.after(failure);
            return;
        }
        BsonTimestamp kept = Stamps.firstOf(
                watched.earliest(Stamps.second(position) + 1, Stamps.second(plan.end()) + 1, plan.sharded()));
        inserts.rolledOff(position, kept);
        position = kept;
        last = null;
    }

    private Feed open() {
        BsonDocument token = last == null ? null : last.token();
        BsonTimestamp start = position;
        return new Feed(watched.client(), plan.streams(), session -> {
            ChangeStreamIterable<?> stream =
                    watched.watch(session, plan.stages()).batchSize(BATCH / plan.streams());
            return (token == null ? stream.startAtOperationTime(start) : stream.startAfter(token))
                    .withDocumentClass(RawBsonDocument.class)
                    .cursor();
        });
    }
}
