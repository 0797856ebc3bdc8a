package dev.oidproxy.bench.speed;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.proxy.ProxyServer;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One command through a whole proxy, from socket to log and analysis. The client and the server are loops that allocate
 * nothing, so what JMH counts in all threads is the proxy's.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 2, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init")
public class WholePathBenchmark {
    /** Answers a hello, a probe, an insert and a find alike. */
    private static final BsonDocument ANSWER =
            json("{n: 1, ismaster: true, cursor: {firstBatch: [{type: 'collection'}]}, ok: 1}");

    /** With the session's fields last, the message ends in the number and the body's zero. */
    private final ByteBuffer insert = direct(OpMsg.of(json("{insert: 'orders', $db: 'shop'}")
            .append("documents", new BsonArray(List.of(Work.DOCUMENT)))
            .append("lsid", new BsonDocument("id", new BsonBinary(UUID.randomUUID())))
            .append("txnNumber", new BsonInt64(0))));

    private final ByteBuffer find = direct(OpMsg.command("shop", json("{find: 'orders', filter: {_id: 1}, limit: 1}")));
    private final ByteBuffer reply = buffer();
    private long txnNumber;
    private Workspace workspace;
    private ServerSocketChannel server;
    private ProxyServer proxy;
    private SocketChannel client;

    @Setup
    public void start() throws IOException {
        workspace = Workspace.create();
        server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        Thread answering = new Thread(this::answer);
        answering.setDaemon(true);
        answering.start();
        Map<String, String> flags = Map.of(
                "upstream",
                "mongodb://127.0.0.1:" + server.socket().getLocalPort(),
                "listen",
                "127.0.0.1:0",
                "audit-dir",
                workspace.directory().toString());
        proxy = ProxyServer.start(SettingsLoader.load(flags, Map.of()), InstantSource.system());
        client = SocketChannel.open(new InetSocketAddress(
                InetAddress.getLoopbackAddress(),
                URI.create(proxy.connectionString()).getPort()));
    }

    @TearDown
    public void stop() throws IOException {
        client.close();
        proxy.close();
        server.close();
        workspace.close();
    }

    @Benchmark
    public ByteBuffer insert() throws IOException {
        return exchange(insert.putLong(insert.limit() - Long.BYTES - 1, ++txnNumber));
    }

    @Benchmark
    public ByteBuffer pointRead() throws IOException {
        return exchange(find);
    }

    private ByteBuffer exchange(ByteBuffer request) throws IOException {
        client.write(request.rewind());
        return receive(client, reply);
    }

    /** One connection at a time: the proxy's own greeting, then the client's. */
    private void answer() {
        ByteBuffer request = buffer();
        ByteBuffer answer = direct(OpMsg.of(ANSWER));
        while (server.isOpen()) {
            try (SocketChannel peer = server.accept()) {
                while (true) {
                    peer.write(
                            answer.putInt(8, receive(peer, request).getInt(4)).rewind());
                }
            } catch (IOException closed) {
                request.clear();
            }
        }
    }

    private static ByteBuffer receive(SocketChannel from, ByteBuffer message) throws IOException {
        for (message.clear(); message.position() < Integer.BYTES || message.position() < message.getInt(0); ) {
            if (from.read(message) < 0) {
                throw new EOFException();
            }
        }
        return message;
    }

    private static ByteBuffer direct(OpMsg message) {
        return buffer().put(message.encode(1).bytes()).flip();
    }

    private static ByteBuffer buffer() {
        return ByteBuffer.allocateDirect(4096).order(ByteOrder.LITTLE_ENDIAN);
    }
}
