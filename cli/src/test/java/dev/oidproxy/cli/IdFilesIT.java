package dev.oidproxy.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Reviews what the real mongodump, mongoexport and mongosh write. */
@Tag("drivers")
class IdFilesIT {
    private static final long GENERATOR = 0x0a_1b2c_3d4eL;

    /** Other ids, and values that could be taken for the end of the document. */
    private static final String REST = """
            customer: ObjectId('65a1b2c3d4e5f60718293a4b'), lines: [{_id: ObjectId('65a1b2c3d4e5f60718293a4c')}],
            note: 'it\\'s "}" // no comment,\\n and `long` enough to be printed in pieces, which mongosh joins with a plus',
            pattern: /[}']\\/x/i, n: NumberLong(1), price: NumberDecimal('1.5'), at: ISODate('2026-01-01T00:00:00Z'),
            bytes: BinData(0, 'AAEC'), ts: Timestamp(1, 1), deep: {a: {b: {c: {d: {e: {f: {g: 1}}}}}}}""";

    private static ReplicaSet server;
    private static long second;

    @TempDir
    private Path folder;

    @BeforeAll
    static void fill() {
        server = ReplicaSet.start(1, ServerOptions.forTests());
        second = Instant.now().getEpochSecond();
        try (MongoClient client = server.client();
                ClientSession session = client.startSession()) {
            MongoDatabase shop = client.getDatabase("shop");
            shop.getCollection("orders").insertMany(List.of(order(0), order(1)));
            session.withTransaction(() -> shop.getCollection("orders").insertOne(session, order(2)));
            shop.getCollection("odd/name")
                    .insertMany(List.of(order(3), new Document("_id", 7L), new Document("_id", id(3).toHexString())));
            shop.createView("recent", "orders", List.of());
            shop.createCollection("empty");
        }
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mongodump                        | dump
            mongodump --gzip -d shop         | dump/shop
            mongodump --oplog                | .
            mongodump --archive=a            | a
            mongodump --archive=a --gzip --oplog | a
            """)
    void aDumpHasItsNamespacesAndTypes(String command, String file) throws Exception {
        run(command);

        JsonNode report = report(file);

        assertThat(documents(report)).isEqualTo(Map.of("shop.orders", 3, "shop.odd/name", 3));
        assertThat(kinds(report)).containsExactlyInAnyOrder("mixed_id_types", "hex_string_id");
        assertThat(documents(report(file, "--ns", "shop.orders"))).isEqualTo(Map.of("shop.orders", 3));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            mongodump -d shop -c orders --gzip                             | dump/shop/orders.bson.gz
            mongodump -d shop -c orders -o - > a                           | a
            ~mongoexport -d shop -c orders | gzip > a~                     | a
            mongoexport -d shop -c orders --jsonArray --pretty -o a        | a
            mongoexport -d shop -c orders --type csv -f note,customer,_id -o a | a
            mongosh --quiet --norc --eval 'db.getSiblingDB("shop").orders.find()' > a | a
            """)
    void oneCollectionGivesOnlyTheIdsOfItsDocuments(String command, String file) throws Exception {
        run(command);

        assertThat(exported(file).stream().map(row -> row.get("id").asString()))
                .isEqualTo(
                        IntStream.range(0, 3).mapToObj(i -> id(i).toHexString()).toList());
        assertThat(kinds(report(file))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mongoexport -d shop -c odd/name --jsonFormat canonical -o a
            mongoexport -d shop -c odd/name --type csv -f _id -o a
            """)
    void anExportKeepsTypesApart(String command) throws Exception {
        run(command);

        assertThat(report("a").get("documents").asInt()).isEqualTo(3);
        assertThat(kinds(report("a"))).containsExactlyInAnyOrder("mixed_id_types", "hex_string_id");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mongodump -d local -c oplog.rs               | dump
            mongodump -d local -c oplog.rs -o - > a      | a
            mongodump -d local -c oplog.rs --archive=a   | a
            """)
    void aDumpedOplogHasTheTimesOfTheCommits(String command, String file) throws Exception {
        run(command);

        assertThat(documents(report(file))).isEqualTo(Map.of("shop.orders", 3, "shop.odd/name", 3));
        assertThat(exported(file, "--ns", "shop.orders"))
                .hasSize(3)
                .allSatisfy(row -> assertThat(Instant.parse(row.get("time").asString()))
                        .isBetween(Instant.ofEpochSecond(second), Instant.now()));
    }

    @Test
    void anArchiveThatIsCutAnywhereIsRefusedWithThePlace() throws Exception {
        run("mongodump -d shop --archive=whole");
        byte[] whole = Files.readAllBytes(folder.resolve("whole"));

        // Some of the cuts fall between two blocks.
        for (int length = 4; length < whole.length; length++) {
            if (length % 97 == 0 || endsBlock(whole, length)) {
                Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(whole, length));
                Invocation run = Invocation.of("report", "--ids", cut.toString());

                assertThat(run.status()).as("cut at %d", length).isEqualTo(Exit.COULD_NOT_RUN);
                assertThat(run.err()).contains("cut, byte ", "cut short");
            }
        }
    }

    private static boolean endsBlock(byte[] archive, int length) {
        return Arrays.equals(archive, length - 4, length, new byte[] {-1, -1, -1, -1}, 0, 4);
    }

    /** A day old, so that the time of an id cannot pass for that of its commit. */
    private static ObjectId id(int counter) {
        return new ObjectId(Oid.of(second - 86_400, GENERATOR, counter).toString());
    }

    private static Document order(int counter) {
        return Document.parse("{" + REST + "}").append("_id", id(counter));
    }

    private void run(String command) throws IOException, InterruptedException {
        String line =
                command.replaceFirst("^\\w+", "$0 --host " + server.addresses().get(0));
        ProcessBuilder builder = new ProcessBuilder("bash", "-o", "pipefail", "-c", line)
                .directory(folder.toFile())
                .redirectErrorStream(true);
        // mongosh would otherwise write to the user's home, look for updates and report its use.
        builder.environment().put("HOME", folder.toString());
        builder.environment().put("CI", "1");
        builder.environment().put("MONGOSH_FORCE_DISABLE_TELEMETRY_FOR_TESTING", "1");
        Process tool = builder.start();
        String out = new String(tool.getInputStream().readAllBytes(), UTF_8);
        assertThat(tool.waitFor()).as(out).isZero();
    }

    private JsonNode report(String file, String... options) {
        return invoke("report --format json", file, options).json();
    }

    private List<JsonNode> exported(String file, String... options) {
        return invoke("export", file, options)
                .out()
                .lines()
                .map(line -> new Invocation(0, line, "").json())
                .toList();
    }

    private Invocation invoke(String command, String file, String... options) {
        List<String> words = new ArrayList<>(List.of(command.split(" ")));
        words.addAll(List.of("--ids", folder.resolve(file).toString()));
        words.addAll(List.of(options));
        Invocation run = Invocation.of(words.toArray(String[]::new));
        assertThat(run.status()).as(run.err()).isEqualTo(Exit.OK);
        return run;
    }

    private static Map<String, Integer> documents(JsonNode report) {
        Map<String, Integer> documents = new TreeMap<>();
        report.get("namespaces")
                .forEach(row -> documents.put(
                        row.get("ns").asString(), row.get("documents").asInt()));
        return documents;
    }

    private static List<String> kinds(JsonNode report) {
        return report.get("findings")
                .valueStream()
                .map(finding -> finding.get("kind").asString())
                .toList();
    }
}
