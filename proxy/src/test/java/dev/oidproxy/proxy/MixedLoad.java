package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.ReadPreference;
import com.mongodb.WriteConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.bson.Document;

/** An application that is busy in all the usual ways, with the driver's default of one retry and none of its own. */
final class MixedLoad implements AutoCloseable {
    private static final int SCANNED = 40;

    private record Worker(AtomicInteger rounds, CompletableFuture<Void> running) {}

    private final MongoClient client;
    private final MongoCollection<Document> written;
    private final MongoCollection<Document> scanned;
    private final AtomicInteger numbers = new AtomicInteger();
    private final Queue<Integer> acknowledged = new ConcurrentLinkedQueue<>();
    private final Queue<String> errors = new ConcurrentLinkedQueue<>();
    private final List<Worker> workers = new ArrayList<>();
    private volatile boolean stopping;

    /** It writes documents numbered {@code n} to the collection {@code c}, on a set of three. */
    MixedLoad(MongoClient client, String database) {
        this.client = client;
        client.getDatabase(database).createCollection("c");
        written = client.getDatabase(database).getCollection("c");
        scanned = client.getDatabase(database).getCollection("scanned");
        scanned.withWriteConcern(new WriteConcern(3))
                .insertMany(IntStream.range(0, SCANNED)
                        .mapToObj(id -> new Document("_id", id))
                        .toList());
        start("insert", this::insert);
        start("insert", this::insert);
        start("transaction", this::transact);
        start("cursor", () -> scan(ReadPreference.primary()));
        start("cursor on a secondary", () -> scan(ReadPreference.secondary()));
        start("updateMany, which no driver retries", () -> scanned.updateMany(Filters.eq(0), Updates.inc("n", 1)));
    }

    private void insert() {
        int number = numbers.getAndIncrement();
        written.insertOne(new Document("n", number));
        acknowledged.add(number);
    }

    private void transact() {
        int first = numbers.getAndAdd(2);
        try (ClientSession session = client.startSession()) {
            session.withTransaction(() -> {
                written.insertOne(session, new Document("n", first));
                return written.insertOne(session, new Document("n", first + 1));
            });
        }
        acknowledged.addAll(List.of(first, first + 1));
    }

    private void scan(ReadPreference from) {
        assertThat(scanned.withReadPreference(from).find().batchSize(2).into(new ArrayList<>()))
                .hasSize(SCANNED);
    }

    private void start(String name, Runnable round) {
        AtomicInteger rounds = new AtomicInteger();
        Runnable loop = () -> {
            while (!stopping) {
                try {
                    round.run();
                    rounds.incrementAndGet();
                } catch (RuntimeException e) {
                    errors.add(name + ": " + e);
                }
            }
        };
        workers.add(new Worker(rounds, CompletableFuture.runAsync(loop, task -> new Thread(task).start())));
    }

    /** Until every kind of work has been done anew. */
    void awaitProgress() {
        List<Integer> before =
                workers.stream().map(worker -> worker.rounds().get()).toList();
        await().until(() -> IntStream.range(0, workers.size())
                .allMatch(i -> workers.get(i).rounds().get() >= before.get(i) + 3));
    }

    List<String> errors() {
        return List.copyOf(errors);
    }

    List<Integer> acknowledged() {
        return acknowledged.stream().sorted().toList();
    }

    @Override
    public void close() {
        stopping = true;
        workers.forEach(worker -> worker.running().join());
    }
}
