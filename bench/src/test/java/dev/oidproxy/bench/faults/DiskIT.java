package dev.oidproxy.bench.faults;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.SlowDisk;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real process, with one event loop and {@code audit-on-failure: refuse}, whose log hangs or is taken away. */
@Tag("faults")
class DiskIT {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final int OUT_OF_DISK_SPACE = 14031;

    /** Enough for the disk to count as quick, so that it is the event loop's own thread that meets the hang. */
    private static final int RUN_UP = 300;

    private static final String SPOOL = "--audit-spool=/dev/shm";

    @TempDir
    Path directory;

    private final int port = ServerProcess.freePort();
    private final String database = TestServers.newDatabase();
    private final OpMsg insert = OpMsg.insert(database, "c", List.of(json("{}")));
    private Path log;
    private SlowDisk disk;
    private ProxyProcess proxy;
    private RawConnection writer;

    @BeforeEach
    void makeTheDisk() throws IOException {
        log = directory.resolve("audit");
        disk = new SlowDisk(directory);
    }

    private void start(String... more) throws IOException {
        List<String> flags = new ArrayList<>(List.of(
                "--upstream=" + TestServers.shared().uri(),
                "--listen=" + ServerProcess.HOST + ":" + port,
                "--audit-dir=" + log,
                "--audit-on-failure=refuse",
                "--threads=1"));
        flags.addAll(List.of(more));
        if (!flags.contains(SPOOL)) {
            // With a spool, how busy the machine lets the run-up be would decide which reply is the first to wait.
            flags.add("--audit-spool=off");
        }
        proxy = ProxyProcess.start(flags, "", disk.environment(), directory.resolve("proxy.log"));
        writer = connect();
        insert(RUN_UP);
    }

    @AfterEach
    void stop() throws IOException {
        proxy.close();
        writer.close();
    }

    private RawConnection connect() throws IOException {
        RawConnection connection = RawConnection.open(ServerProcess.HOST, port);
        connection.socket().setSoTimeout((int) PATIENCE.toMillis());
        return connection;
    }

    private void insert(int times) throws IOException {
        for (int i = 0; i < times; i++) {
            assertStored(writer.run(insert));
        }
    }

    private static void assertStored(BsonDocument reply) {
        assertThat(reply.get("n")).as("%s", reply).isEqualTo(json("{n: 1}").get("n"));
    }

    /** Each leaves a record of its own. */
    private void readOnANewConnection() throws IOException {
        try (RawConnection reader = connect()) {
            for (int page = 1; page <= 3; page++) {
                reader.require(database, json("{find: 'c', filter: {_id: {$gt: {$oid: '%024x'}}}, limit: 1}", page));
            }
        }
    }

    private void awaitHealthy(int value) {
        await().atMost(PATIENCE).until(() -> proxy.metric("oidproxy_audit_healthy") == value);
    }

    private <T extends Event> List<T> logged(Class<T> type) throws IOException {
        List<Event> events = new ArrayList<>();
        LogReader.read(List.of(log), entry -> events.add(entry.event()), damage -> {}, progress -> {});
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }

    @Test
    void aHungWriteHoldsUpOnlyTheRepliesToWrites() throws IOException {
        start("--audit-timeout=1h");
        disk.hangWrites();
        writer.send(insert);
        await().atMost(PATIENCE).until(() -> disk.delayedCalls() > 0);
        await().atMost(PATIENCE).until(() -> proxy.metric("oidproxy_write_duration_seconds_count") == RUN_UP + 1);
        readOnANewConnection();
        assertThat(writer.socket().getInputStream().available()).isZero();

        disk.mend();
        assertStored(writer.receive().body());
        proxy.kill();
        assertThat(logged(Event.Write.class)).hasSize(RUN_UP + 1);
    }

    @Test
    void whatABusyProxyAcknowledgedBehindAHungDiskOutlivesAKill() throws IOException {
        start(SPOOL, "--audit-timeout=1h");
        AtomicInteger acknowledged = new AtomicInteger(RUN_UP);
        CompletableFuture<Void> writing = CompletableFuture.runAsync(() -> insertUntilCut(acknowledged));
        await().atMost(PATIENCE).until(() -> acknowledged.get() > writesInFiles());
        Path spool = filesEndingIn(".spool").get(0).toRealPath();
        disk.hangWrites();
        await().atMost(PATIENCE).until(() -> disk.delayedCalls() > 0 && acknowledged.get() > writesInFiles());
        readOnANewConnection();
        proxy.kill();
        writing.join();
        int logged = logged(Event.Write.class).size();
        assertThat(logged).isBetween(acknowledged.get(), acknowledged.get() + 1);
        assertThat(writesInFiles()).isLessThan(acknowledged.get());

        disk.mend();
        writer.close();
        start(SPOOL);
        assertThat(proxy.stop(PATIENCE)).isTrue();
        assertThat(writesInFiles()).isEqualTo(logged + RUN_UP);
        assertThat(spool).doesNotExist();
        assertThat(filesEndingIn(".spool")).isEmpty();
    }

    private void insertUntilCut(AtomicInteger acknowledged) {
        try {
            while (true) {
                insert(1);
                acknowledged.incrementAndGet();
            }
        } catch (IOException cut) {
            assertThat(acknowledged).hasValueGreaterThan(RUN_UP);
        }
    }

    private List<Path> filesEndingIn(String suffix) throws IOException {
        try (Stream<Path> files = Files.list(log)) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }

    /** As a script would count them. */
    private int writesInFiles() throws IOException {
        int writes = 0;
        for (Path file : filesEndingIn(".jsonl")) {
            writes += (int) Files.readAllLines(file).stream()
                    .filter(line -> line.contains("\"type\":\"write\""))
                    .count();
        }
        return writes;
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "sync", "sync before each reply"})
    void aHangIsAFailureAfterTheTimeoutAndDoesNotOutlastSigterm(String call) throws IOException {
        start("--audit-sync=" + (call.endsWith("reply") ? "always" : "periodic"));
        Runnable hang = call.equals("write") ? disk::hangWrites : disk::hangSyncs;
        hang.run();
        insert(1);
        awaitHealthy(0);
        assertThat(writer.run(insert).getNumber("code").intValue()).isEqualTo(OUT_OF_DISK_SPACE);
        assertThat(proxy.isReady()).isFalse();
        readOnANewConnection();

        disk.mend();
        awaitHealthy(1);
        insert(RUN_UP);
        assertThat(logged(Event.Write.class)).hasSize(2 * RUN_UP + 1);
        assertThat(logged(Event.Gap.class)).isEmpty();

        int before = disk.delayedCalls();
        hang.run();
        writer.send(insert);
        await().atMost(PATIENCE).until(() -> disk.delayedCalls() > before);
        assertThat(proxy.stop(PATIENCE)).isTrue();
    }

    @Test
    void everyInsertAfterTheDirectoryIsRemovedIsLoggedOrCounted() throws IOException {
        start();
        // In one step, since the proxy makes the directory again at once.
        Files.move(log, directory.resolve("gone"));
        insert(1000);
        assertThat(proxy.stop(PATIENCE)).isTrue();

        assertThat(log).isDirectory();
        assertThat(logged(Event.Gap.class)).hasSize(1);
        assertThat(logged(Event.Write.class).size()
                        + logged(Event.Gap.class).get(0).documents())
                .isBetween(1000L, 1000L + RUN_UP);
    }
}
