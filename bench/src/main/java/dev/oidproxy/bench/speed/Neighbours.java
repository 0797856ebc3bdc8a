package dev.oidproxy.bench.speed;

import static dev.oidproxy.bench.speed.SideBySide.heading;
import static dev.oidproxy.bench.speed.SideBySide.row;
import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.bench.Wait;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonString;

/**
 * What a bad neighbour costs a small insert, directly and through the proxy. The inserts keep a timetable, and each is
 * timed from when it was due, so one long pause counts against all that it held up.
 */
final class Neighbours {
    private static final int ROUNDS = 7;
    private static final long ROUND_NANOS = Duration.ofSeconds(4).toNanos();
    private static final int UPLOAD_BYTES_PER_TENTH = 50_000;

    /** Keeps a connection busy until the time given, by {@link System#nanoTime}. */
    private interface Neighbour {
        void bother(RawConnection connection, long end) throws IOException;
    }

    private record Case(String name, List<Neighbour> neighbours, int documentBytes, int everyMillis) {}

    private Neighbours() {}

    static void print(Hop direct, Hop proxy) throws IOException, InterruptedException, ExecutionException {
        byte[] upload = insert(Collections.nCopies(40, Documents.padded(json("{}"), 1_000_000)))
                .encode(1)
                .bytes();
        byte[] batch =
                insert(hexDocuments()).encode(1).compressed(Compressor.ZLIB).bytes();
        Neighbour uploader = (connection, end) -> trickle(connection, upload, end);
        Neighbour compressor = (connection, end) -> repeat(connection, batch, end);
        System.out.println("\n" + heading("A small insert's p99", "Direct, ms", "oidproxy, ms", "Over direct"));
        for (Case each : List.of(
                new Case("1 KB, beside two 40 MB uploads at 500 KB/s", List.of(uploader, uploader), 1000, 5),
                new Case("200 KB, beside the same", List.of(uploader, uploader), 200_000, 10),
                new Case("1 KB, beside 28 MB zlib batches", List.of(compressor), 1000, 5))) {
            double[] without = new double[ROUNDS];
            double[] with = new double[ROUNDS];
            // The first rounds warm the proxy up.
            for (int round = -2; round < ROUNDS; round++) {
                without[Math.max(round, 0)] = round < 0 ? 0 : p99Millis(direct, each);
                with[Math.max(round, 0)] = p99Millis(proxy, each);
            }
            System.out.println(row(
                    each.name(),
                    new Samples(without).format("%.2f"),
                    new Samples(with).format("%.2f"),
                    new Samples(with).over(new Samples(without)).format("%.2f")));
        }
    }

    private static OpMsg insert(List<? extends BsonDocument> documents) {
        return OpMsg.insert(Work.DATABASE, "neighbours", documents);
    }

    /** 28 MB that zlib halves. */
    private static List<BsonDocument> hexDocuments() {
        Random random = new Random(16);
        byte[] noise = new byte[14_000];
        return Stream.generate(() -> {
                    random.nextBytes(noise);
                    return new BsonDocument(
                            "text", new BsonString(HexFormat.of().formatHex(noise)));
                })
                .limit(1000)
                .toList();
    }

    private static void trickle(RawConnection connection, byte[] message, long end) throws IOException {
        for (int at = 0; System.nanoTime() - end < 0; at += UPLOAD_BYTES_PER_TENTH) {
            connection.write(Arrays.copyOfRange(message, at, at + UPLOAD_BYTES_PER_TENTH));
            Wait.millis(100);
        }
    }

    private static void repeat(RawConnection connection, byte[] message, long end) throws IOException {
        while (System.nanoTime() - end < 0) {
            exchange(connection, message);
        }
    }

    private static void exchange(RawConnection connection, byte[] insert) throws IOException {
        connection.write(insert);
        if (connection.receive().body().getNumber("n").intValue() == 0) {
            throw new IOException("the server refused an insert");
        }
    }

    private static double p99Millis(Hop hop, Case load) throws IOException, InterruptedException, ExecutionException {
        byte[] small = OpMsg.insert(Work.DATABASE, "small", List.of(Documents.padded(json("{}"), load.documentBytes())))
                .encode(1)
                .bytes();
        try (RawConnection connection = hop.greet()) {
            exchange(connection, small);
            long end = System.nanoTime() + ROUND_NANOS;
            List<FutureTask<Boolean>> running = new ArrayList<>();
            for (Neighbour neighbour : load.neighbours()) {
                FutureTask<Boolean> task = new FutureTask<>(() -> {
                    try (RawConnection own = hop.greet()) {
                        neighbour.bother(own, end);
                        return true;
                    }
                });
                running.add(task);
                new Thread(task, "neighbour").start();
            }
            long[] nanos = latencies(connection, small, load.everyMillis(), end);
            for (FutureTask<Boolean> task : running) {
                task.get();
            }
            connection.require(Work.DATABASE, json("{drop: 'small'}"));
            connection.run(Work.DATABASE, json("{drop: 'neighbours'}"));
            return nanos[nanos.length * 99 / 100] / 1e6;
        }
    }

    private static long[] latencies(RawConnection connection, byte[] insert, int everyMillis, long end)
            throws IOException {
        LongStream.Builder latencies = LongStream.builder();
        long step = Duration.ofMillis(everyMillis).toNanos();
        for (long due = System.nanoTime(); due - end < 0; due += step) {
            boolean late = System.nanoTime() - due > 0;
            LockSupport.parkNanos(due - System.nanoTime());
            // Oversleeping is the benchmark's own fault; being behind is the fault of the insert before.
            long from = late ? due : System.nanoTime();
            exchange(connection, insert);
            latencies.add(System.nanoTime() - from);
        }
        return latencies.build().sorted().toArray();
    }
}
