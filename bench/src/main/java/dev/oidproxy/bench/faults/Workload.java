package dev.oidproxy.bench.faults;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.oidproxy.bench.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;

/** One writer of every kind, all at majority write concern, and the record of what each was told. */
final class Workload implements AutoCloseable {
    private static final int LONGEST_REST_MILLIS = 500;
    private static final int HURRIED_REST_MILLIS = 5;

    private final Map<String, MongoClient> clients = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<CompletableFuture<Void>> writers = new ArrayList<>();
    private final Queue<Operation> operations = new ConcurrentLinkedQueue<>();
    private final Map<WriterKind, Long> lastSuccessBegan = new ConcurrentHashMap<>();
    private final AtomicLong numbers = new AtomicLong();
    private final ReadWriteLock turn = new ReentrantReadWriteLock(true);
    private volatile long hurryUntil;
    private volatile boolean stopping;

    Workload(String address, SplittableRandom random) {
        String uri = "mongodb://" + address + "/?replicaSet=rs&w=majority&serverSelectionTimeoutMS=60000&";
        for (WriterKind kind : WriterKind.values()) {
            MongoClient client = clients.computeIfAbsent(kind.options, options -> MongoClients.create(uri + options));
            Writer writer = new Writer(kind, client, random.split());
            SplittableRandom rests = random.split();
            writers.add(CompletableFuture.runAsync(() -> keepWriting(kind, writer, rests), threads));
        }
    }

    private void keepWriting(WriterKind kind, Writer writer, SplittableRandom rests) {
        while (!stopping) {
            turn.readLock().lock();
            try {
                Operation operation = writer.write(nextNumber());
                record(operation);
                if (operation.acknowledged() > 0) {
                    lastSuccessBegan.put(kind, operation.period().from());
                }
            } finally {
                turn.readLock().unlock();
            }
            Wait.millis(rests.nextInt(Period.now() < hurryUntil ? HURRIED_REST_MILLIS : LONGEST_REST_MILLIS));
        }
    }

    long nextNumber() {
        return numbers.incrementAndGet();
    }

    void record(Operation operation) {
        operations.add(operation);
    }

    /** For a moment the writers hardly rest, so that a fault finds many writes in flight. */
    void hurry(Duration duration) {
        hurryUntil = Period.now() + duration.toNanos() / 1000;
    }

    /** The writers that have not yet begun and completed a write since then. */
    List<WriterKind> stuckSince(long time) {
        // One that ended early has an exception to tell of.
        writers.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
        return Stream.of(WriterKind.values())
                .filter(kind -> lastSuccessBegan.getOrDefault(kind, 0L) < time)
                .toList();
    }

    /** Runs the task while nobody writes. */
    void between(Runnable task) {
        turn.writeLock().lock();
        try {
            task.run();
        } finally {
            turn.writeLock().unlock();
        }
    }

    /** Lets each writer finish what it is doing. */
    List<Operation> finish() {
        stopping = true;
        writers.forEach(CompletableFuture::join);
        return List.copyOf(operations);
    }

    @Override
    public void close() {
        stopping = true;
        threads.shutdownNow();
        clients.values().forEach(MongoClient::close);
    }
}
