package dev.oidproxy.bench.speed;

import static dev.oidproxy.bench.speed.SideBySide.heading;
import static dev.oidproxy.bench.speed.SideBySide.row;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.bson.Document;
import org.bson.types.ObjectId;

/**
 * How long fenced readers wait, alone and in a fleet. Both run at the same time, each on a collection of its own, with
 * two writers, a poller, and further reads that arrive to a timetable. A poller's reads cannot stand for those: each
 * arrives just after the bound has moved, however late that was.
 */
final class FleetDelay implements AutoCloseable {
    private static final int WRITE_PAUSE_MILLIS = 20;
    private static final int POLL_PAUSE_MILLIS = 100;
    private static final int READ_EVERY_MILLIS = 100;
    private static final int WARM_UP_ROUNDS = 2;

    /** A poller gets a page every two seconds. */
    private static final Duration ROUND = Duration.ofSeconds(4);

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<MongoClient> clients = new ArrayList<>();
    private final int rounds;
    private long start;

    /** @param began when the document was made, or the read sent, by {@link System#nanoTime} */
    private record Delay(long began, double seconds) {
        static Delay since(long began) {
            return new Delay(began, (System.nanoTime() - began) / 1e9);
        }
    }

    private record Side(
            String name,
            List<MongoCollection<Document>> writers,
            MongoCollection<Document> reader,
            Queue<Delay> documents,
            Queue<Delay> reads) {}

    FleetDelay(int rounds) {
        this.rounds = rounds;
    }

    /** The first member has the readers, and each of the others a writer. */
    void print(Hop alone, List<Hop> members) throws IOException {
        Side own = side("alone", alone, List.of(alone, alone));
        Side fleet = side("fleet", members.get(0), members.subList(1, members.size()));
        run(List.of(own, fleet));
        System.out.println("\n" + heading("Median delay", "Alone, s", "In the fleet, s", "Added, s (limit 0.5)"));
        printRow("a read of the newest documents is held", own, fleet, Side::reads);
        printRow("from making a document until a poller has it", own, fleet, Side::documents);
    }

    private Side side(String name, Hop reader, List<Hop> writers) {
        return new Side(
                name,
                writers.stream().map(hop -> collection(hop, name)).toList(),
                collection(reader, name),
                new ConcurrentLinkedQueue<>(),
                new ConcurrentLinkedQueue<>());
    }

    private MongoCollection<Document> collection(Hop hop, String name) {
        MongoClient client = MongoClients.create("mongodb://" + ServerProcess.HOST + ":" + hop.port());
        clients.add(client);
        MongoCollection<Document> collection = client.getDatabase(Work.DATABASE).getCollection(name);
        // Connects, or the first id would arrive late and the fence would take that for a slow clock.
        collection.deleteOne(new Document("_id", "warm-up"));
        return collection;
    }

    private void run(List<Side> sides) throws IOException {
        start = System.nanoTime();
        long end = start + ROUND.toNanos() * (WARM_UP_ROUNDS + rounds);
        List<CompletableFuture<?>> tasks = new ArrayList<>();
        for (Side side : sides) {
            CompletableFuture<?> writing = CompletableFuture.allOf(side.writers().stream()
                    .map(writer -> begin(() -> write(writer, end)))
                    .toArray(CompletableFuture[]::new));
            tasks.addAll(List.of(writing, begin(() -> poll(side, writing, end))));
        }
        for (long due = start; due - end < 0; due += READ_EVERY_MILLIS * 1_000_000L) {
            Wait.millis(Math.max(0, Duration.ofNanos(due - System.nanoTime()).toMillis()));
            sides.forEach(side -> tasks.add(begin(() -> readNewest(side))));
        }
        tasks.forEach(CompletableFuture::join);
        for (Side side : sides) {
            long lost = side.reader().countDocuments() - side.documents().size();
            if (lost != 0) {
                throw new IOException("the poller lacks " + lost + " documents of the collection " + side.name());
            }
        }
    }

    private CompletableFuture<?> begin(Runnable task) {
        return CompletableFuture.runAsync(task, threads);
    }

    private static void write(MongoCollection<Document> collection, long end) {
        while (System.nanoTime() - end < 0) {
            collection.insertOne(new Document("made", System.nanoTime()));
            Wait.millis(WRITE_PAUSE_MILLIS);
        }
    }

    private static void poll(Side side, CompletableFuture<?> writing, long end) {
        ObjectId last = new ObjectId(new byte[12]);
        for (boolean more = true; more && System.nanoTime() - end < PATIENCE.toNanos(); ) {
            more = !writing.isDone();
            for (Document document : side.reader()
                    .find(Filters.gt("_id", last))
                    .sort(Sorts.ascending("_id"))
                    .into(new ArrayList<>())) {
                side.documents().add(Delay.since(document.getLong("made")));
                last = document.getObjectId("_id");
                more = true;
            }
            Wait.millis(POLL_PAUSE_MILLIS);
        }
    }

    private static void readNewest(Side side) {
        ObjectId recent =
                new ObjectId(Oid.firstOf(System.currentTimeMillis() / 1000 - 1).toString());
        long sent = System.nanoTime();
        side.reader().find(Filters.gte("_id", recent)).into(new ArrayList<>());
        side.reads().add(Delay.since(sent));
    }

    private void printRow(String name, Side own, Side fleet, Function<Side, Queue<Delay>> figure) {
        Samples alone = medians(figure.apply(own));
        Samples together = medians(figure.apply(fleet));
        System.out.println(row(
                name,
                alone.format("%.2f"),
                together.format("%.2f"),
                together.minus(alone).format("%.2f")));
    }

    private Samples medians(Queue<Delay> delays) {
        double[] medians = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            long wanted = WARM_UP_ROUNDS + (long) round;
            List<Delay> within = delays.stream()
                    .filter(delay -> (delay.began() - start) / ROUND.toNanos() == wanted)
                    .toList();
            medians[round] = Samples.of(within, Delay::seconds).median();
        }
        return new Samples(medians);
    }

    @Override
    public void close() {
        threads.shutdownNow();
        clients.forEach(MongoClient::close);
    }
}
