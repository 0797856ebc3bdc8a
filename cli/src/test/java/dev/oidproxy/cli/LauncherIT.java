package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import dev.oidproxy.lab.server.TestServers;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar and the launcher, installed outside the checkout and run as a user runs them. */
class LauncherIT {
    @TempDir
    static Path home;

    private static Path launcher;

    @TempDir
    Path work;

    private final List<Process> started = new ArrayList<>();

    @BeforeAll
    static void install() throws IOException {
        Path installed = Files.createDirectory(home.resolve("with a space"));
        Files.copy(Path.of("target/oidproxy.jar"), installed.resolve("oidproxy.jar"));
        Files.copy(Path.of("../oidproxy"), installed.resolve("oidproxy"));
        launcher = Files.createSymbolicLink(home.resolve("link"), Path.of("with a space/oidproxy"));
    }

    @AfterEach
    void stopAll() {
        started.forEach(Process::destroyForcibly);
    }

    private Process start(Map<String, String> environment, Path script, String... args) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(script.toString()), Stream.of(args))
                        .toList())
                .directory(work.toFile())
                .redirectError(work.resolve("err" + started.size()).toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().putAll(environment);
        started.add(builder.start());
        return started.get(started.size() - 1);
    }

    private Invocation finish(Process process) throws Exception {
        String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Invocation(process.waitFor(), out, Files.readString(work.resolve("err" + started.indexOf(process))));
    }

    private Invocation run(String... args) throws Exception {
        return finish(start(Map.of(), launcher, args));
    }

    /** Gives the process, and the id under which the server stored a document that came without one. */
    private Map.Entry<Process, String> serveOneInsert() throws IOException {
        Process serve = start(
                Map.of("OIDPROXY_UPSTREAM", TestServers.shared().uri()),
                launcher,
                "serve",
                "--listen",
                "0",
                "--counter-start",
                "00002a",
                "--allow-x509-login",
                "--fence",
                "launcher*.c",
                "--fence",
                "*.c");
        try (MongoClient client = MongoClients.create(serve.inputReader().readLine())) {
            MongoDatabase database = client.getDatabase("launcher" + serve.pid());
            database.runCommand(Document.parse("{insert: 'c', documents: [{}]}"));
            return Map.entry(
                    serve,
                    database.getCollection("c")
                            .find()
                            .first()
                            .getObjectId("_id")
                            .toHexString());
        }
    }

    @Test
    void serveAssignsIdsAndStopsCleanlyOnSigterm() throws Exception {
        Map.Entry<Process, String> serve = serveOneInsert();
        assertThat(serve.getValue()).endsWith("00002a");
        assertThat(run("export", "oidproxy-audit").err()).as("while it runs").isEmpty();

        serve.getKey().toHandle().destroy();
        Invocation stopped = finish(serve.getKey());
        assertThat(stopped.status()).isEqualTo(Exit.OK);
        assertThat(stopped.err()).doesNotContain("WARN", "SLF4J");

        Invocation export = run("export", "oidproxy-audit");
        assertThat(export.json().get("id").asString()).isEqualTo(serve.getValue());
        assertThat(export.err()).isEmpty();
    }

    @Test
    void aKillLosesNoAcknowledgedInsertAndIsReported() throws Exception {
        Map.Entry<Process, String> serve = serveOneInsert();
        serve.getKey().destroyForcibly().waitFor();

        Invocation export = run("export", "oidproxy-audit");
        assertThat(export.json().get("id").asString()).isEqualTo(serve.getValue());
        assertThat(export.err()).contains("has no end record");
    }

    @Test
    void badSettingsAreWrongUsage() throws Exception {
        Invocation serve = run("serve", "--mode", "asign");
        assertThat(serve.status()).isEqualTo(Exit.USAGE);
        assertThat(serve.err()).hasLineCount(1).contains("--mode", "did you mean assign?");
    }

    @Test
    void aSuggestedCommandBeginsAsTheUsersOwnDid() throws Exception {
        String[] report = {
            "report",
            Path.of("src/test/resources/release-9894f86/log").toAbsolutePath().toString(),
            "--ns",
            "no.such"
        };
        assertThat(run(report).out()).contains(launcher + " report ");

        Map<String, String> onPath = Map.of("PATH", home + File.pathSeparator + System.getenv("PATH"));
        assertThat(finish(start(onPath, launcher, report)).out()).contains(" link report ");
    }

    @Test
    void aJavaThatIsTooOldIsNamed() throws Exception {
        Path java = Files.writeString(Files.createDirectory(work.resolve("bin")).resolve("java"), "#!/bin/sh\n");
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        Map<String, Integer> statuses = Map.of("1.8.0_452", 3, "11.0.27", 3, "16", 3, "17", 0, "21.0.7", 0);
        for (String version : statuses.keySet()) {
            Files.writeString(work.resolve("release"), "JAVA_VERSION=\"" + version + "\"\n");
            Invocation run = finish(start(Map.of("JAVA_HOME", work.toString()), launcher, "--version"));
            assertThat(run.status()).as(version).isEqualTo(statuses.get(version));
            assertThat(run.err().contains("older than Java 17")).isEqualTo(run.status() != 0);
        }
    }

    @Test
    void javaOptionsOverrideTheLaunchers() throws Exception {
        Map<String, String> options =
                Map.of("OIDPROXY_JAVA_OPTS", "-Xmx48m -XX:+UseParallelGC -XX:+PrintCommandLineFlags");
        Invocation version = finish(start(options, launcher, "report", "--version"));
        assertThat(version.out()).matches("oidproxy [0-9].*\\R");
        assertThat(version.err()).contains("MaxHeapSize=" + (48 << 20), "+UseParallelGC");
    }

    @Test
    void aCheckoutIsBuiltWhenStaleAndMavenIsHeardOnlyWhenItFails() throws Exception {
        Path source = Files.createDirectories(work.resolve("cli/src/main"));
        Files.createFile(work.resolve("pom.xml"));
        Files.createFile(work.resolve("cli/pom.xml"));
        Path script = Files.copy(launcher, work.resolve("oidproxy"));
        Path maven = Files.writeString(
                work.resolve("mvn"), "#!/bin/sh\necho noise\n[ ! -e broken ] && cp \"$JAR\" cli/target/\n");
        Files.setPosixFilePermissions(maven, PosixFilePermissions.fromString("rwx------"));
        Map<String, String> environment = Map.of(
                "PATH",
                work + File.pathSeparator + System.getenv("PATH"),
                "JAR",
                Path.of("target/oidproxy.jar").toAbsolutePath().toString());

        Invocation first = finish(start(environment, script, "--version"));
        assertThat(first.out()).startsWith("oidproxy ");
        assertThat(first.err()).contains("building").doesNotContain("noise");

        Files.createFile(work.resolve("broken"));
        assertThat(finish(start(environment, script, "--version"))).isEqualTo(new Invocation(0, first.out(), ""));

        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(5)));
        Invocation failed = finish(start(environment, script, "--version"));
        assertThat(failed.status()).isEqualTo(Exit.COULD_NOT_RUN);
        assertThat(failed.err()).contains("noise", "the build failed");
    }
}
