package dev.oidproxy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A shell runs the commands that a report prints, for names that are full of its own syntax. */
class AdviceIT {
    private static final String READER = "-it's $(touch hit) `touch hit`, \"a*\"\n\u001b; touch hit";
    private static final String COLLECTION = "orders, 'new' *; touch hit";
    private static final String LOG = "the shop's log";
    private static final String DATABASE = TestServers.newDatabase();
    private static final List<String> LOST = new ArrayList<>();

    @TempDir
    private static Path home;

    @BeforeAll
    static void loseDocuments() throws IOException {
        Files.copy(Path.of("target/oidproxy.jar"), home.resolve("oidproxy.jar"));
        Map<String, String> settings = Map.of(
                "upstream",
                TestServers.shared().uri(),
                "listen",
                "127.0.0.1:0",
                "audit-dir",
                home.resolve(LOG).toString());
        try (ProxyLauncher.Running proxy = TestCli.PROXIES.start(settings);
                MongoClient shop = client(proxy, "shop");
                MongoClient reader = client(proxy, READER)) {
            ObjectId last = new ObjectId(new byte[12]);
            for (int round = 0; round < 6; round++) {
                orders(shop).insertOne(new Document());
                last = poll(reader, poll(reader, last));
                // A generator for each, so that a slow run does not look like a slow clock.
                LOST.add(Oid.of(last.getTimestamp() - 60, (round + 1L) << 32, 1).toString());
                orders(shop).insertOne(new Document("_id", new ObjectId(LOST.get(round))).append("lost", true));
            }
            orders(shop).insertOne(new Document("_id", 1));
            orders(shop).insertOne(new Document("_id", new ObjectId("000000000000000000000001")));
            LOST.add("000000000000000000000001");
        }
        cutOffTheEndRecord();
    }

    private static void cutOffTheEndRecord() throws IOException {
        try (Stream<Path> files = Files.list(home.resolve(LOG))) {
            Path file = files.filter(path -> path.toString().endsWith(".jsonl"))
                    .findAny()
                    .orElseThrow();
            List<String> lines = Files.readAllLines(file);
            Files.write(file, lines.subList(0, lines.size() - 2));
        }
    }

    private static MongoClient client(ProxyLauncher.Running proxy, String app) {
        return MongoClients.create(MongoClientSettings.builder()
                .applyConnectionString(new ConnectionString(proxy.uri()))
                .applicationName(app)
                .build());
    }

    private static MongoCollection<Document> orders(MongoClient client) {
        return client.getDatabase(DATABASE).getCollection(COLLECTION);
    }

    private static ObjectId poll(MongoClient client, ObjectId after) {
        List<Document> page = orders(client)
                .find(Filters.gt("_id", after))
                .sort(Sorts.ascending("_id"))
                .into(new ArrayList<>());
        return page.isEmpty() ? after : page.get(page.size() - 1).getObjectId("_id");
    }

    private static String shell(String line) throws Exception {
        Path errors = home.resolve("errors.txt");
        ProcessBuilder builder =
                new ProcessBuilder("bash", "-c", line).directory(home.toFile()).redirectError(errors.toFile());
        builder.environment()
                .merge(
                        "PATH",
                        Path.of(System.getProperty("java.home"), "bin").toString(),
                        (path, java) -> java + ":" + path);
        builder.environment().put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        builder.environment().put("MONGODB_URI", TestServers.shared().uri());
        Process shell = builder.start();
        String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as(line + "\n" + Files.readString(errors)).isZero();
        assertThat(home.resolve("hit")).doesNotExist();
        return output;
    }

    /** The line under the first comment that begins so. */
    private static String advised(String report, String purpose) {
        List<String> lines = report.lines()
                .dropWhile(line -> !line.strip().startsWith("# " + purpose))
                .toList();
        assertThat(lines).as(report).isNotEmpty();
        return lines.get(1);
    }

    private static List<String> ids(String rows) {
        return rows.lines().map(row -> Document.parse(row).getString("id")).toList();
    }

    @Test
    void thoseForALog() throws Exception {
        String report = shell("java -jar oidproxy.jar report \"" + LOG + "\" --ns '" + DATABASE + ".*'");

        assertThat(ids(shell(advised(report, "List what it missed")))).isEqualTo(LOST);
        assertThat(shell(advised(
                                report,
                                "Print those documents for mongoimport, with the connection string in $MONGODB_URI"))
                        .lines())
                .map(line -> Document.parse(line).getObjectId("_id").toHexString())
                .containsExactlyInAnyOrderElementsOf(LOST);
        assertThat(ids(shell(advised(report, "List the documents at risk")))).containsAll(LOST);
        assertThat(shell(advised(report, "List the writes, with their types"))).hasLineCount(14);
        assertThat(shell(advised(report, "Compare the log with the database")))
                .startsWith("No difference between the database and the 13 logged documents");
        assertThat(shell(advised(report, "Follow the first example"))).contains("000000000000000000000001", "stored");
    }

    @Test
    void thoseForADeploymentAndItsCopy() throws Exception {
        try (MongoClient direct = TestServers.shared().client()) {
            Files.write(
                    home.resolve("the copy.json"),
                    orders(direct)
                            .find(Filters.ne("lost", true))
                            .map(Document::toJson)
                            .into(new ArrayList<>()));
        }

        String report = shell("java -jar oidproxy.jar report env:MONGODB_URI --source scan --ns '" + DATABASE
                + ".*' --copy 'the copy.json'");

        assertThat(ids(shell(advised(report, "List what it lacks"))))
                .containsExactlyInAnyOrderElementsOf(LOST.subList(0, 6));
        assertThat(shell(advised(report, "Print those documents")).lines())
                .hasSize(6)
                .allMatch(line -> Document.parse(line).getBoolean("lost"));
        assertThat(shell(advised(report, "Follow the first example"))).contains("000000000000000000000001", COLLECTION);
    }
}
