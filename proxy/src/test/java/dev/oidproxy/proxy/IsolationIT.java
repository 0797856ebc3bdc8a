package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.ServerAddress;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.IdGenerator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One client or server in trouble holds up only what depends on it. */
class IsolationIT extends ProxyFixture {
    private static final BsonDocument PING = json("{ping: 1}");

    @AutoClose
    private static ServerProcess frozen;

    private final CompletableFuture<Void> editing = new CompletableFuture<>();
    private final CompletableFuture<Void> mayEdit = new CompletableFuture<>();

    @BeforeAll
    static void startServer() {
        frozen = ServerProcess.standalone();
    }

    @AfterEach
    void thaw() {
        frozen.resume();
        mayEdit.complete(null);
    }

    private OpMsg insertOfMegabytes(int count) {
        return OpMsg.insert(database, "c", Collections.nCopies(count, Documents.padded(json("{}"), 1_000_000)));
    }

    private static int inserted(Message reply) {
        return reply.body().getNumber("n").intValue();
    }

    private static CompletableFuture<Void> writeInBackground(RawConnection connection, byte[] bytes) {
        Runnable write = () -> {
            try {
                connection.write(bytes);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        return CompletableFuture.runAsync(write, task -> new Thread(task).start());
    }

    /** The first port leads to a healthy server, the second to one that has stopped after the proxy's start. */
    private Admin startBesideAFrozenServer(String... settings) throws IOException {
        String[] all = Stream.concat(Stream.of("admin", "127.0.0.1:0", "drain-timeout", "0"), Stream.of(settings))
                .toArray(String[]::new);
        proxy = closing(TestProxy.start(TestServers.shared().uri() + "," + frozen.address(), audit, all));
        frozen.pause();
        return Admin.of(proxy);
    }

    private RawConnection connectTo(int server) throws IOException {
        ServerAddress address = new ServerAddress(Uris.hosts(proxy.uri()).get(server));
        return closing(RawConnection.open(address.getHost(), address.getPort()));
    }

    @Test
    void slowSendersHoldLittleMoreThanTheyHaveSent() throws IOException {
        start("stall-timeout", "1h", "admin", "127.0.0.1:0");
        Admin admin = Admin.of(proxy);
        byte[] upload = insertOfMegabytes(40).encode(1).bytes();
        int begun = 60_000;
        List<RawConnection> slow = List.of(connect(), connect());
        for (RawConnection connection : slow) {
            connection.write(Arrays.copyOf(upload, begun));
        }
        await().until(() -> admin.metric("buffered_bytes{pool=\"large\"}") >= 2 * begun);

        connect().require(database, json("{insert: 'c', documents: [{a: '%s'}]}", "x".repeat(200_000)));
        assertThat(connect().run(insertOfMegabytes(20)).getNumber("n").intValue())
                .isEqualTo(20);
        await().until(() -> admin.metric("buffered_bytes{pool=\"large\"}") < 1_000_000);

        slow.forEach(each -> writeInBackground(each, Arrays.copyOfRange(upload, begun, upload.length)));
        for (RawConnection connection : slow) {
            assertThat(inserted(connection.receive())).isEqualTo(40);
        }
        assertThat(proxy.storedIds(namespace)).hasSize(101).hasSameElementsAs(idsInDatabase());
    }

    /** The clock is read when ids are made, just before the batch is edited and compressed again. It waits there. */
    private RawConnection startWithAPausedEdit(Message batch) throws IOException {
        InstantSource clock = () -> {
            if (StackWalker.getInstance()
                    .walk(calls -> calls.anyMatch(call -> call.getClassName().equals(IdGenerator.class.getName())
                            && call.getMethodName().equals("reserve")))) {
                editing.complete(null);
                mayEdit.join();
            }
            return Instant.now();
        };
        proxy = closing(TestProxy.start(
                Environment.system(clock), TestServers.shared().uri(), audit, "threads", "1", "drain-timeout", "0"));
        RawConnection writer = connect();
        writer.send(batch);
        editing.join();
        return writer;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void othersAreServedWhileALargeBatchIsEdited(boolean compressed) throws IOException {
        Message batch = insertOfMegabytes(3).encode(1);
        RawConnection writer = startWithAPausedEdit(compressed ? batch.compressed(Compressor.ZLIB) : batch);
        try {
            writer.send(command("{count: 'c'}"));
            connect().require(database, json("{insert: 'other', documents: [{_id: 1}]}"));
        } finally {
            mayEdit.complete(null);
        }

        assertThat(inserted(writer.receive())).isEqualTo(3);
        assertThat(inserted(writer.receive()))
                .as("the count kept its place behind the batch")
                .isEqualTo(3);
        assertThat(proxy.storedIds(namespace)).isEqualTo(idsInDatabase());
    }

    @Test
    void aBatchWhoseConnectionEndsDuringTheEditIsNotSent() throws IOException {
        RawConnection writer =
                startWithAPausedEdit(insertOfMegabytes(3).encode(1).compressed(Compressor.ZSTD));
        CompletableFuture<Void> stopped = CompletableFuture.runAsync(proxy::close);
        try {
            assertThat(writer.read()).isEmpty();
        } finally {
            mayEdit.complete(null);
        }
        stopped.join();

        assertThat(idsInDatabase()).isEmpty();
    }

    @Test
    void aSlotIsFreedSoonAfterItsClientLeavesAFrozenServerUnlessAWriteIsOwedItsRecord() throws IOException {
        Admin admin = startBesideAFrozenServer();
        for (int i = 0; i < 20; i++) {
            try (RawConnection impatient = connectTo(1)) {
                impatient.send(i == 0 ? insert("{_id: 1}") : OpMsg.command("admin", json("{hello: 1}")));
            }
        }
        await().until(() -> admin.metric("connections_accepted_total") == 20 && admin.metric("connections_open") == 1);

        frozen.resume();
        await().until(() -> admin.metric("connections_open") == 0);
        assertThat(logged()).hasSize(1).allMatch(run -> !run.contains("failed"));
    }

    @Test
    void clientsThatHaveLeftGiveWayToOneThatIsThere() throws IOException {
        Admin admin = startBesideAFrozenServer("max-connections", "4");
        for (int i = 1; i <= 4; i++) {
            try (RawConnection impatient = connectTo(1)) {
                impatient.send(insert("{_id: " + i + "}"));
            }
        }
        await().until(() -> admin.metric("connections_accepted_total") == 4);

        for (int i = 0; i < 4; i++) {
            await().ignoreExceptions().until(() -> connectTo(0).require("admin", PING) != null);
        }
        assertThat(logged()).hasSize(4).containsOnly("1 client unconfirmed");
        assertThat(admin.get("/readyz").body()).contains("no room");
    }

    @Test
    void aFrozenServerCannotTakeEverySlot() throws IOException {
        Admin admin = startBesideAFrozenServer("max-connections", "20");
        StandardError log = closing(StandardError.capture());
        for (int i = 0; i < 25; i++) {
            connectTo(1);
        }
        await().until(() ->
                admin.metric("connections_accepted_total") + admin.metric("connections_refused_total") == 25);

        connectTo(0).require("admin", PING);
        assertThat(log.text()).contains(frozen.address() + " has 16 connections");
    }

    /** A document without an id is held in the proxy, which first asks the server about the collection. */
    @ParameterizedTest
    @ValueSource(strings = {"{_id: 1}", "{}"})
    void aFrozenServerLosesItsClientsMemoryToOthers(String document) throws IOException {
        Admin admin = startBesideAFrozenServer("max-buffered", "32MB", "stall-timeout", "2s");
        StandardError log = closing(StandardError.capture());
        OpMsg large = OpMsg.insert(database, "c", List.of(Documents.padded(json(document), 15_000_000)));
        connectTo(1).send(large);
        await().until(() -> admin.metric("buffered_bytes{pool=\"large\"}") >= 24 << 20);

        assertThat(connectTo(0).run(large).getNumber("n").intValue()).isOne();
        assertThat(log.text()).contains("its server reads nothing");
    }

    @Test
    void serversThatAreUsedEvenlyMayFillEverySlot() throws IOException {
        startBesideAFrozenServer("max-connections", "20", "max-connections-per-address", "20");
        frozen.resume();
        for (int i = 0; i < 20; i++) {
            connectTo(i % 2).require("admin", PING);
        }
        assertThat(connectTo(0).read()).isEmpty();
    }

    @Test
    void aNameWhoseLookupHangsHoldsUpNoOtherServer() throws IOException {
        AtomicBoolean hangs = new AtomicBoolean();
        CompletableFuture<Void> mended = new CompletableFuture<>();
        Environment dns = Names.resolvedBy(host -> {
            if (hangs.get() && host.equals("far.example.test")) {
                mended.join();
            }
            return InetAddress.getAllByName("127.0.0.1");
        });
        String upstream = TestServers.shared().uri() + ",far.example.test:" + frozen.port();
        proxy = closing(TestProxy.start(dns, upstream, audit, "admin", "127.0.0.1:0"));
        closing(() -> mended.complete(null));
        hangs.set(true);
        for (int i = 0; i < 10; i++) {
            connectTo(1);
        }
        await().until(() -> Admin.of(proxy).metric("connections_open") == 10);

        connectTo(0).require("admin", PING);
    }

    @EnabledOnOs(OS.LINUX)
    @Test
    void oneAddressCannotTakeEverySlot() throws IOException {
        start("max-connections", "10").require("admin", PING);
        StandardError log = closing(StandardError.capture());
        for (int i = 1; i < 9; i++) {
            connect().require("admin", PING);
        }
        connect();
        await().until(() -> log.text().contains("127.0.0.1 has 9 connections"));

        int port = Endpoint.of(proxy.uri()).seeds().get(0).getPort();
        Socket fromElsewhere =
                new Socket(InetAddress.getLoopbackAddress(), port, InetAddress.getByName("127.0.0.2"), 0);
        closing(new RawConnection(fromElsewhere)).require("admin", PING);
    }

    @EnabledOnOs(OS.LINUX)
    @ParameterizedTest
    @CsvSource({"threads, 1, 120", "keepalive, 10m, 600"})
    void bothSidesAreProbedAfterTheKeepaliveTime(String setting, String value, int seconds) throws IOException {
        RawConnection connection = start(setting, value);
        String upstreamEnd = connection
                .require("admin", json("{whatsmyuri: 1}"))
                .getString("you")
                .getValue();
        int towardsServer = new ServerAddress(upstreamEnd).getPort();

        for (int port : List.of(connection.socket().getPort(), towardsServer)) {
            await().untilAsserted(() -> assertThat(secondsUntilProbe(port))
                    .singleElement()
                    .matches(left -> left <= seconds && left > seconds - 100));
        }
    }

    /** Of the established sockets with this local port, from the kernel's table. Timer 2 is keepalive. */
    private static List<Long> secondsUntilProbe(int port) throws IOException {
        List<String> sockets = new ArrayList<>(Files.readAllLines(Path.of("/proc/net/tcp")));
        sockets.addAll(Files.readAllLines(Path.of("/proc/net/tcp6")));
        return sockets.stream()
                .map(line -> line.strip().split("\\s+"))
                .filter(fields -> fields[1].endsWith(":%04X".formatted(port))
                        && fields[3].equals("01")
                        && fields[5].startsWith("02:"))
                .map(fields -> Long.parseLong(fields[5].substring(3), 16) / 100)
                .toList();
    }
}
