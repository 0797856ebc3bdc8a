package dev.oidproxy.cli;

import static org.awaitility.Awaitility.await;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.CreateCollectionOptions;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.ProxyServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.bson.Document;
import org.bson.types.ObjectId;

/** A database behind a proxy, with writers and sync jobs that run in the background until they are finished. */
final class Shop implements AutoCloseable {
    static final String ORDERS = "orders";
    /** An hour old. Every collection begins with it, and every job with a checkpoint at it. */
    static final ObjectId SEED = new ObjectId(
            Oid.of(System.currentTimeMillis() / 1000 - 3600, 0x55_5555_5555L, 1).toString());

    static final long LOW_GENERATOR = 0x20_0000_0000L;
    static final long HIGH_GENERATOR = 0xe0_0000_0000L;
    private static final long LOWEST_GENERATOR = 0x10_0000_0000L;

    /** Above the default, because a busy machine can take over a second to send an id that it has made. */
    private static final int FENCE_LAG_SECONDS = 3;

    private static final int WRITE_PAUSE_MILLIS = 40;
    private static final int POLL_PAUSE_MILLIS = 150;

    final String database = TestServers.newDatabase();
    final List<String> fencedApps;
    final MongoClient direct;
    private final ProxyServer proxy;
    private final InstantSource clock;
    private final Supplier<ObjectId> lowIds;
    private final Supplier<ObjectId> highIds;
    private final Map<String, MongoClient> clients = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> writers = new ArrayList<>();
    private final List<Future<?>> readers = new ArrayList<>();
    private final List<SyncJob> jobs = new ArrayList<>();
    private volatile boolean writing = true;
    private volatile boolean reading = true;

    /** The proxy and the writers share the clock. With no application to fence, the fence is off. */
    Shop(Deployment server, Path log, InstantSource clock, List<String> fencedApps) throws IOException {
        Map<String, String> settings =
                new HashMap<>(Map.of("upstream", server.uri(), "listen", "127.0.0.1:0", "audit-dir", log.toString()));
        if (!fencedApps.isEmpty()) {
            settings.put("fence", database + ".*");
            settings.put("fence-app", String.join(",", fencedApps));
            settings.put("fence-lag", FENCE_LAG_SECONDS + "s");
            settings.put("fence-max-wait", "1m");
        }
        this.proxy = ProxyServer.start(SettingsLoader.load(settings, Map.of()), clock);
        this.fencedApps = fencedApps;
        this.direct = server.client();
        this.clock = clock;
        this.lowIds = ids(LOW_GENERATOR, clock);
        this.highIds = ids(HIGH_GENERATOR, clock);
        create(ORDERS, new CreateCollectionOptions());
    }

    /** Ids that follow the clock wherever it goes, as a driver's do. */
    static Supplier<ObjectId> ids(long generator, InstantSource clock) {
        AtomicInteger counter = new AtomicInteger();
        return () -> new ObjectId(Oid.of(clock.instant().getEpochSecond(), generator, counter.incrementAndGet())
                .toString());
    }

    MongoDatabase directly() {
        return direct.getDatabase(database);
    }

    void create(String collection, CreateCollectionOptions options) {
        directly().createCollection(collection, options);
        directly().getCollection(collection).insertOne(order(SEED));
    }

    static Document order(ObjectId id) {
        return new Document("_id", id).append("status", "paid");
    }

    NavigableSet<ObjectId> stored(String collection) {
        return directly()
                .getCollection(collection)
                .find()
                .map(document -> document.getObjectId("_id"))
                .into(new TreeSet<>());
    }

    String uri(String app) {
        String uri = proxy.connectionString();
        return uri + (uri.contains("?") ? "&" : uri.endsWith("/") ? "?" : "/?") + "appName=" + app;
    }

    MongoClient client(String app) {
        return clients.computeIfAbsent(app, name -> MongoClients.create(uri(name)));
    }

    /** The collection as an application sees it through the proxy. */
    MongoCollection<Document> collection(String app, String name) {
        MongoDatabase connected = client(app).getDatabase(database);
        // Connects now, so that an id made for the first write is not old when it is sent.
        connected.runCommand(new Document("ping", 1));
        return connected.getCollection(name);
    }

    /** Two writers with right clocks, whose generator bytes differ. */
    void startHealthyWriters(String name) {
        MongoCollection<Document> low = collection("low-writer", name);
        MongoCollection<Document> high = collection("high-writer", name);
        startWriter(() -> low.insertOne(order(lowIds.get())));
        startWriter(() -> high.insertOne(order(highIds.get())));
    }

    void startWriter(Runnable write) {
        writers.add(threads.submit(() -> {
            for (; writing; Thread.sleep(WRITE_PAUSE_MILLIS)) {
                write.run();
            }
            return null;
        }));
    }

    void start(SyncJob job) {
        jobs.add(job);
        readers.add(threads.submit(() -> {
            for (; reading; Thread.sleep(POLL_PAUSE_MILLIS)) {
                job.poll();
            }
            // The log learns how far a read got from the read after it.
            job.poll();
            return null;
        }));
    }

    /**
     * Commits an order only when every unfenced job has gone past it, by so much that the fence's lag alone would not
     * have saved it either.
     */
    void commitBehindTheReaders() {
        List<SyncJob> following =
                jobs.stream().filter(job -> job.collection.equals(ORDERS)).toList();
        until("every job has read once", () -> following.stream().allMatch(SyncJob::hasPolled));
        MongoCollection<Document> orders = collection("transactions", ORDERS);
        try (ClientSession session = client("transactions").startSession()) {
            session.startTransaction();
            ObjectId id = ids(LOWEST_GENERATOR, clock).get();
            orders.insertOne(session, order(id));
            until(
                    "every unfenced job has passed the open transaction",
                    () -> following.stream()
                            .filter(job -> !job.isFenced())
                            .allMatch(job ->
                                    job.checkpoint().getTimestamp() > id.getTimestamp() + FENCE_LAG_SECONDS + 1));
            session.commitTransaction();
        }
    }

    /** Ends the writers, lets every job read to the end, and closes the log. */
    void finish() {
        writing = false;
        until("the writers have ended", () -> writers.stream().allMatch(Future::isDone));
        Map<String, ObjectId> ends = new HashMap<>();
        jobs.forEach(job -> ends.computeIfAbsent(job.collection, this::writeLast));
        for (SyncJob job : jobs) {
            until(job.app + " has read to the end", () -> job.checkpoint().compareTo(ends.get(job.collection)) >= 0);
        }
        reading = false;
        until("the jobs have ended", () -> readers.stream().allMatch(Future::isDone));
        clients.values().forEach(MongoClient::close);
        proxy.close();
    }

    private ObjectId writeLast(String name) {
        MongoCollection<Document> collection = collection("high-writer", name);
        ObjectId id = highIds.get();
        collection.insertOne(order(id));
        return id;
    }

    /** Fails at once if a writer or a job has. */
    void until(String what, Callable<Boolean> condition) {
        await(what).atMost(Duration.ofSeconds(90)).pollDelay(Duration.ZERO).until(() -> {
            boolean met = condition.call();
            for (List<Future<?>> tasks : List.of(writers, readers)) {
                for (Future<?> task : tasks) {
                    if (task.isDone()) {
                        task.get();
                    }
                }
            }
            return met;
        });
    }

    @Override
    public void close() {
        threads.shutdownNow();
        jobs.forEach(SyncJob::close);
        clients.values().forEach(MongoClient::close);
        proxy.close();
        direct.close();
    }
}
