package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoException;
import com.mongodb.MongoNamespace;
import com.mongodb.client.MongoClient;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.sources.internal.DriverFailures;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;
import org.bson.BsonTimestamp;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** As few change streams as the user's rights allow, merged into one order. */
final class ChangeStreams implements History {
    /** Each has a thread, a connection and its own search of the oplog. */
    private static final int MOST = 64;

    /** A write takes its timestamp and its wall time at slightly different moments. */
    private static final int LEAD_SECONDS = 2;

    /** A timestamp is ahead of its wall time if any server's clock is. */
    private static final int TRAIL_SECONDS = 120;

    private record Head(Change change, ChangeStream rest) {}

    private final MongoClient client;
    private final Servers servers;
    private final Namespaces namespaces;
    private final Selection period;
    private final boolean sharded;
    private final List<String> notes = new ArrayList<>();
    private final List<Watched> watched = new ArrayList<>();
    private final long wanted;
    private final long start;

    /** @throws MongoException if the deployment has no change streams */
    ChangeStreams(MongoClient client, Servers servers, Namespaces namespaces, Selection period) {
        this.client = client;
        this.servers = servers;
        this.namespaces = namespaces;
        this.period = period;
        sharded = servers.shape() == Servers.Shape.MONGOS;
        choose();
        wanted = period.from() == null ? 1 : Math.max(1, period.from().getEpochSecond() - LEAD_SECONDS);
        long earliest = wanted;
        for (Watched each : sharded ? watched : watched.subList(0, 1)) {
            earliest = each.earliest(earliest, Stamps.second(present()), sharded);
        }
        start = earliest;
    }

    @Override
    public @Nullable Instant rolledOffBefore() {
        return start == wanted ? null : Instant.ofEpochSecond(start);
    }

    @Override
    public Extent read(Inserts inserts, DoubleConsumer progress) {
        BsonTimestamp end = period.to() == null
                ? present()
                : Stamps.earlier(present(), Stamps.lastOf(period.to().getEpochSecond() + TRAIL_SECONDS));
        Instant from = start > 1 ? Instant.ofEpochSecond(start) : null;
        Instant to = servers.upToDate() || sharded ? servers.now() : Instant.ofEpochSecond(Stamps.second(end));
        List<ChangeStream> streams = new ArrayList<>();
        try {
            if (start <= Stamps.second(end)) {
                ChangeStream.Plan plan = new ChangeStream.Plan(stages(), end, sharded, watched.size());
                watched.forEach(each -> streams.add(new ChangeStream(each, Stamps.firstOf(start), plan, inserts)));
            }
            Extent seen = merge(streams, end, inserts, progress);
            notes.addAll(seen.blindSpots());
            notes.addAll(inserts.finish());
            return new Extent(from == null ? seen.from() : from, seen.to().isAfter(to) ? seen.to() : to, notes);
        } finally {
            streams.forEach(ChangeStream::close);
        }
    }

    /** Returns the times of the first and the last event. */
    private static Extent merge(
            List<ChangeStream> streams, BsonTimestamp end, Inserts inserts, DoubleConsumer progress) {
        Queue<Head> heads =
                new PriorityQueue<>(Comparator.comparing(head -> head.change().stamp()));
        streams.forEach(stream -> advance(stream, heads));
        Change first = null;
        long latest = 0;
        for (Head head = heads.poll(); head != null; head = heads.poll()) {
            Change change = head.change();
            if (change.isEvent()) {
                first = first == null ? change : first;
                latest = Math.max(latest, change.time());
                change.giveTo(inserts);
            }
            progress.accept(first == null ? 0 : Stamps.fraction(first.stamp(), change.stamp(), end));
            advance(head.rest(), heads);
        }
        if (first == null || first.hasWallTime()) {
            return new Extent(first == null ? null : Micros.instant(first.time()), Micros.instant(latest), List.of());
        }
        return new Extent(
                Instant.ofEpochSecond(Stamps.second(first.stamp())),
                Micros.instant(latest),
                List.of(
                        "Before MongoDB 6.0 a change stream has whole seconds only. Each insert is put at the end of its"
                                + " second, so lags and slow clocks may be overstated by up to a second."));
    }

    private static void advance(ChangeStream stream, Queue<Head> heads) {
        Change change = stream.next();
        if (change != null) {
            heads.add(new Head(change, stream));
        }
    }

    /** A mongos may not have heard of the latest writes through another, so there the clock decides. */
    private BsonTimestamp present() {
        return sharded
                ? Stamps.later(servers.latest(), Stamps.lastOf(servers.now().getEpochSecond()))
                : servers.latest();
    }

    private List<Bson> stages() {
        Bson inserts = Filters.eq("operationType", "insert");
        List<Bson> places =
                namespaces.prefixes().stream().map(ChangeStreams::place).toList();
        if (!places.isEmpty()) {
            inserts = Filters.and(inserts, Filters.or(places));
        }
        Bson others = Filters.in("operationType", "drop", "rename", "dropDatabase", "invalidate");
        return List.of(Aggregates.match(Filters.or(inserts, others)), Aggregates.project(Change.FIELDS));
    }

    private static Bson place(String prefix) {
        String[] parts = prefix.split("\\.", 2);
        return parts.length == 1
                ? Filters.regex("ns.db", Namespaces.regex(List.of(prefix)))
                : Filters.and(
                        Filters.eq("ns.db", parts[0]), Filters.regex("ns.coll", Namespaces.regex(List.of(parts[1]))));
    }

    private void choose() {
        boolean one =
                namespaces.spelledDatabases().map(names -> names.size() <= 1).orElse(false);
        if (!one && add(new Watched(client, null, null))) {
            return;
        }
        boolean everything = namespaces.spelledDatabases().isPresent();
        for (String database : Retries.get(() -> namespaces.databases(client))) {
            if (!add(new Watched(client, database, null))) {
                everything = false;
                for (MongoNamespace ns : Retries.get(() -> namespaces.collections(client, database, "collection"))) {
                    add(new Watched(client, database, ns.getCollectionName()));
                }
            }
        }
        if (watched.isEmpty()) {
            throw new Unavailable(everything ? "--ns names no database" : "the user may not open a change stream");
        }
        if (!everything) {
            notes.add("Only what the user may watch was read: "
                    + watched.stream().map(Watched::toString).collect(Collectors.joining(", ")) + ".");
        }
    }

    /** Returns whether the user may watch it. */
    private boolean add(Watched candidate) {
        try {
            candidate.check(servers.latest());
        } catch (MongoException e) {
            if (DriverFailures.isRefusal(e)) {
                return false;
            }
            throw e;
        }
        if (watched.size() == MOST) {
            throw new Unavailable(
                    "the user's rights would need more than " + MOST + " change streams; --ns chooses fewer");
        }
        return watched.add(candidate);
    }
}
