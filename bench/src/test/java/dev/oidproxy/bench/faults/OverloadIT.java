package dev.oidproxy.bench.faults;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** All kinds of abuse at once, against a proxy with little memory. */
@Tag("faults")
class OverloadIT {
    private static final String MEMORY = "-Xmx256m -XX:MaxDirectMemorySize=256m ";
    private static final int LARGEST_MESSAGE = 48_000_000;
    private static final int BIG_CLIENTS = 50;
    private static final int HALF_SENT = 1000;
    private static final int SLOW_CLIENTS = 2;
    private static final int MAX_CONNECTIONS = 1500;
    private static final int BIG_DOCUMENTS = 3;
    private static final int ID_BYTES = 17;
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final ExecutorService clients = Executors.newCachedThreadPool();
    private final int port = ServerProcess.freePort();
    private final int frozenPort = ServerProcess.freePort();
    private ServerProcess server;
    private ServerProcess frozen;
    private ProxyProcess proxy;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        server = ServerProcess.standalone(ServerOptions.defaults());
        frozen = ServerProcess.standalone(ServerOptions.defaults());
        List<String> flags = List.of(
                "--upstream=" + server.uri() + "," + frozen.address(),
                "--member-port=" + frozen.address() + "=" + frozenPort,
                "--max-connections=" + MAX_CONNECTIONS,
                "--listen=" + ServerProcess.HOST + ":" + port,
                "--audit-dir=" + directory.resolve("audit"),
                "--stall-timeout=5s");
        proxy = ProxyProcess.start(flags, MEMORY + Vitals.JAVA_OPTIONS, directory.resolve("proxy.log"));
    }

    @AfterEach
    void stop() {
        clients.shutdownNow();
        proxy.close();
        server.close();
        frozen.resume();
        frozen.close();
    }

    @Test
    void staysUpAndServesHonestClients() throws Exception {
        Vitals vitals = new Vitals(proxy);
        byte[] big = bigInsert().bytes();
        List<Future<?>> abuse = new ArrayList<>();
        List<Message> expanding = expanding();
        List<RawConnection> halfSent = new ArrayList<>();

        abandonConnectionsToAFrozenServer();
        CountDownLatch othersDone = new CountDownLatch(1);
        List<Future<?>> uploads = new ArrayList<>();
        for (int i = 0; i < SLOW_CLIENTS; i++) {
            uploads.add(
                    expect(() -> inserted(uploadSlowly(big, othersDone)) == BIG_DOCUMENTS, "a slow upload is stored"));
        }
        for (int i = 0; i < BIG_CLIENTS; i++) {
            abuse.add(expect(() -> inserted(exchange(big)) == BIG_DOCUMENTS, "a big insert is stored"));
        }
        await().atMost(PATIENCE).until(() -> proxy.metric("oidproxy_buffer_waiting{pool=\"large\"}") > 0);
        for (int i = 0; i < HALF_SENT; i++) {
            halfSent.add(sendHalf(i));
        }
        // These need the whole pool, so they wait for the slow uploads. Nobody waits behind them meanwhile.
        for (Message honest : expanding) {
            uploads.add(
                    expect(() -> inserted(exchange(honest.bytes())) == BIG_DOCUMENTS, "a compressed one is stored"));
        }
        for (Message bomb : bombs(expanding)) {
            uploads.add(expect(() -> exchange(bomb.bytes()).isEmpty(), "a bomb closes its connection"));
        }
        for (OpMsg deep : deeplyNested()) {
            abuse.add(expect(() -> code(exchange(deep.encode(1).bytes())) == 15, "the server refuses deep nesting"));
        }

        int servedWhileBigOnesWaited = serveUntilDone(abuse);

        assertThat(servedWhileBigOnesWaited).isGreaterThan(10);
        othersDone.countDown();
        abuse.addAll(uploads);
        for (Future<?> client : abuse) {
            client.get();
        }
        for (RawConnection connection : halfSent) {
            try (connection) {
                assertThat(connection.read())
                        .as("a half-sent message is cut off")
                        .isEmpty();
            }
        }
        assertThat(count("big")).isEqualTo(BIG_DOCUMENTS * (BIG_CLIENTS + SLOW_CLIENTS + expanding.size()));
        assertThat(proxy.metric("oidproxy_documents_total{origin=\"proxy\",outcome=\"stored\"}"))
                .isEqualTo(count("big") + count("polite"));
        assertThat(vitals.leaks()).isEmpty();
        assertThat(vitals.complaints()).isEmpty();
    }

    /** More of them than there are slots, as drivers leave that time out and try again. */
    private void abandonConnectionsToAFrozenServer() throws IOException {
        frozen.pause();
        for (int i = 0; i < MAX_CONNECTIONS + 100; i++) {
            try (RawConnection impatient = RawConnection.open(ServerProcess.HOST, frozenPort)) {
                impatient.send(OpMsg.command("admin", json("{hello: 1}")));
            }
        }
    }

    /** At 160 KB a second until the others are done, which they cannot be if they wait for it. */
    private Optional<BsonDocument> uploadSlowly(byte[] request, CountDownLatch othersDone) throws Exception {
        try (RawConnection connection = connect()) {
            int sent = 0;
            while (!othersDone.await(100, TimeUnit.MILLISECONDS)) {
                connection.write(Arrays.copyOfRange(request, sent, sent + 16_000));
                sent += 16_000;
            }
            connection.write(Arrays.copyOfRange(request, sent, request.length));
            return connection.read().map(Message::body);
        }
    }

    /** Each insert comes on a new connection. Returns how many were answered while large messages were queued. */
    private int serveUntilDone(List<Future<?>> abuse) {
        byte[] insert =
                OpMsg.insert("d", "polite", List.of(json("{a: 1}"))).encode(1).bytes();
        List<Boolean> othersWaited = new ArrayList<>();
        await().atMost(PATIENCE).pollInSameThread().until(() -> {
            assertThat(inserted(exchange(insert))).isOne();
            othersWaited.add(proxy.metric("oidproxy_buffer_waiting{pool=\"large\"}") > 0);
            return abuse.stream().allMatch(Future::isDone);
        });
        return Collections.frequency(othersWaited, true);
    }

    /** Its ids bring it to exactly the protocol's limit. */
    private static Message bigInsert() {
        List<RawBsonDocument> documents = new ArrayList<>(Collections.nCopies(2, padded(16_000_000)));
        int used = OpMsg.insert("d", "big", documents).encode(1).size();
        documents.add(padded(LARGEST_MESSAGE - used - BIG_DOCUMENTS * ID_BYTES));
        return OpMsg.insert("d", "big", documents).encode(1);
    }

    /** Honest messages that grow to 48 MB, zstd's from under 2 KB. */
    private static List<Message> expanding() {
        Message plain = bigInsert();
        return Stream.of(Compressor.SNAPPY, Compressor.ZLIB, Compressor.ZSTD)
                .map(plain::compressed)
                .toList();
    }

    /** The same data, claimed to be tiny, a little smaller than it is, and larger than any message. */
    private static List<Message> bombs(List<Message> honest) {
        List<Message> bombs = new ArrayList<>();
        for (Message message : honest) {
            for (int claim : new int[] {100, LARGEST_MESSAGE - 1000, Integer.MAX_VALUE}) {
                byte[] payload = message.payload().clone();
                littleEndian(payload).putInt(Integer.BYTES, claim);
                bombs.add(new Message(1, 0, Message.OP_COMPRESSED, payload));
            }
        }
        return bombs;
    }

    /** A million levels, in each command that the proxy walks. */
    private static List<OpMsg> deeplyNested() {
        int depth = 1_000_000;
        ByteBuffer nest = littleEndian(new byte[8 * depth + 5]);
        for (int level = depth; level > 0; level--) {
            nest.putInt(8 * level + 5).put(new byte[] {3, 'a', 0});
        }
        RawBsonDocument deep = new RawBsonDocument(nest.putInt(5).array());
        return List.of(
                OpMsg.insert("d", "deep", List.of(deep)),
                OpMsg.command("d", json("{update: 'deep'}"))
                        .withSequence("updates", List.of(Documents.join(json("{q: {}, u: {}, upsert: true}"), deep))),
                OpMsg.command("d", Documents.join(json("{findAndModify: 'deep', upsert: true}"), deep)),
                OpMsg.command("d", Documents.join(json("{find: 'deep', sort: {_id: 1}}"), deep)));
    }

    /** Cut inside the header, after it, or far enough in to be given memory. Most claim to be small, some huge. */
    private RawConnection sendHalf(int number) throws IOException {
        int length = number % 4 == 0 ? LARGEST_MESSAGE : 40_000;
        byte[] head = littleEndian(new byte[16])
                .putInt(length)
                .putInt(1)
                .putInt(0)
                .putInt(Message.OP_MSG)
                .array();
        int sent = number % 250 == 0 || number % 10 == 1 ? 20_000 : new int[] {3, 16, 8000}[number % 3];
        RawConnection connection = connect();
        connection.write(Arrays.copyOf(head, sent));
        return connection;
    }

    private Future<?> expect(Callable<Boolean> condition, String what) {
        return clients.submit(() -> assertThat(condition.call()).as(what).isTrue());
    }

    /** Empty if the connection is closed instead. */
    private Optional<BsonDocument> exchange(byte[] request) throws IOException {
        try (RawConnection connection = connect()) {
            try {
                connection.write(request);
            } catch (IOException closed) {
                return Optional.empty();
            }
            return connection.read().map(Message::body);
        }
    }

    private RawConnection connect() throws IOException {
        RawConnection connection = RawConnection.open(ServerProcess.HOST, port);
        connection.socket().setSoTimeout((int) PATIENCE.toMillis());
        return connection;
    }

    private int count(String collection) throws IOException {
        try (RawConnection direct = server.connect()) {
            return inserted(Optional.of(direct.require("d", json("{count: '%s'}", collection))));
        }
    }

    private static int inserted(Optional<BsonDocument> reply) {
        return reply.orElseThrow().getNumber("n").intValue();
    }

    private static int code(Optional<BsonDocument> reply) {
        return reply.orElseThrow().getNumber("code").intValue();
    }

    private static RawBsonDocument padded(int size) {
        return Documents.padded(new BsonDocument(), size);
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
