package dev.oidproxy.cli;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonObjectId;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** How {@code serve} starts, reloads and ends, and what it does in a process that has too little. */
class LifecycleIT {
    private static final BsonDocument PING = json("{ping: 1}");

    @TempDir
    Path audit;

    @AutoClose
    private Serve serve;

    private final String database = TestServers.newDatabase();

    private ProcessBuilder command(String... flags) {
        return Serve.command(TestServers.shared().uri(), audit, flags);
    }

    private Endpoint start(ProcessBuilder command) throws IOException {
        serve = new Serve(command);
        return Endpoint.of(serve.uri());
    }

    private Invocation assertTheLogIsWhole() {
        Invocation report = Invocation.of("report", audit.toString(), "--format", "json");
        assertThat(report.out()).contains("documents").doesNotContain("audit_gap");
        return report;
    }

    @Test
    void aBadOptionInUpstreamIsWrongUsageAndLeavesNoLog() throws Exception {
        serve = new Serve(Serve.command(TestServers.shared().uri() + "/?directConnection=yes", audit));

        assertThat(serve.status()).isEqualTo(Exit.USAGE);
        assertThat(serve.log).singleElement().asString().contains("directConnection");
        assertThat(audit).isEmptyDirectory();
    }

    @Tag("faults")
    @Test
    void aConnectionStringThatCannotBePrintedIsAFailure() throws Exception {
        serve = new Serve(command().redirectOutput(new File("/dev/full")));

        assertThat(serve.status()).isEqualTo(Exit.COULD_NOT_RUN);
        assertThat(serve.log).last().asString().contains("cannot write to standard output");
        assertTheLogIsWhole();
    }

    @Test
    void sigtermDuringTheStartIsACleanStop() throws Exception {
        CompletableFuture<Serve> starting = new CompletableFuture<>();
        // The start waits for this server's answer, and gets none.
        try (MockServer silent = MockServer.start(client -> {
            starting.join().terminate();
            client.readToEnd();
        })) {
            serve = new Serve(Serve.command(silent.uri(), audit));
            starting.complete(serve);

            assertThat(serve.status()).isEqualTo(Exit.OK);
        }
        assertTheLogIsWhole();
    }

    @Test
    void sighupReadsTheSettingsFileAgainAndDropsNobody(@TempDir Path directory) throws Exception {
        Path settings = Files.writeString(directory.resolve("oidproxy.yaml"), "fence-lag: 1m\n");
        OpMsg page = OpMsg.command(database, json("{find: 'c', sort: {_id: 1}}"));
        try (RawConnection client =
                start(command("--config", settings.toString())).connect()) {
            client.run(OpMsg.insert(database, "c", List.of(json("{}"))));

            Files.writeString(settings, "fence: [\n");
            serve.hangUp();
            serve.awaitLine("not reloaded");
            assertThat(client.run(page).getDocument("cursor").getArray("firstBatch"))
                    .hasSize(1);

            Files.writeString(settings, "fence: ['*']\nfence-lag: 1m\nfence-max-wait: 0\nthreads: 7\n");
            serve.hangUp();
            serve.awaitLine("need a restart: threads");
            assertThat(client.run(page).getDocument("cursor").getArray("firstBatch"))
                    .isEmpty();
        }
        serve.terminate();
        assertThat(serve.status()).isEqualTo(Exit.OK);
    }

    @Test
    void withNoTemporaryDirectoryItSaysSoAtTheStartAndCutsNobody(@TempDir Path directory) throws Exception {
        ProcessBuilder command = command();
        Path unusable = Files.createFile(directory.resolve("file")).resolve("tmp");
        command.environment().put("OIDPROXY_JAVA_OPTS", "-Djava.io.tmpdir=" + unusable);
        try (RawConnection client = start(command).connect()) {
            for (Compressor compressor : List.of(Compressor.SNAPPY, Compressor.ZSTD, Compressor.ZLIB)) {
                client.send(OpMsg.insert(database, "c", List.of(json("{}")))
                        .encode(1)
                        .compressed(compressor));
                assertThat(client.receive().body().getNumber("n").intValue()).isOne();
            }
        }
        serve.terminate();

        assertThat(serve.status()).isEqualTo(Exit.OK);
        assertThat(serve.log)
                .anyMatch(line -> line.contains("cannot load snappy or zstd") && line.contains("java.io.tmpdir=DIR"))
                .noneMatch(line -> line.startsWith("\tat "));
        assertThat(Invocation.of("report", audit.toString()).out()).contains("unknown_compressor");
    }

    @Tag("faults")
    @Test
    void aLowLimitOnOpenFilesIsNamedAtTheStartAndEachClientThatItCostsIsCounted() throws Exception {
        int admin = ServerProcess.freePort();
        ProcessBuilder command = command("--admin", "127.0.0.1:" + admin);
        command.command().addAll(0, List.of("prlimit", "--nofile=200"));
        Endpoint proxy = start(command);
        serve.awaitLine("the limit on open files is 200, which leaves room for 36 connections");
        List<RawConnection> clients = new ArrayList<>();
        clients.add(proxy.connect());
        clients.get(0).require("admin", PING);

        // As if something else had taken them: one is left, for the client and not for its server.
        Path open = Path.of("/proc/" + serve.process.pid() + "/fd");
        serve.limit("nofile="
                + IntStream.iterate(0, number -> number + 1)
                        .filter(number -> !Files.isSymbolicLink(open.resolve(Integer.toString(number))))
                        .skip(1)
                        .findFirst()
                        .orElseThrow());
        clients.add(proxy.connect());
        serve.awaitLine("the proxy has reached the limit on open files");
        serve.limit("nofile=200");

        for (int i = 0; i < 40; i++) {
            clients.add(proxy.connect());
        }
        serve.awaitLine("turned a client away: 127.0.0.1 has 33 connections");
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(metrics(admin))
                        .containsPattern("oidproxy_connections_out_of_descriptors_total (9|\\d\\d)\\.0")
                        .containsPattern("oidproxy_connections_refused_total (9|\\d\\d)\\.0"));
        assertThat(serve.log).noneMatch(line -> line.contains("cannot reach MongoDB"));
        clients.get(0).require("admin", PING);
        for (RawConnection client : clients) {
            client.close();
        }
    }

    private static String metrics(int port) throws IOException {
        try (InputStream body =
                URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** No two ids in a row follow each other, so each document costs the proxy its own run on the heap. */
    @Tag("faults")
    @Test
    void withASmallHeapLargestBatchesTakeTurnsAndAllAreLogged() throws Exception {
        int collections = 3;
        int admin = ServerProcess.freePort();
        ProcessBuilder command = command("--admin", "127.0.0.1:" + admin);
        command.environment().put("OIDPROXY_JAVA_OPTS", "-Xmx64m");
        Endpoint proxy = start(command);
        List<BsonDocument> scattered = IntStream.range(0, 100_000)
                .mapToObj(n -> new BsonDocument("_id", new BsonObjectId(new ObjectId("%024x".formatted(2L * n)))))
                .toList();
        List<byte[]> batches = IntStream.range(0, collections)
                .mapToObj(n ->
                        OpMsg.insert(database, "c" + n, scattered).encode(1).bytes())
                .toList();

        List<CompletableFuture<Integer>> inserted = new ArrayList<>();
        try (RawConnection direct = TestServers.shared().connect()) {
            // With the server locked, all that the proxy lets through is in flight at once.
            direct.require("admin", json("{fsync: 1, lock: true}"));
            try {
                for (int client = 0; client < 12; client++) {
                    byte[] batch = batches.get(client % collections);
                    inserted.add(CompletableFuture.supplyAsync(
                            () -> insert(proxy, batch), task -> new Thread(task).start()));
                }
                await().atMost(Duration.ofMinutes(2))
                        .until(() -> !serve.process.isAlive()
                                || metrics(admin).contains("buffer_waiting{pool=\"large\"} 11"));
            } finally {
                direct.require("admin", json("{fsyncUnlock: 1}"));
            }
        }
        assertThat(inserted)
                .map(CompletableFuture::join)
                .as(serve.log::toString)
                .containsOnly(100_000, 0);
        serve.terminate();

        assertThat(serve.status()).isEqualTo(Exit.OK);
        assertThat(serve.log).anyMatch(line -> line.contains("max-buffered is lowered to 16 MB"));
        JsonNode report = assertTheLogIsWhole().json();
        assertThat(report.path("documents").asInt()).isEqualTo(inserted.size() * 100_000);
        assertThat(report.at("/outcomes/stored").asInt()).isEqualTo(collections * 100_000);
    }

    /** Returns 0 for a repeat, which stops at its first duplicate, and -1 if the connection is lost. */
    private static int insert(Endpoint proxy, byte[] batch) {
        try (RawConnection client = proxy.connect()) {
            client.socket().setSoTimeout((int) Duration.ofMinutes(5).toMillis());
            client.write(batch);
            return client.receive().body().getNumber("n").intValue();
        } catch (IOException e) {
            return -1;
        }
    }
}
