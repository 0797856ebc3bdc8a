package dev.oidproxy.bench.fleet;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.oidproxy.audit.Text;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.bench.fleet.Evidence.Call;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.bson.types.ObjectId;

/** Two writers and two readers of every kind, so that some go on while others hang on a paused proxy. */
final class Workload implements AutoCloseable {
    private static final int OF_EACH_KIND = 2;

    /** Connections are soon replaced, so that the balancer keeps moving each client, also within a transaction. */
    private static final String OPTIONS = "&w=majority&maxLifeTimeMS=1500&appName=";

    /** The fence's delay when only open transactions hold it, and the time until the next poll. */
    private static final Duration USUAL_DELAY = Duration.ofSeconds(5);

    final List<Reader> readers = new ArrayList<>();
    final Map<Long, Call> calls = new ConcurrentHashMap<>();

    private final List<MongoClient> clients = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<CompletableFuture<Void>> writing = new ArrayList<>();
    private final List<CompletableFuture<Void>> reading = new ArrayList<>();
    private final AtomicLong numbers = new AtomicLong();
    private final AtomicLong lastSuccessBegan = new AtomicLong();
    private volatile boolean writersStop;
    private volatile boolean readersStop;

    Workload(String uri, SplittableRandom random) {
        for (Reader.Kind kind : Reader.Kind.values()) {
            for (int i = 1; i <= OF_EACH_KIND; i++) {
                String name = Text.label(kind) + "-" + i;
                Reader reader = new Reader(name, kind, connect(uri, name));
                readers.add(reader);
                reading.add(repeat(reader::poll, () -> readersStop));
            }
        }
        for (Writer.Kind kind : Writer.Kind.values()) {
            MongoClient client = connect(uri, Text.label(kind));
            // Else its first ids would be old before they left, through no fault of the fleet.
            Database.collection(client).estimatedDocumentCount();
            for (int i = 0; i < OF_EACH_KIND; i++) {
                Writer writer = new Writer(kind, client, random.split());
                writing.add(repeat(() -> write(writer), () -> writersStop));
            }
        }
    }

    private MongoClient connect(String uri, String application) {
        MongoClient client = MongoClients.create(uri + OPTIONS + application);
        clients.add(client);
        return client;
    }

    private CompletableFuture<Void> repeat(Runnable step, BooleanSupplier stop) {
        return CompletableFuture.runAsync(
                () -> {
                    while (!stop.getAsBoolean()) {
                        step.run();
                    }
                },
                threads);
    }

    private void write(Writer writer) {
        long number = numbers.incrementAndGet();
        Call call = writer.write(number);
        calls.put(number, call);
        if (call.acknowledged() > 0) {
            lastSuccessBegan.accumulateAndGet(call.period().from(), Math::max);
        }
        writer.rest();
    }

    boolean hasWrittenSince(long time) {
        return lastSuccessBegan.get() >= time;
    }

    /** Whether most readers are as close to the present as they are without faults, so that no old hold shields them. */
    boolean readersAreCurrent() {
        long second = Instant.now().minus(USUAL_DELAY).getEpochSecond();
        long current = readers.stream()
                .filter(reader -> reader.position().getTimestamp() >= second)
                .count();
        return current > readers.size() / 2;
    }

    /** Says whether every call ended in time. */
    boolean stopWriters(Duration patience) {
        writersStop = true;
        return ended(writing, patience);
    }

    /** Says whether every reader reached that id in time, and then read once more, which shows the log its position. */
    boolean stopReadersAt(ObjectId last, Duration patience) {
        boolean arrived = Wait.until(
                patience,
                () -> readers.stream().allMatch(reader -> reader.position().compareTo(last) >= 0));
        for (Reader reader : readers) {
            int before = reader.reads.get();
            arrived = arrived && Wait.until(patience, () -> reader.reads.get() > before + 1);
        }
        readersStop = true;
        return ended(reading, patience) && arrived;
    }

    private static boolean ended(List<CompletableFuture<Void>> tasks, Duration patience) {
        boolean ended = Wait.until(patience, () -> tasks.stream().allMatch(CompletableFuture::isDone));
        // Throws what ended one early.
        tasks.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
        return ended;
    }

    @Override
    public void close() {
        writersStop = true;
        readersStop = true;
        threads.shutdownNow();
        clients.forEach(MongoClient::close);
    }
}
