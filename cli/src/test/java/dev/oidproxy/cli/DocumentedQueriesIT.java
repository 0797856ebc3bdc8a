package dev.oidproxy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Sorts;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the jq and DuckDB queries as the pages print them, on a log of release 9894f86 and on one of today. */
@Tag("drivers")
class DocumentedQueriesIT {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```(sh|sql)\n(.*?)^```");
    private static final Pattern TOOL = Pattern.compile("\\b(jq|duckdb) ");
    private static final String LOG = "oidproxy-audit";

    private static final String BY_ORIGIN = "# Documents by namespace and origin";
    private static final String BY_ORIGIN_IN_SQL = "SELECT ns, run.origin, sum(run.count) AS documents";
    private static final String SLOWEST = "# The slowest replies";
    private static final String WARNINGS = "# Warnings and errors, one a line";
    private static final String BACKFILL = "# Ids to backfill";
    private static final String CLOCKS = "# Each application's clock, from its freshest id";
    private static final String SEAL = "cd audit/src/test/resources/format-1-sealed";

    /** Shell commands, by their first line. */
    private static final Map<String, String> QUERIES = new TreeMap<>();

    private static final List<Sample> SAMPLES = new ArrayList<>();

    /** A directory to run in. Both logs have the same numbers of documents sent. */
    private record Sample(Path home, String database, List<String> lost) {}

    @BeforeAll
    static void findTheQueriesAndMakeTheLogs(@TempDir Path directory) throws IOException {
        try (Stream<Path> pages = Stream.concat(Files.walk(Path.of("../docs")), Stream.of(Path.of("../README.md")))) {
            for (Path page : pages.filter(it -> it.toString().endsWith(".md")).toList()) {
                findQueries(Files.readString(page));
            }
        }
        Path released = home(directory.resolve("released"));
        ReleasedLog.copyTo(Files.createDirectory(released.resolve(LOG)));
        SAMPLES.add(new Sample(released, "shop", ReleasedLog.LOST));
        SAMPLES.add(writeLog(home(directory.resolve("current"))));
    }

    private static void findQueries(String page) {
        for (Matcher block = BLOCK.matcher(page); block.find(); ) {
            for (String query : block.group(2).split("\n\n(?=#)", -1)) {
                String title = query.lines().findFirst().orElse("");
                if (block.group(1).equals("sql")) {
                    QUERIES.put(title, "duckdb <<'END'\n" + query + "\nEND");
                } else if (TOOL.matcher(query).find()) {
                    QUERIES.put(title, query);
                }
            }
        }
    }

    private static Path home(Path directory) throws IOException {
        Files.createDirectory(directory);
        Files.createSymbolicLink(
                directory.resolve("oidproxy"), Path.of("../oidproxy").toRealPath());
        return directory;
    }

    private static Sample writeLog(Path home) throws IOException {
        String database = TestServers.newDatabase();
        List<String> lost = new ArrayList<>();
        Map<String, String> settings = Map.of(
                "upstream",
                TestServers.shared().uri(),
                "listen",
                "127.0.0.1:0",
                "audit-dir",
                home.resolve(LOG).toString(),
                "audit-file-size",
                "4KB");
        try (ProxyLauncher.Running proxy = TestCli.PROXIES.start(settings);
                MongoClient shop = client(proxy, "shop");
                MongoClient queue = client(proxy, "queue");
                MongoClient sync = client(proxy, "sync")) {
            ObjectId last = new ObjectId(new byte[12]);
            for (int round = 0; round <= 10; round++) {
                orders(shop, database).insertOne(new Document());
                last = poll(orders(sync, database), poll(orders(sync, database), last));
                if (round < 10) {
                    lost.add(Oid.of(last.getTimestamp() - 60, 0x0b_0b0b_0b0bL, round)
                            .toString());
                    orders(queue, database).insertOne(new Document("_id", new ObjectId(lost.get(round))));
                }
            }
            var events = shop.getDatabase(database).getCollection("events", RawBsonDocument.class);
            events.insertMany(Collections.nCopies(12, RawBsonDocument.parse("{}")));
            events.updateOne(Filters.eq("u", 1), Updates.set("x", 1), new UpdateOptions().upsert(true));
        }
        return new Sample(home, database, lost);
    }

    private static MongoClient client(ProxyLauncher.Running proxy, String app) {
        return MongoClients.create(MongoClientSettings.builder()
                .applyConnectionString(new ConnectionString(proxy.uri()))
                .applicationName(app)
                .build());
    }

    private static MongoCollection<Document> orders(MongoClient client, String database) {
        return client.getDatabase(database).getCollection("orders");
    }

    private static ObjectId poll(MongoCollection<Document> orders, ObjectId after) {
        List<Document> page = orders.find(Filters.gt("_id", after))
                .sort(Sorts.ascending("_id"))
                .into(new ArrayList<>());
        return page.isEmpty() ? after : page.get(page.size() - 1).getObjectId("_id");
    }

    private static String run(String title, Sample sample) throws Exception {
        assertThat(QUERIES).containsKey(title);
        return shell(QUERIES.get(title), sample.home());
    }

    /** DuckDB prints JSON in place of its boxes. */
    private static String shell(String commands, Path home) throws Exception {
        String script = "set -eo pipefail; duckdb() { command duckdb -json \"$@\"; }\n" + commands;
        Path errors = home.resolve("errors.txt");
        Process shell = new ProcessBuilder("bash", "-c", script)
                .directory(home.toFile())
                .redirectError(errors.toFile())
                .start();
        shell.getOutputStream().close();
        String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as(Files.readString(errors)).isZero();
        return output;
    }

    private static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    private static List<String> rows(String output, String... columns) {
        return json(output)
                .valueStream()
                .map(row -> String.join(
                        " ",
                        Arrays.stream(columns).map(it -> row.get(it).asString()).toList()))
                .toList();
    }

    private static List<JsonNode> writes(Sample sample) throws IOException {
        List<JsonNode> records = new ArrayList<>();
        try (Stream<Path> files = Files.list(sample.home().resolve(LOG))) {
            for (Path file : files.toList()) {
                Files.readAllLines(file).forEach(line -> records.add(json(line)));
            }
        }
        return records.stream()
                .filter(it -> it.get("type").asString().equals("write"))
                .toList();
    }

    private static Instant time(JsonNode record, String field) {
        return Instant.parse(record.get(field).asString());
    }

    @Test
    void everyQueryOnThePagesHasATestHere() {
        assertThat(QUERIES).containsOnlyKeys(BY_ORIGIN, BY_ORIGIN_IN_SQL, SLOWEST, WARNINGS, BACKFILL, CLOCKS, SEAL);
    }

    @Test
    void aSealChecksByHand(@TempDir Path scratch) throws Exception {
        String script =
                "cd '" + Path.of("..").toRealPath() + "'\n" + QUERIES.get(SEAL).replace("/tmp/", scratch + "/");
        List<String> lines = shell(script, scratch).lines().toList();

        assertThat(lines).hasSize(7).endsWith("Signature Verified Successfully");
        for (int field = 0; field < 3; field++) {
            assertThat(lines.get(field)).matches("[0-9a-f]{8,}");
            assertThat(lines.get(field + 3)).startsWith(lines.get(field));
        }
    }

    @ParameterizedTest
    @FieldSource("SAMPLES")
    void documentsByOrigin(Sample sample) throws Exception {
        String db = sample.database();
        List<String> expected = List.of(db + ".events proxy 12", db + ".events server 1", db + ".orders client 21");

        assertThat(json(run(BY_ORIGIN, sample)).properties())
                .map(count -> count.getKey() + " " + count.getValue())
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(rows(run(BY_ORIGIN_IN_SQL, sample), "ns", "origin", "documents"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @FieldSource("SAMPLES")
    void theSlowestReplies(Sample sample) throws Exception {
        List<Duration> slowest = writes(sample).stream()
                .map(write -> Duration.between(time(write, "time"), time(write, "replied")))
                .sorted(Comparator.reverseOrder())
                .limit(3)
                .toList();

        assertThat(rows(run(SLOWEST, sample), "took"))
                .map(took -> Duration.ofNanos(LocalTime.parse(took).toNanoOfDay()))
                .hasSize(3)
                .isEqualTo(slowest);
    }

    @ParameterizedTest
    @FieldSource("SAMPLES")
    void theWarningsAndTheIdsToBackfill(Sample sample) throws Exception {
        assertThat(run(WARNINGS, sample).lines())
                .filteredOn(line -> !line.startsWith("clock_skew: "))
                .singleElement()
                .asString()
                .startsWith("missed_by_reader: ")
                .contains("sync", "10 documents");

        run(BACKFILL, sample);
        assertThat(Files.readAllLines(sample.home().resolve("backfill.txt"))).isEqualTo(sample.lost());
    }

    @ParameterizedTest
    @FieldSource("SAMPLES")
    void theApplicationsClocks(Sample sample) throws Exception {
        double queue = writes(sample).stream()
                .filter(write -> sample.lost().contains(write.at("/ids/0/first").asString()))
                .mapToDouble(
                        write -> Oid.parse(write.at("/ids/0/first").asString()).seconds()
                                - time(write, "time").toEpochMilli() / 1000.0)
                .max()
                .orElseThrow();

        String output = run(CLOCKS, sample);
        assertThat(rows(output, "app", "ids")).containsExactly("queue 10", "shop 11");
        assertThat(json(output).at("/0/offset_s").asDouble())
                .isCloseTo(queue, within(0.06))
                .isLessThan(-59);
    }
}
