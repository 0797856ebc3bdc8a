package dev.oidproxy.cli;

import static com.mongodb.client.model.Aggregates.limit;
import static com.mongodb.client.model.Aggregates.match;
import static com.mongodb.client.model.Aggregates.project;
import static com.mongodb.client.model.Aggregates.sort;
import static com.mongodb.client.model.Filters.and;
import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Filters.expr;
import static com.mongodb.client.model.Filters.gt;
import static com.mongodb.client.model.Filters.gte;
import static com.mongodb.client.model.Filters.lt;
import static com.mongodb.client.model.Filters.lte;
import static com.mongodb.client.model.Filters.or;
import static com.mongodb.client.model.Projections.include;

import com.mongodb.ClientSessionOptions;
import com.mongodb.CursorType;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.bson.Document;
import org.bson.conversions.Bson;
import org.bson.types.ObjectId;

/** The queries that sync tools send. Behind the fence, each is first sent directly, to see whether any is hidden. */
final class DriverJob extends SyncJob {
    /** Capped, for tailable cursors. */
    static final String EVENTS = "events";
    /** Where a writer with a slow clock saves by upsert. */
    static final String CARTS = "carts";

    static final String VIEW = "paid_orders";

    private static final int PAGE = 60;
    private static final Bson BY_ID = Sorts.ascending("_id");
    private static final Bson NEWEST_FIRST = Sorts.descending("_id");

    enum Kind {
        SORTED,
        UP_TO_THE_TOP_ID,
        TIME_WINDOW,
        SORTED_TIME_WINDOW,
        SCAN_THEN_CHANGE_STREAM,
        UNSORTED,
        HINT_ONLY,
        DESCENDING,
        MIN,
        MIN_AND_MAX,
        TWO_MATCHES,
        PROJECT_FIRST,
        SORT_BEFORE_MATCH,
        OR,
        EXPR,
        SKIP,
        TAILABLE,
        ON_A_VIEW,
        SNAPSHOT_SESSION,
        NEW_CONNECTION_EACH_TIME,
        BESIDE_SLOW_UPSERTS;

        String app() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }

        String fencedApp() {
            return "fenced-" + app();
        }

        String collection() {
            return this == TAILABLE ? EVENTS : this == BESIDE_SLOW_UPSERTS ? CARTS : Shop.ORDERS;
        }
    }

    /** What a direct read returned, and the same read through the proxy just after it did not. */
    final Set<ObjectId> hidden = new ConcurrentSkipListSet<>();

    private final Kind kind;
    private MongoClient client;
    private int skipped;
    private MongoCursor<Document> changes;
    private ObjectId scanned = Shop.SEED;

    DriverJob(Shop shop, String app, Kind kind) {
        super(shop, app, kind.collection());
        this.kind = kind;
    }

    @Override
    void readOnce() {
        if (kind == Kind.NEW_CONNECTION_EACH_TIME) {
            try (MongoClient fresh = MongoClients.create(shop.uri(app))) {
                client = fresh;
                resumeAfter(query());
            }
        } else {
            client = shop.client(app);
            resumeAfter(query());
        }
    }

    private List<ObjectId> query() {
        ObjectId last = checkpoint();
        Bson after = gt("_id", last);
        ObjectId now = new ObjectId(Oid.firstOf(Instant.now().getEpochSecond()).toString());
        Bson window = and(gte("_id", last), lt("_id", now));
        return switch (kind) {
            case SORTED, ON_A_VIEW, NEW_CONNECTION_EACH_TIME, BESIDE_SLOW_UPSERTS -> sortedPage(after);
            case UP_TO_THE_TOP_ID -> {
                ObjectId top =
                        ids(on(client).find().sort(NEWEST_FIRST).limit(1)).get(0);
                yield range(top, c -> c.find(and(after, lte("_id", top))).sort(BY_ID));
            }
            case TIME_WINDOW -> range(now, c -> c.find(window));
            case SORTED_TIME_WINDOW -> range(now, c -> c.find(window).sort(BY_ID));
            case SCAN_THEN_CHANGE_STREAM -> scanThenFollow();
            case UNSORTED -> all(c -> c.find(after));
            case HINT_ONLY -> page(c -> c.find(after).hint(BY_ID).limit(PAGE));
            case DESCENDING -> all(c -> c.find(after).sort(NEWEST_FIRST));
            case MIN -> page(c -> c.find().hint(BY_ID).min(eq(last)).limit(PAGE));
            case MIN_AND_MAX ->
                range(now, c -> c.find().hint(BY_ID).min(eq(last)).max(eq(now)));
            case TWO_MATCHES -> pipeline(match(eq("status", "paid")), match(after), sort(BY_ID), limit(PAGE));
            case PROJECT_FIRST -> pipeline(project(include("status")), match(after), sort(BY_ID), limit(PAGE));
            case SORT_BEFORE_MATCH -> pipeline(sort(BY_ID), match(after), limit(PAGE));
            case OR -> sortedPage(or(after));
            case EXPR -> sortedPage(expr(new Document("$gt", List.of("$_id", last))));
            case SKIP -> {
                List<ObjectId> page =
                        page(c -> c.find().sort(BY_ID).skip(skipped).limit(PAGE));
                skipped += page.size();
                yield page;
            }
            case TAILABLE ->
                all(c -> {
                    try (MongoCursor<Document> tail =
                            c.find(after).cursorType(CursorType.Tailable).cursor()) {
                        return available(tail);
                    }
                });
            case SNAPSHOT_SESSION -> compared(PAGE, (from, c) -> inSnapshot(from, c, after));
        };
    }

    /** Only the change stream moves the checkpoint, so the job is at the end when the stream is. */
    private List<ObjectId> scanThenFollow() {
        if (changes == null) {
            changes = on(client)
                    .watch()
                    .maxAwaitTime(10, TimeUnit.MILLISECONDS)
                    .map(change -> change.getFullDocument())
                    .cursor();
        }
        if (scanned == null) {
            return ids(available(changes));
        }
        // Without a pause, since a scan that is slower than the writers never meets an empty page.
        do {
            List<ObjectId> page = sortedPage(gt("_id", scanned));
            receive(page);
            scanned = page.isEmpty() ? null : page.get(page.size() - 1);
        } while (scanned != null && !isFenced());
        return List.of();
    }

    private static List<Document> inSnapshot(MongoClient from, MongoCollection<Document> collection, Bson filter) {
        try (ClientSession session =
                from.startSession(ClientSessionOptions.builder().snapshot(true).build())) {
            return collection.find(session, filter).sort(BY_ID).limit(PAGE).into(new ArrayList<>());
        }
    }

    private static List<Document> available(MongoCursor<Document> cursor) {
        List<Document> documents = new ArrayList<>();
        for (Document next = cursor.tryNext(); next != null; next = cursor.tryNext()) {
            documents.add(next);
        }
        return documents;
    }

    /** Reads up to an end and saves that end, whatever came back. */
    private List<ObjectId> range(ObjectId end, Function<MongoCollection<Document>, Iterable<Document>> query) {
        if (end.compareTo(checkpoint()) > 0) {
            receive(all(query));
            advanceTo(end);
        }
        return List.of();
    }

    private List<ObjectId> sortedPage(Bson filter) {
        return page(c -> c.find(filter).sort(BY_ID).limit(PAGE));
    }

    private List<ObjectId> pipeline(Bson... stages) {
        return page(c -> c.aggregate(List.of(stages)));
    }

    private List<ObjectId> page(Function<MongoCollection<Document>, Iterable<Document>> query) {
        return compared(PAGE, (from, c) -> query.apply(c));
    }

    private List<ObjectId> all(Function<MongoCollection<Document>, Iterable<Document>> query) {
        return compared(Integer.MAX_VALUE, (from, c) -> query.apply(c));
    }

    private List<ObjectId> compared(
            int limit, BiFunction<MongoClient, MongoCollection<Document>, Iterable<Document>> query) {
        List<ObjectId> due = isFenced() ? ids(query.apply(shop.direct, on(shop.direct))) : List.of();
        List<ObjectId> returned = ids(query.apply(client, on(client)));
        for (ObjectId id : due) {
            boolean forTheNextPage = returned.size() == limit && id.compareTo(returned.get(limit - 1)) > 0;
            if (!returned.contains(id) && !forTheNextPage) {
                hidden.add(id);
            }
        }
        return returned;
    }

    private MongoCollection<Document> on(MongoClient from) {
        return from.getDatabase(shop.database).getCollection(kind == Kind.ON_A_VIEW ? VIEW : collection);
    }

    private static List<ObjectId> ids(Iterable<Document> documents) {
        List<ObjectId> ids = new ArrayList<>();
        documents.forEach(document -> ids.add(document.getObjectId("_id")));
        return ids;
    }
}
