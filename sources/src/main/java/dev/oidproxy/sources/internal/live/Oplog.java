package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoException;
import com.mongodb.ReadConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.report.Selection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonTimestamp;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** The oplog of a replica set, from whichever member the read preference picks. */
final class Oplog implements History {
    /**
     * Read beyond each end of the period. The entries of a transaction may lie this long before its commit, and a
     * timestamp is ahead of its wall time if any server's clock is.
     */
    private static final int MARGIN_SECONDS = 120;

    private static final int BATCH = 10_000;
    private static final Bson TIMES = Projections.include("ts", "wall");

    private final MongoClient client;
    private final MongoCollection<RawBsonDocument> entries;
    private final Servers servers;
    private final Namespaces namespaces;
    private final Selection period;
    private final OplogEntry oldest;
    private final OplogEntry newest;
    private final boolean whole;
    private final List<String> notes = new ArrayList<>();

    /** The last entry that was taken. */
    private @Nullable OplogEntry reached;

    /** @throws MongoException if the user may not read it */
    Oplog(MongoClient client, Servers servers, Namespaces namespaces, Selection period) {
        this.client = client;
        this.servers = servers;
        this.namespaces = namespaces;
        this.period = period;
        // What a majority has not confirmed yet is visible to readers all the same.
        entries = client.getDatabase("local")
                .getCollection("oplog.rs", RawBsonDocument.class)
                .withReadConcern(ReadConcern.LOCAL);
        oldest = edge(1);
        newest = edge(-1);
        whole = beginsTheSet(oldest);
    }

    @Override
    public @Nullable Instant rolledOffBefore() {
        return whole ? null : Micros.instant(oldest.time());
    }

    @Override
    public Extent read(Inserts inserts, DoubleConsumer progress) {
        BsonTimestamp start = stamp(oldest);
        BsonTimestamp end = stamp(newest);
        if (period.from() != null) {
            start = Stamps.later(start, Stamps.firstOf(period.from().getEpochSecond() - MARGIN_SECONDS));
        }
        if (period.to() != null) {
            end = Stamps.earlier(end, Stamps.lastOf(period.to().getEpochSecond() + MARGIN_SECONDS));
        }
        try (OplogDecoder decoder = new OplogDecoder(inserts)) {
            Retries retries = new Retries();
            boolean done = false;
            while (!done) {
                OplogEntry before = reached;
                try {
                    readOn(start, end, decoder, inserts, progress);
                    done = true;
                } catch (MongoException e) {
                    if (reached != before) {
                        retries.progressed();
                    }
                    retries.after(e);
                }
            }
            notes.addAll(decoder.finish());
        }
        Instant last = Micros.instant(newest.time());
        return new Extent(
                Micros.instant(oldest.time()),
                servers.upToDate() && last.isBefore(servers.now()) ? servers.now() : last,
                notes);
    }

    /** A later try begins with the last entry taken, to see that this member's history is the same. */
    private void readOn(
            BsonTimestamp start, BsonTimestamp end, OplogDecoder decoder, Inserts inserts, DoubleConsumer progress) {
        OplogEntry resumed = reached;
        Bson filter = filter(resumed == null ? start : stamp(resumed), end);
        try (Feed feed = new Feed(client, 1, session -> {
            // A member that lags then waits until it has all of it.
            session.advanceOperationTime(stamp(newest));
            return entries.find(session, filter)
                    .projection(OplogEntry.FIELDS)
                    .batchSize(BATCH)
                    .cursor();
        })) {
            RawBsonDocument next = feed.next();
            if (resumed == null) {
                // It may have rolled on since its ends were asked for, or the driver may have moved to a shorter one.
                BsonTimestamp firstRead = next == null ? end : stamp(OplogEntry.of(next));
                reportsGap(start, Stamps.earlier(stamp(edge(1)), firstRead), inserts);
            } else {
                OplogEntry again = next == null ? null : OplogEntry.of(next);
                if (again != null && again.ts == resumed.ts && again.time() == resumed.time()) {
                    next = feed.next();
                } else if (!reportsGap(stamp(resumed), stamp(edge(1)), inserts)) {
                    notes.add("A failover rolled back writes that had been read, so some inserts up to "
                            + Stamps.text(stamp(resumed)) + " are no longer in the database.");
                }
            }
            for (long second = 0; next != null; next = feed.next()) {
                OplogEntry entry = OplogEntry.of(next);
                decoder.accept(entry);
                reached = entry;
                if (entry.ts >>> 32 != second) {
                    second = entry.ts >>> 32;
                    progress.accept(Stamps.fraction(start, stamp(entry), end));
                }
            }
        }
    }

    /** Whether what can be read begins after that place. If so, the gap is reported. */
    private static boolean reportsGap(BsonTimestamp place, BsonTimestamp begins, Inserts inserts) {
        boolean past = begins.compareTo(place) > 0;
        if (past) {
            inserts.rolledOff(place, begins);
        }
        return past;
    }

    private Bson filter(BsonTimestamp from, BsonTimestamp to) {
        Bson inserts = Filters.eq("op", "i");
        Bson commands = Filters.eq("op", "c");
        if (!namespaces.prefixes().isEmpty()) {
            String regex = Namespaces.regex(namespaces.prefixes());
            inserts = Filters.and(inserts, Filters.regex("ns", regex));
            // A batch stands alone. An entry of a transaction is needed to link the others.
            commands = Filters.and(
                    commands, Filters.or(Filters.ne("multiOpType", 1), Filters.regex("o.applyOps.ns", regex)));
        }
        return Filters.and(Filters.gte("ts", from), Filters.lte("ts", to), Filters.or(inserts, commands));
    }

    /** Whether the oplog still has the entry with which the replica set began. */
    private boolean beginsTheSet(OplogEntry first) {
        Bson filter = Filters.and(Filters.eq("op", "n"), Filters.eq("o.msg", "initiating set"));
        List<Bson> stages = List.of(Aggregates.limit(1), Aggregates.match(filter), Aggregates.project(TIMES));
        RawBsonDocument found = Retries.get(() -> entries.aggregate(stages).first());
        return found != null && OplogEntry.of(found).ts == first.ts;
    }

    private OplogEntry edge(int direction) {
        RawBsonDocument entry = Retries.get(() -> entries.find()
                .sort(new BsonDocument("$natural", new BsonInt32(direction)))
                .projection(TIMES)
                .first());
        if (entry == null) {
            throw new Unavailable("the oplog is empty");
        }
        return OplogEntry.of(entry);
    }

    private static BsonTimestamp stamp(OplogEntry entry) {
        return new BsonTimestamp(entry.ts);
    }
}
