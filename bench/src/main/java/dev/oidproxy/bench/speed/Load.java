package dev.oidproxy.bench.speed;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** Runs work through a hop. The client only copies bytes, so it leaves the cores to what is measured. */
final class Load {
    /** Latencies and CPU are in microseconds. */
    record Result(long commands, double perSecond, double p50, double p99, double cpu) {}

    private static final int ID_OFFSET = 9;

    /** Generator and counter of one healthy client. */
    private final AtomicLong tail = new AtomicLong(0x1122334455000000L);

    private final RawConnection server;

    Load(RawConnection server) {
        this.server = server;
    }

    /** Open connections through one hop. Drivers pool theirs, so opening them is never measured. */
    final class Clients implements AutoCloseable {
        private final Work work;
        private final Hop hop;
        private final ExecutorService threads;
        private final List<RawConnection> pool = new ArrayList<>();

        private Clients(Work work, Hop hop) {
            this.work = work;
            this.hop = hop;
            this.threads = Executors.newFixedThreadPool(work.connections());
        }

        Result run(Duration length) throws IOException, InterruptedException, ExecutionException {
            while (pool.size() < work.connections()) {
                pool.add(hop.greet());
            }
            return measure(work, hop, length, pool, threads);
        }

        @Override
        public void close() throws IOException {
            threads.shutdown();
            for (RawConnection connection : pool) {
                connection.close();
            }
        }
    }

    Result run(Work work, Hop hop, Duration length) throws IOException, InterruptedException, ExecutionException {
        dropInserted();
        try (Clients clients = clients(work, hop)) {
            return clients.run(length);
        }
    }

    Clients clients(Work work, Hop hop) {
        return new Clients(work, hop);
    }

    void dropInserted() throws IOException {
        server.run(Work.DATABASE, json("{drop: 'inserted'}"));
        server.require(Work.DATABASE, json("{create: 'inserted'}"));
    }

    private long inserted() throws IOException {
        return server.require(Work.DATABASE, json("{count: 'inserted'}"))
                .getNumber("n")
                .longValue();
    }

    private Result measure(Work work, Hop hop, Duration length, List<RawConnection> pool, ExecutorService threads)
            throws IOException, InterruptedException, ExecutionException {
        long storedBefore = inserted();
        CpuTime cpuBefore = hop.cpu();
        long start = System.nanoTime();
        List<Future<long[]>> clients = pool.stream()
                .map(connection -> threads.submit(() -> repeat(work, connection.socket(), start + length.toNanos())))
                .toList();
        List<long[]> each = new ArrayList<>();
        for (Future<long[]> client : clients) {
            each.add(client.get());
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        double cpu = hop.cpu().since(cpuBefore) / 1e3;
        long[] nanos = each.stream().flatMapToLong(LongStream::of).sorted().toArray();

        long stored = inserted() - storedBefore;
        if (stored != (long) nanos.length * work.inserts()) {
            throw new IOException(work.name() + " through " + hop.name() + " stored only " + stored + " documents");
        }
        return new Result(
                nanos.length,
                nanos.length / seconds,
                nanos[nanos.length / 2] / 1e3,
                nanos[nanos.length * 99 / 100] / 1e3,
                cpu / nanos.length);
    }

    private long[] repeat(Work work, Socket socket, long deadline) throws IOException {
        byte[] request = work.request().encode(1).bytes();
        byte[] reply = new byte[work.inserts() > 0 ? 1024 : 256 * 1024];
        LongStream.Builder latencies = LongStream.builder();
        for (long sent = System.nanoTime(); sent - deadline < 0; ) {
            if (work.freshIds()) {
                renewIds(ByteBuffer.wrap(request), work.inserts(), work.documentSize());
            }
            socket.getOutputStream().write(request);
            skipReply(socket, reply);
            long now = System.nanoTime();
            latencies.add(now - sent);
            sent = now;
        }
        return latencies.build().toArray();
    }

    private void renewIds(ByteBuffer request, int documents, int size) {
        int seconds = (int) (System.currentTimeMillis() / 1000);
        long next = tail.getAndAdd(documents);
        for (int at = request.limit() - documents * size + ID_OFFSET; at < request.limit(); at += size) {
            request.putInt(at, seconds).putLong(at + Integer.BYTES, next++);
        }
    }

    private static void skipReply(Socket socket, byte[] buffer) throws IOException {
        int length = Integer.MAX_VALUE;
        for (int received = 0; received < length; ) {
            int offset = received < Integer.BYTES ? received : 0;
            int count = socket.getInputStream().read(buffer, offset, buffer.length - offset);
            if (count < 0) {
                throw new IOException("the connection closed in the middle of the benchmark");
            }
            received += count;
            if (length == Integer.MAX_VALUE && received >= Integer.BYTES) {
                length = ByteBuffer.wrap(buffer).order(ByteOrder.LITTLE_ENDIAN).getInt();
            }
        }
    }
}
