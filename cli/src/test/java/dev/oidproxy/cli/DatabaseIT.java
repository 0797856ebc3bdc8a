package dev.oidproxy.cli;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.UpdateOptions;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.objectid.Oid;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The commands on a connection string. One run of traffic, through a proxy, fills a faulty and a healthy database. */
@Tag("clusters")
class DatabaseIT {
    private static final long STEADY = 0x11_1111_1111L;
    private static final long SLOW = 0x22_2222_2222L;
    private static final long WRAPPING = 0x33_3333_3333L;
    private static final long CLONED = 0x44_4444_4444L;
    private static final long STEPPING = 0x55_5555_5555L;
    private static final Set<String> FAULTS = Set.of("counter_wrap", "cloned_generator", "clock_skew", "clock_step");
    private static final int SECONDS = 9;
    private static final int STEP_AFTER = 20;
    private static final String PASSWORD = "reader-secret";

    @TempDir
    static Path directory;

    private static ReplicaSet set;
    private static String reader;

    @BeforeAll
    static void write() throws Exception {
        set = ReplicaSet.start(1, ServerOptions.forTests().withAuth());
        set.primary().run(json("{createUser: 'ann', pwd: '%s', roles: [{role: 'read', db: 'healthy'}]}", PASSWORD));
        reader = "mongodb://ann:" + PASSWORD + "@" + set.addresses().get(0);
        Map<String, String> settings =
                Map.of("upstream", set.anonymousUri(), "listen", "127.0.0.1:0", "audit-dir", log());
        String login = "//" + ServerOptions.USER + ":" + ServerOptions.PASSWORD + "@";
        ExecutorService threads = Executors.newCachedThreadPool();
        try (ProxyLauncher.Running proxy = new InProcessProxy().start(settings);
                MongoClient client = MongoClients.create(proxy.uri().replace("//", login))) {
            List<Callable<Void>> writers = Stream.concat(faulty(client).stream(), healthy(client).stream())
                    .map(DatabaseIT::repeated)
                    .toList();
            for (Future<Void> writer : threads.invokeAll(writers)) {
                writer.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @AfterAll
    static void stop() {
        set.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"oplog", "change-stream"})
    void theHistoryAndTheProxysLogAgreeOnGeneratorsWrapsClonesAndClocks(String source) {
        JsonNode logged = report(log(), "--ns", "faulty.*");
        JsonNode remembered = report(set.uri(), "--ns", "faulty.*", "--source", source);

        assertThat(faults(logged))
                .contains("counter_wrap counters", "cloned_generator 4444444444")
                .contains("clock_skew 2222222222", "clock_step 5555555555")
                .noneMatch(fault -> fault.contains("1111111111"));
        assertThat(faults(remembered)).isEqualTo(faults(logged));
        assertThat(generators(remembered)).hasSize(6).isEqualTo(generators(logged));
        // A change stream before 6.0 has whole seconds.
        double tolerance = remembered.toString().contains("whole seconds only") ? 1.5 : 0.5;
        assertThat(skew(remembered)).isCloseTo(skew(logged), within(tolerance));
        assertThat(remembered.at("/namespaces/0/late").asLong()).isPositive();
        assertThat(remembered.at("/namespaces/0/lag/seconds").asDouble()).isGreaterThan(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"oplog", "change-stream", "scan"})
    void aHealthyDeploymentRaisesNoWarning(String source) {
        Invocation report = Invocation.of(
                "report",
                set.uri(),
                "--ns",
                "healthy.*",
                "--source",
                source,
                "--fail-on",
                "warning",
                "--format",
                "json");

        assertThat(report.status()).as(report.out() + report.err()).isEqualTo(Exit.OK);
        assertThat(report.json().get("documents").asLong()).isEqualTo(healthyDocuments());
    }

    @Test
    void aCollectionWithNoInsertInThePeriodIsNoMistypedPattern() {
        String now = Instant.now().toString();

        assertThat(report(set.uri(), "--ns", "healthy.orders", "--from", now).get("findings"))
                .isEmpty();
        assertThat(report(set.uri(), "--ns", "healthy.odrers", "--from", now).findValuesAsString("kind"))
                .contains("unmatched_filter");
    }

    @Test
    void everyCommandWorksForAReaderOfOneDatabaseAndShowsNoPassword() {
        Invocation export = Invocation.of("export", reader);
        String id = export.rows().get(0).get("id").asString();
        Invocation trace = Invocation.of("trace", id, reader);
        Invocation text = Invocation.of("report", reader);

        assertThat(export.rows()).hasSize((int) healthyDocuments());
        assertThat(trace.out()).contains("healthy.");
        assertThat(text.out().replaceAll("\\s+", " ")).contains("change stream", "may not read local.oplog.rs");
        assertThat(List.of(
                        export,
                        trace,
                        text,
                        Invocation.of("report", reader, "--format", "json"),
                        Invocation.of("report", reader, "--format", "html"),
                        Invocation.of("report", set.uri(), "--format", "html")))
                .allSatisfy(run -> {
                    assertThat(run.status()).as(run.err()).isEqualTo(Exit.OK);
                    assertThat(run.out() + run.err()).doesNotContain(PASSWORD, ServerOptions.PASSWORD);
                });
    }

    @Test
    void noFailureShowsAPassword() {
        assertThat(List.of(
                        Invocation.of("report", reader.replace("ann", "bob")),
                        Invocation.of("report", reader, "--source", "oplog"),
                        Invocation.of("report", reader, "--ns", "faulty.orders"),
                        Invocation.of("report", reader, reader),
                        Invocation.of("report", reader.replace("mongodb", "mongo")),
                        Invocation.of("export", reader, "--app", "shop"),
                        Invocation.of("trace", reader, reader)))
                .allSatisfy(run -> {
                    assertThat(run.status()).as(run.err()).isIn(Exit.USAGE, Exit.COULD_NOT_RUN);
                    assertThat(run.out() + run.err()).startsWith("oidproxy: ").doesNotContain(PASSWORD);
                });
    }

    @Test
    void theStringCanComeFromTheEnvironment() throws Exception {
        Path output = directory.resolve("output.txt");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classes = System.getProperty("java.class.path");
        ProcessBuilder builder = new ProcessBuilder(
                java, "-XX:TieredStopAtLevel=1", "-cp", classes, Main.class.getName(), "report", "env:SHOP");
        builder.environment().put("SHOP", reader);
        Process process = builder.redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();

        assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
        assertThat(Files.readString(output)).contains("healthy.orders").doesNotContain(PASSWORD, "org.mongodb");
        assertThat(process.exitValue()).isEqualTo(Exit.OK);
    }

    private static List<IntConsumer> faulty(MongoClient client) {
        MongoCollection<Document> orders = client.getDatabase("faulty").getCollection("orders");
        LongSupplier clock = () -> Instant.now().getEpochSecond();
        return List.of(
                i -> orders.insertOne(order(clock.getAsLong(), STEADY, i)),
                i -> orders.insertOne(order(clock.getAsLong() - 6, SLOW, i)),
                i -> orders.insertOne(order(clock.getAsLong(), WRAPPING, Oid.MAX_COUNTER - 10 + i)),
                // The clone repeats each counter value with another second.
                i -> orders.insertMany(
                        List.of(order(clock.getAsLong(), CLONED, i), order(clock.getAsLong() + 1, CLONED, i))),
                i -> orders.insertOne(order(clock.getAsLong() - (i < STEP_AFTER ? 0 : 60), STEPPING, i)),
                i -> orders.updateOne(json("{n: %d}", i), json("{$set: {a: 1}}"), new UpdateOptions().upsert(true)));
    }

    private static List<IntConsumer> healthy(MongoClient client) {
        MongoDatabase database = client.getDatabase("healthy");
        List.of("orders", "items").forEach(database::createCollection);
        MongoCollection<Document> orders = database.getCollection("orders");
        MongoCollection<Document> items = database.getCollection("items");
        return List.of(
                i -> orders.insertOne(new Document()),
                i -> items.insertMany(Stream.generate(Document::new).limit(5).toList()),
                i -> database.runCommand(json("{insert: 'orders', documents: [{}]}")),
                i -> items.updateOne(json("{n: %d}", i), json("{$set: {a: 1}}"), new UpdateOptions().upsert(true)),
                i -> orders.aggregate(
                                List.of(json("{$limit: 1}"), json("{$project: {_id: 0}}"), json("{$merge: 'totals'}")))
                        .toCollection(),
                i -> {
                    try (ClientSession session = client.startSession()) {
                        session.withTransaction(() -> {
                            orders.insertOne(session, new Document());
                            return items.insertOne(session, new Document());
                        });
                    }
                });
    }

    /** A clock fault takes seconds to prove, and some ids in each of them. */
    private static Callable<Void> repeated(IntConsumer write) {
        return () -> {
            for (int i = 0; i < SECONDS * 10; i++) {
                write.accept(i);
                Thread.sleep(90);
            }
            return null;
        };
    }

    private static Document order(long second, long generator, int counter) {
        return new Document(
                "_id", new ObjectId(Oid.of(second, generator, counter).toString()));
    }

    private static long healthyDocuments() {
        try (MongoClient client = set.client()) {
            return Stream.of("orders", "items", "totals")
                    .mapToLong(name ->
                            client.getDatabase("healthy").getCollection(name).countDocuments())
                    .sum();
        }
    }

    private static JsonNode report(String... arguments) {
        List<String> line = new ArrayList<>(List.of("report", "--format", "json"));
        line.addAll(List.of(arguments));
        Invocation report = Invocation.of(line.toArray(String[]::new));
        assertThat(report.status()).as(report.err()).isEqualTo(Exit.OK);
        return report.json();
    }

    private static List<String> faults(JsonNode report) {
        return report.get("findings")
                .valueStream()
                .filter(finding -> FAULTS.contains(finding.get("kind").asString()))
                .map(finding -> finding.get("kind").asString() + " "
                        + finding.get("subject").asString())
                .sorted()
                .toList();
    }

    private static List<String> generators(JsonNode report) {
        return report.get("generators")
                .valueStream()
                .map(row -> row.get("generator").asString() + " "
                        + row.get("count").asLong() + " " + row.get("wraps").asLong())
                .sorted()
                .toList();
    }

    private static double skew(JsonNode report) {
        return report.get("findings")
                .valueStream()
                .filter(finding -> finding.get("subject").asString().equals(Oid.generatorHex(SLOW)))
                .findFirst()
                .orElseThrow()
                .at("/details/offsetSeconds")
                .asDouble();
    }

    private static String log() {
        return directory.resolve("audit").toString();
    }
}
