package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ShardedCluster;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A real poller loses documents to five writers, and mongoimport puts them into its copy on another server. */
@Tag("drivers")
class IncidentIT {
    private static final String ORDERS = "orders";

    private static ReplicaSet set;
    private static MongoClient warehouse;

    private final String database = TestServers.newDatabase();
    private final String ns = database + "." + ORDERS;
    private final String copyUri = TestServers.shared().uri();

    @TempDir
    private Path work;

    @BeforeAll
    static void start() {
        set = ReplicaSet.start(1, ServerOptions.forTests().withAuth());
        warehouse = TestServers.shared().client();
    }

    @AfterAll
    static void stop() {
        warehouse.close();
        set.close();
    }

    @Test
    void fromTheOplogOfAReplicaSetWithAuthentication() throws Exception {
        try (MongoClient client = set.client()) {
            client.getDatabase(database).createCollection(ORDERS);
            List<String> lost = lose(client);

            assertExplained(set.uri(), "oplog", lost);
            assertExplained(readOnlyUser(client), "change stream", lost);
            assertAdviceRuns(set, lost);
            assertRecovered(client, set.uri(), "--missed", "--copy", copyUri, "--documents", set.uri());
        }
    }

    @Test
    void fromTheChangeStreamOfAShardedCluster() throws Exception {
        try (ShardedCluster cluster = ShardedCluster.start(ServerOptions.forTests());
                MongoClient client = cluster.client()) {
            cluster.shardByHashedId(database, ORDERS);
            List<String> lost = lose(client);

            assertExplained(cluster.uri(), "change stream", lost);
            assertRecovered(client, cluster.uri(), "--missed", "--copy", copyUri, "--documents");

            MongoCollection<Document> unsharded = client.getDatabase(database).getCollection("inOrder");
            Stream.generate(Document::new).limit(20).forEach(unsharded::insertOne);
            Invocation inOrder = Invocation.of("export", cluster.uri(), "--ns", database + ".inOrder", "--at-risk");
            assertThat(inOrder.err()).contains("Of 20 documents, 0 became visible after a higher id, and 0 more");
        }
    }

    @Test
    void fromAProxysLogThatKnowsOnlyRangesOfTheServersIds() throws Exception {
        String log = work.resolve("log").toString();
        List<String> lost;
        try (ProxyLauncher.Running proxy =
                        TestCli.PROXIES.startBefore(set.uri(), Path.of(log), Map.of("mode", "observe"));
                MongoClient client = MongoClients.create(
                        proxy.uri().replace("://", "://" + ServerOptions.USER + ":" + ServerOptions.PASSWORD + "@"))) {
            client.getDatabase(database).createCollection(ORDERS);
            lost = lose(client);
        }

        assertThat(export(log, "--missed").rows()).anyMatch(row -> row.get("id").isNull());
        assertThat(printed(export(log, "--missed", "--documents", set.uri())))
                .doesNotHaveDuplicates()
                .containsAll(lost);
        assertThat(printed(export(log, "--at-risk", "--documents", set.uri()))).containsAll(lost);
        assertThat(printed(export(log, "--copy", copyUri, "--documents", set.uri())))
                .isEqualTo(lost);
        try (MongoClient client = set.client()) {
            assertThat(printed(export(log, "--documents", set.uri()))).isEqualTo(ids(orders(client)));
            assertRecovered(client, log, "--missed", "--documents", set.uri());
        }
    }

    private MongoCollection<RawBsonDocument> orders(MongoClient client) {
        return client.getDatabase(database).getCollection(ORDERS, RawBsonDocument.class);
    }

    /** In the order of their ids. */
    private List<String> lose(MongoClient client) throws Exception {
        new LossyCopy(client, orders(client), orders(warehouse)).fill();
        List<String> lost = ids(orders(client));
        lost.removeAll(ids(orders(warehouse)));
        assertThat(lost).hasSizeGreaterThan(30);
        return lost;
    }

    private String readOnlyUser(MongoClient client) {
        client.getDatabase(database)
                .runCommand(Document.parse("{createUser: 'reader', pwd: 'reading', roles: ['read']}"));
        return "mongodb://reader:reading@" + set.addresses().get(0) + "/" + database;
    }

    private void assertExplained(String uri, String expectedSource, List<String> lost) {
        Invocation atRisk = export(uri, "--at-risk");
        assertThat(atRisk.err()).contains("Read " + (expectedSource.equals("oplog") ? "the " : "a ") + expectedSource);
        assertThat(listed(atRisk)).containsAll(lost).doesNotHaveDuplicates();

        Invocation missed = export(uri, "--missed", "--copy", copyUri);
        assertThat(listed(missed)).isEqualTo(lost);
        for (JsonNode row : missed.rows()) {
            assertThat(row.get("overtakenBy").asString(""))
                    .as(row.toString())
                    .isGreaterThan(row.get("id").asString());
        }
        assertThat(causes(missed, LossyCopy.TRANSACTIONAL)).containsOnly("transaction");
        assertThat(causes(missed, LossyCopy.SLOW)).containsOnly("slow_clock");
    }

    /** Through a shell, as printed, with the password where the advice says to put it. */
    private void assertAdviceRuns(Deployment source, List<String> lost) throws Exception {
        Invocation report = Invocation.of("report", source.uri(), "--ns", ns, "--copy", copyUri, "--format", "json");
        assertThat(report.out() + report.err()).doesNotContain(ServerOptions.PASSWORD);

        JsonNode lacks = report.finding("missing_from_copy");
        assertThat(lacks.get("count").asInt()).isEqualTo(lost.size());
        assertThat(listed(inShell(lacks.at("/commands/0/line"), source))).isEqualTo(lost);
        assertThat(printed(inShell(lacks.at("/commands/1/line"), source))).isEqualTo(lost);
        assertThat(listed(inShell(report.finding("out_of_order").at("/commands/0/line"), source)))
                .containsAll(lost);
    }

    private Invocation inShell(JsonNode line, Deployment source) throws Exception {
        String program = "oidproxy() { \"$JAVA\" -XX:TieredStopAtLevel=1 -jar target/oidproxy.jar \"$@\"; }; ";
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", program + line.asString());
        shell.environment().put("JAVA", System.getProperty("java.home") + "/bin/java");
        shell.environment().put("MONGODB_URI", source.uri());
        return run(shell);
    }

    private void assertRecovered(MongoClient source, String input, String... options) throws Exception {
        Path documents = Files.writeString(
                work.resolve("documents.json"), export(input, options).out());
        run(new ProcessBuilder("mongoimport", "--uri", copyUri, "--db", database, "--collection", ORDERS)
                .redirectInput(documents.toFile()));

        assertThat(bytes(orders(warehouse))).isEqualTo(bytes(orders(source)));
        assertThat(export(input, "--missed", "--copy", copyUri, "--fail-on", "info")
                        .out())
                .isEmpty();
    }

    private Invocation run(ProcessBuilder program) throws IOException, InterruptedException {
        Path err = work.resolve("err");
        Process process = program.redirectError(err.toFile()).start();
        String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return succeeded(new Invocation(process.waitFor(), out, Files.readString(err)));
    }

    private Invocation export(String input, String... options) {
        return succeeded(Invocation.of(Stream.concat(Stream.of("export", input, "--ns", ns), Stream.of(options))
                .toArray(String[]::new)));
    }

    private static Invocation succeeded(Invocation run) {
        assertThat(run.status()).as(run.err()).isEqualTo(Exit.OK);
        assertThat(run.err()).doesNotContain(ServerOptions.PASSWORD, "warning");
        return run;
    }

    private static Stream<String> causes(Invocation run, long generator) {
        return run.rows().stream()
                .filter(row -> row.get("generator").asString().equals(Oid.generatorHex(generator)))
                .map(row -> row.get("cause").asString());
    }

    private static List<String> listed(Invocation run) {
        return run.rows().stream().map(row -> row.get("id").asString()).toList();
    }

    private static List<String> printed(Invocation run) {
        return run.rows().stream().map(row -> row.at("/_id/$oid").asString()).toList();
    }

    private static List<String> ids(MongoCollection<RawBsonDocument> collection) {
        return collection
                .find()
                .sort(Sorts.ascending("_id"))
                .map(document -> document.getObjectId("_id").getValue().toHexString())
                .into(new ArrayList<>());
    }

    private static List<String> bytes(MongoCollection<RawBsonDocument> collection) {
        return collection
                .find()
                .sort(Sorts.ascending("_id"))
                .map(document -> {
                    byte[] bytes = new byte[document.getByteBuffer().remaining()];
                    document.getByteBuffer().get(bytes);
                    return HexFormat.of().formatHex(bytes);
                })
                .into(new ArrayList<>());
    }
}
