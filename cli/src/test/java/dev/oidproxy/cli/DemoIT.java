package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command as a user runs it. */
class DemoIT {
    @TempDir
    Path work;

    private Process start(String... args) throws IOException {
        Path home = Files.createDirectories(work.resolve("with a space"));
        Files.copy(Path.of("target/oidproxy.jar"), home.resolve("oidproxy.jar"));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                home.resolve("oidproxy.jar").toString(),
                "demo"));
        command.addAll(List.of(args));
        return new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectError(work.resolve("err").toFile())
                .start();
    }

    private static List<String> databases(MongoClient client) {
        return client.listDatabaseNames().into(new ArrayList<>());
    }

    @Test
    void theTourRunsFromTheJarAndLeavesOnlyItsLog() throws Exception {
        try (MongoClient client = TestServers.shared().client()) {
            client.getDatabase("oidproxy_demo_mine").getCollection("tour").insertOne(new Document());
            List<String> before = databases(client);

            Process demo = start("--upstream", TestServers.shared().uri());
            String out = new String(demo.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

            assertThat(demo.waitFor()).isEqualTo(Exit.OK);
            assertThat(work.resolve("err")).content().doesNotContain("INFO", "WARN", "ERROR");
            assertThat(out)
                    .containsSubsequence("Who makes an id", "writer-c", "ffffff", "17 documents", "oidproxy-demo/tour");
            assertThat(databases(client)).isEqualTo(before);
            assertThat(TestCli.output(
                            "export", work.resolve("with a space/oidproxy-demo").toString()))
                    .hasLineCount(17);
        }
    }

    /** A shell's background job ignores SIGINT, so this sends SIGTERM, which runs the same hooks. */
    @Test
    void anInterruptionLeavesNoProcessAndNoDatabase() throws Exception {
        try (MongoClient client = TestServers.shared().client()) {
            List<String> before = databases(client);
            Process demo = start(
                    "poller",
                    "--duration",
                    "1m",
                    "--upstream",
                    TestServers.shared().uri());
            try {
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> databases(client).stream()
                                .filter(name -> !before.contains(name))
                                .anyMatch(name -> client.getDatabase(name)
                                                .getCollection("poller_mixed")
                                                .countDocuments()
                                        > 0));
                List<ProcessHandle> writers = demo.descendants().toList();

                demo.toHandle().destroy();
                demo.waitFor();

                assertThat(writers).hasSize(3).noneMatch(ProcessHandle::isAlive);
                assertThat(databases(client)).isEqualTo(before);
                assertThat(work.resolve("err")).content().doesNotContain("Exception", "bug");
            } finally {
                demo.destroyForcibly();
            }
        }
    }

    @Test
    void aServerWithLoginAndTlsWorksAndAMissingLoginIsExplained() {
        String logs = work.toString();
        try (Deployment server =
                TestServers.standalone(ServerOptions.forTests().withAuth().withTls(Certificates.shared()))) {
            assertThat(TestCli.output("demo", "who", "--upstream", server.uri(), "--audit-dir", logs))
                    .containsPattern("assigned +proxy")
                    .doesNotContain(ServerOptions.PASSWORD);

            Invocation anonymous = Invocation.of("demo", "--upstream", server.anonymousUri(), "--audit-dir", logs);
            assertThat(anonymous.status()).isEqualTo(Exit.COULD_NOT_RUN);
            assertThat(anonymous.err()).hasLineCount(1).contains("put a user in --upstream");
        }
    }

    @Test
    @Tag("clusters")
    void theIncidentEndsWithAWholeCopy() {
        assertThat(TestCli.output("demo", "incident", "--duration", "2s").replaceAll("\\s+", " "))
                .containsPattern(
                        "its copy lacks ([1-9][\\d,]*) of .* The copy lacks \\1 of .* Of the \\1 lost ones, \\1 are")
                .containsSubsequence("oplog", "exactly the lost ones", "The copy has all", "byte for byte");
    }

    @Test
    void aSecondRunKeepsTheFirstLog() {
        for (int run = 0; run < 2; run++) {
            TestCli.output("demo", "Anatomy", "--upstream", TestServers.shared().uri(), "--audit-dir", work.toString());
        }
        assertThat(work.toFile().list()).containsExactlyInAnyOrder("anatomy", "anatomy-2");
    }

    @Test
    void theListNamesEveryExperiment() {
        assertThat(TestCli.output("demo", "--list").lines().map(line -> line.split(" ")[0]))
                .containsExactly(
                        "anatomy burst processes wrap interleave who skew epoch index legacy poller fleet incident"
                                .split(" "));
    }

    @ParameterizedTest
    @CsvSource({
        "warp, did you mean wrap?",
        "--duration=2h, from 1s to 1m",
        "--duration=5, a unit",
        "--upstream=me:secret@db, a connection string"
    })
    void wrongUsageIsOneSentence(String argument, String expected) {
        Invocation wrong = Invocation.of("demo", argument);

        assertThat(wrong.status()).isEqualTo(Exit.USAGE);
        assertThat(wrong.err()).hasLineCount(1).contains(expected).doesNotContain("secret");
    }
}
