package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Message;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Other languages' drivers and MongoDB's own tools, in front of a standalone. */
@Tag("drivers")
class DriversIT extends ProxyFixture {
    @TempDir
    Path scratch;

    private final Set<String> insertCompressors = ConcurrentHashMap.newKeySet();

    @ParameterizedTest
    @CsvSource({
        "python3, standalone.py, PyMongo, none",
        "python3, standalone.py, PyMongo, snappy",
        "python3, standalone.py, PyMongo, zlib",
        "python3, standalone.py, PyMongo, zstd",
        "node, standalone.js, nodejs, none",
        "node, standalone.js, nodejs, snappy",
        "node, standalone.js, nodejs, zlib",
        "node, standalone.js, nodejs, zstd"
    })
    void aDriverWorksWithEachCompressor(String runtime, String script, String driver, String compressor)
            throws Exception {
        startBefore(relay(this::noteCompressor, UnaryOperator.identity()));
        String uri = proxy.uri() + (compressor.equals("none") ? "" : "/?compressors=" + compressor);

        assertThat(run(
                        runtime,
                        Path.of(getClass().getResource("/" + script).toURI()).toString(),
                        uri,
                        database))
                .isEqualTo("402");
        // A driver that lacks a compressor's library goes on without it.
        assertThat(insertCompressors).containsExactly(compressor);
        assertExportEqualsDatabase(402, driver);
    }

    private Message noteCompressor(Message request) {
        if (request.body().getFirstKey().equals("insert")) {
            insertCompressors.add(
                    request.compressor().map(used -> used.wireName()).orElse("none"));
        }
        return request;
    }

    @Test
    void theShellWorks() throws Exception {
        start();
        String script = "db.c.insertOne({by: 'client'}); db.runCommand({insert: 'c', documents: [{by: 'proxy'}]});"
                + " db.c.countDocuments()";

        assertThat(run("mongosh", "--quiet", "--norc", proxy.uri() + "/" + database, "--eval", script))
                .isEqualTo("2");
        assertExportEqualsDatabase(2, "mongosh");
    }

    @Test
    void importAndDumpWork() throws Exception {
        start();
        Path input = Files.writeString(scratch.resolve("input.json"), "{\"by\": \"client\"}\n".repeat(2500));
        run("mongoimport", "--uri", proxy.uri() + "/" + database, "--collection", "c", "--file", input.toString());

        assertExportEqualsDatabase(2500, "mongo-go-driver");
        assertThat(dump(proxy.uri()))
                .isNotEmpty()
                .isEqualTo(dump(TestServers.shared().uri()));
    }

    private byte[] dump(String uri) throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory(scratch, "dump");
        run("mongodump", "--uri", uri, "--db", database, "--out", directory.toString());
        return Files.readAllBytes(directory.resolve(database).resolve("c.bson"));
    }

    private void assertExportEqualsDatabase(int count, String driver) {
        assertThat(proxy.export(namespace))
                .hasSize(count)
                .allSatisfy(row -> assertThat(row.getString("driver")).contains(driver))
                .extracting(row -> tuple(row.get("id"), row.get("origin"), row.get("outcome")))
                .containsExactlyInAnyOrderElementsOf(stored().stream()
                        .map(each -> tuple(
                                each.getObjectId("_id").getValue().toHexString(),
                                each.getString("by").getValue(),
                                "stored"))
                        .toList());
    }

    private String run(String... command) throws IOException, InterruptedException {
        Path errors = scratch.resolve("errors.txt");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
        // mongosh would otherwise write to the user's home and report its use.
        builder.environment().put("HOME", scratch.toString());
        builder.environment().put("MONGOSH_FORCE_DISABLE_TELEMETRY_FOR_TESTING", "1");
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
        return output.strip();
    }
}
