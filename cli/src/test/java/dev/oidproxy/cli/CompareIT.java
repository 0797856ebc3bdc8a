package dev.oidproxy.cli;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.compare.Comparison;
import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.lab.wire.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonObjectId;
import org.bson.codecs.BsonDocumentCodec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class CompareIT {
    private static final String MISSING_ID = "id: missing, in a sequence";

    private final Deployment server = TestServers.shared();

    @AfterEach
    void noScratchDatabaseIsLeft() {
        assertThat(databases()).noneMatch(name -> name.startsWith(Comparison.SCRATCH_PREFIX));
    }

    @Test
    void findsNoDifferenceInItsOwnProxyAndTouchesNothingElse() {
        List<String> before = databases();

        Invocation run = Invocation.of("compare", "--direct", server.uri());

        assertThat(run.status()).as(run.out() + run.err()).isEqualTo(Exit.OK);
        assertThat(run.out())
                .containsPattern("driver: insertOne +same +client +client\\R")
                .containsPattern(MISSING_ID + " +expected +server +proxy +who made the id")
                .containsPattern("transaction: commit +skipped .* needs a replica set or sharded cluster")
                .containsPattern("single inserts a second +[1-9][\\d,]* +[1-9][\\d,]*")
                .contains(" 0 different")
                .doesNotContain("Warning");
        assertThat(databases()).isEqualTo(before);
    }

    @Test
    void anObservingProxyLeavesIdsToTheServer() {
        JsonNode report = compare(server.uri(), "--mode", "observe", "--only", MISSING_ID, "--format", "json")
                .json();

        assertThat(report.at("/scenarios/0/result").asString()).isEqualTo("same");
        assertThat(report.at("/scenarios/0/proxy/origins/0").asString()).isEqualTo("server");
    }

    @Test
    void findsAFieldDroppedFromADocument() throws IOException {
        assertThat(differenceBehind(eachDocument(document -> document.remove("a")), same(), MISSING_ID))
                .containsSubsequence("stored document 1: a", "direct: 1", "proxy:  (missing)");
    }

    @Test
    void findsAFieldDroppedFromAReply() throws IOException {
        UnaryOperator<Message> replies = eachReply(reply -> reply.remove("n"));

        assertThat(differenceBehind(same(), replies, MISSING_ID))
                .containsSubsequence("reply 1: n", "direct: 3", "proxy:  (missing)");
    }

    @Test
    void findsAReorderedDocument() throws IOException {
        UnaryOperator<Message> requests = eachDocument(document -> {
            if (document.containsKey("_i")) {
                document.put("_i", document.remove("_i"));
            }
        });

        assertThat(differenceBehind(requests, same(), "lookalike")).contains("field order");
    }

    @Test
    void findsAChangedErrorCode() throws IOException {
        UnaryOperator<Message> replies = eachReply(reply -> {
            if (reply.containsKey("writeErrors")) {
                reply.getArray("writeErrors").get(0).asDocument().put("code", new BsonInt32(11001));
            }
        });

        assertThat(differenceBehind(same(), replies, "failure: ordered"))
                .containsSubsequence("reply 1: writeErrors.0.code", "direct: 11000", "proxy:  11001");
    }

    @Test
    void findsAnIdGivenToATimeSeriesDocument() throws IOException {
        UnaryOperator<Message> requests = eachDocument(document -> document.putIfAbsent("_id", new BsonObjectId()));

        assertThat(differenceBehind(requests, same(), "time-series: no id"))
                .containsSubsequence("stored document 1: _id", "direct: (missing)", "proxy:  (generated ObjectId 1)");
    }

    @Test
    void findsAClientsIdReplaced() throws IOException {
        UnaryOperator<Message> requests = eachDocument(document -> document.put("_id", new BsonObjectId()));

        assertThat(differenceBehind(requests, same(), "id: missing from some"))
                .containsSubsequence("_id", "direct: {\"$oid\": \"5f000000", "proxy:  (generated ObjectId");
    }

    @Test
    void findsAnIdThatIsUsedInTwoCollections() throws IOException {
        BsonDocument always = json("{_id: {$oid: '6a0000000102030405000001'}}");

        assertThat(differenceBehind(eachDocument(document -> document.putAll(always)), same(), "collection: "))
                .contains("_id was used before");
    }

    @Test
    void runsTheUsersCommandsInOrder(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("commands.json"), """
                {"insert": "orders", "documents": [{"n": 1}, {"n": 2}, {"_id": {"$oid": "65a000000000000000000001"}}]}
                {"update": "orders", "updates": [{"q": {"n": 1}, "u": {"$currentDate": {"seen": true}}}]}
                {"find": "orders", "batchSize": 1}
                """);

        Invocation run = compare(server.uri(), "--only", MISSING_ID, "--commands", file.toString());

        assertThat(run.status()).as(run.out() + run.err()).isEqualTo(Exit.OK);
        assertThat(run.out()).containsPattern("line 3: find orders +expected +client, server +client, proxy");
    }

    @Test
    void refusesTwoDifferentDeployments() {
        try (Deployment other = TestServers.standalone(ServerOptions.defaults())) {
            Invocation run = compare(server.uri(), "--proxy", other.uri());

            assertThat(run.status()).isEqualTo(Exit.COULD_NOT_RUN);
            assertThat(run.err()).contains("different deployments");
        }
    }

    @Test
    void saysWhichAddressDoesNotAnswer() {
        String address = "127.0.0.1:" + ServerProcess.freePort();

        Invocation run = compare(server.uri(), "--proxy", "mongodb://" + address);

        assertThat(run.status()).isEqualTo(Exit.COULD_NOT_RUN);
        assertThat(run.err()).contains("--proxy leads to no server", address).hasLineCount(1);
    }

    @Test
    void worksWithAuthenticationAndTls() throws IOException {
        Certificates tls = Certificates.shared();
        try (Deployment secured = TestServers.standalone(
                        ServerOptions.defaults().withAuth().withTls(tls));
                RawConnection root = secured.connect()) {
            root.require("admin", json("{createUser: 'writer', pwd: 'pw', roles: ['readWriteAnyDatabase']}"));
            root.require(
                    "$external",
                    json("{createUser: '%s', roles: [{role: 'root', db: 'admin'}]}", Certificates.CLIENT_SUBJECT));
            String byCertificate =
                    secured.anonymousUri() + "&authMechanism=MONGODB-X509&tlsCertificateKeyFile=" + tls.client();

            assertThat(compare(secured.uri(), "--only", "insertOne", "--only", MISSING_ID)
                            .out())
                    .contains("1 same, 1 with only expected changes, 0 different");
            assertThat(compare(byCertificate).err()).contains("--lend-certificate");
            assertThat(compare(byCertificate, "--lend-certificate", "--only", MISSING_ID)
                            .status())
                    .isEqualTo(Exit.OK);
            assertThat(compare(secured.uri().replace(ServerOptions.PASSWORD, "mistyped"))
                            .err())
                    .contains("Cannot log in through --direct")
                    .doesNotContain("mistyped");
            assertThat(compare(secured.anonymousUri().replace("://", "://writer:pw@"))
                            .err())
                    .contains("dbAdminAnyDatabase");
        }
    }

    @Test
    void dropsItsDatabasesWhenItIsTerminated() {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        try (Workspace workspace = Workspace.create()) {
            Process compare = workspace.start(
                    List.of(java, "-cp", classPath, Main.class.getName(), "compare", "--direct", server.uri()),
                    workspace.directory().resolve("output"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            databases().stream().anyMatch(name -> name.matches(Comparison.SCRATCH_PREFIX + ".*_p")));

            compare.destroy();

            assertThat(compare.onExit().join().exitValue()).isEqualTo(128 + 15);
            assertThat(workspace.directory().resolve("output")).content().doesNotContain("Exception");
        }
    }

    private List<String> databases() {
        try (MongoClient client = server.client()) {
            return client.listDatabaseNames().into(new ArrayList<>());
        }
    }

    private static Invocation compare(String direct, String... more) {
        return Invocation.of(Stream.concat(Stream.of("compare", "--no-speed", "--direct", direct), Stream.of(more))
                .toArray(String[]::new));
    }

    /** The table for a relay that tampers with what passes. */
    private String differenceBehind(UnaryOperator<Message> requests, UnaryOperator<Message> replies, String scenario)
            throws IOException {
        ServerAddress address = new ServerAddress(server.addresses().get(0));
        try (MockServer relay = MockServer.relay(address.getHost(), address.getPort(), requests, replies)) {
            Invocation run = compare(server.uri(), "--proxy", relay.uri(), "--only", scenario);
            assertThat(run.status()).as(run.out() + run.err()).isEqualTo(Exit.FOUND);
            return run.out();
        }
    }

    private static UnaryOperator<Message> same() {
        return UnaryOperator.identity();
    }

    private static UnaryOperator<Message> eachDocument(Consumer<BsonDocument> edit) {
        return eachSection(section -> section instanceof Section.Sequence sequence
                ? new Section.Sequence(
                        sequence.name(),
                        sequence.documents().stream()
                                .map(document -> edited(document, edit))
                                .toList())
                : section);
    }

    private static UnaryOperator<Message> eachReply(Consumer<BsonDocument> edit) {
        return eachSection(section ->
                section instanceof Section.Body body ? new Section.Body(edited(body.document(), edit)) : section);
    }

    private static UnaryOperator<Message> eachSection(UnaryOperator<Section> edit) {
        return message -> {
            if (message.opCode() != Message.OP_MSG) {
                return message;
            }
            OpMsg contents = OpMsg.decode(message);
            return new OpMsg(
                            contents.flags(),
                            contents.sections().stream().map(edit).toList())
                    .encode(message.requestId(), message.responseTo());
        };
    }

    private static BsonDocument edited(BsonDocument original, Consumer<BsonDocument> edit) {
        BsonDocument copy = Documents.join(original).decode(new BsonDocumentCodec());
        edit.accept(copy);
        return copy;
    }
}
