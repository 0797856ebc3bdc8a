package dev.oidproxy.bench.speed;

import static dev.oidproxy.bench.speed.SideBySide.heading;
import static dev.oidproxy.bench.speed.SideBySide.row;
import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.SlowDisk;
import dev.oidproxy.bench.Wait;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;

/**
 * What a slow log costs a reader. The reader pages by id, so each read leaves a record, and a writer inserts beside it.
 * Both keep a pace that is the same on a slow disk, or the disk would change the load on the machine too.
 */
final class SlowLog {
    private static final int DELAY_MILLIS = 50;
    private static final int READ_REST_MILLIS = 2;
    private static final long INSERT_NANOS =
            Duration.ofMillis(2L * DELAY_MILLIS).toNanos();
    private static final int WARM_UP_READS = 20_000;

    private final RawConnection reader;
    private final RawConnection writer;
    private long page;

    private SlowLog(RawConnection reader, RawConnection writer) {
        this.reader = reader;
        this.writer = writer;
    }

    static void print(ServerProcess server, Workspace workspace, int rounds, Duration length)
            throws IOException, InterruptedException, ExecutionException {
        Path directory = workspace.directory();
        SlowDisk disk = new SlowDisk(directory);
        int port = ServerProcess.freePort();
        List<String> flags = List.of(
                "--upstream=" + server.uri(),
                "--listen=" + ServerProcess.HOST + ":" + port,
                "--audit-dir=" + directory.resolve("slow audit"));
        ProxyProcess proxy = ProxyProcess.start(flags, "", disk.environment(), directory.resolve("slow.log"));
        try (proxy;
                RawConnection reader = RawConnection.open(ServerProcess.HOST, port);
                RawConnection writer = RawConnection.open(ServerProcess.HOST, port)) {
            new SlowLog(reader, writer).compare(disk, rounds, length);
        }
    }

    private void compare(SlowDisk disk, int rounds, Duration length)
            throws IOException, InterruptedException, ExecutionException {
        for (int i = 0; i < WARM_UP_READS; i++) {
            read();
        }
        double[] normal = new double[rounds];
        double[] delayed = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            normal[round] = medianMicros(length);
            int before = disk.delayedCalls();
            disk.delayWrites(DELAY_MILLIS);
            delayed[round] = medianMicros(length);
            disk.mend();
            if (disk.delayedCalls() == before) {
                throw new IOException("no write of the log was delayed");
            }
        }
        System.out.println("\n" + heading("Reads' median latency", "Normal, us", "Delayed, us", "Over normal"));
        System.out.println(row(
                "each log write delayed " + DELAY_MILLIS + " ms",
                new Samples(normal).format("%.0f"),
                new Samples(delayed).format("%.0f"),
                new Samples(delayed).over(new Samples(normal)).format("%.2f")));
    }

    private double medianMicros(Duration length) throws IOException, InterruptedException, ExecutionException {
        long end = System.nanoTime() + length.toNanos();
        FutureTask<Boolean> inserts = new FutureTask<>(() -> insertUntil(end));
        new Thread(inserts, "inserts").start();
        LongStream.Builder latencies = LongStream.builder();
        do {
            latencies.add(read());
            Wait.millis(READ_REST_MILLIS);
        } while (System.nanoTime() - end < 0);
        inserts.get();
        long[] nanos = latencies.build().sorted().toArray();
        return nanos[nanos.length / 2] / 1e3;
    }

    private boolean insertUntil(long end) throws IOException {
        for (long next = System.nanoTime(); next - end < 0; next += INSERT_NANOS) {
            Wait.millis(Math.max(0, Duration.ofNanos(next - System.nanoTime()).toMillis()));
            writer.require(Work.DATABASE, json("{insert: 'beside', documents: [{}]}"));
        }
        return true;
    }

    private long read() throws IOException {
        OpMsg find = OpMsg.command(
                Work.DATABASE,
                json("{find: 'points', filter: {_id: {$gt: {$oid: '%024x'}}}, sort: {_id: 1}, limit: 1}", ++page));
        long sent = System.nanoTime();
        boolean answered = reader.run(find).containsKey("cursor");
        long nanos = System.nanoTime() - sent;
        if (!answered) {
            throw new IOException("the server refused a read");
        }
        return nanos;
    }
}
