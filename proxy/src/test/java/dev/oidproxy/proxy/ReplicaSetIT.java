package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.idsIn;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static dev.oidproxy.proxy.Traffic.newSession;
import static dev.oidproxy.proxy.Traffic.withoutIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.ReadPreference;
import com.mongodb.ServerAddress;
import com.mongodb.TagSet;
import com.mongodb.WriteConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Three members with authentication and TLS, and applications that are given one address of the proxy's. */
@Tag("clusters")
class ReplicaSetIT extends ProxyFixture {
    private static final Certificates CERTIFICATES = Certificates.shared();

    @AutoClose
    private static ReplicaSet set;

    @BeforeAll
    static void startSet() {
        set = ReplicaSet.startSteady(
                List.of("{}", "{}", "{priority: 0, tags: {use: 'reports'}}"),
                ServerOptions.forTests().withAuth().withTls(CERTIFICATES));
    }

    /** The seed is the member that can never be primary. */
    @BeforeEach
    void startProxy() throws IOException {
        set.awaitSettled();
        proxy = closing(TestProxy.start(
                tagged().anonymousUri(),
                audit,
                "tls-certificate-key-file",
                CERTIFICATES.server().toString()));
    }

    private static ServerProcess tagged() {
        return set.members().get(2);
    }

    /** With one host and no set's name, the Java driver talks to that host alone, as it would without a proxy. */
    private String uri() {
        return Uris.with(seedUri(), "replicaSet=" + ReplicaSet.NAME);
    }

    private String seedUri() {
        return Uris.with(Uris.asRoot("mongodb://" + announced().get(0)), CERTIFICATES.uriOptions());
    }

    private List<String> announced() {
        return Uris.hosts(proxy.uri());
    }

    private static List<String> knownTo(MongoClient client) {
        return client.getClusterDescription().getServerDescriptions().stream()
                .map(server -> server.getAddress().toString())
                .toList();
    }

    @Test
    void noInsertIsMissingAfterAStepDown() {
        try (MongoClient client = Endpoint.of(uri()).driver();
                SteadyWriter writer = new SteadyWriter(client, database)) {
            writer.awaitProgress();
            ServerProcess before = set.primary();
            assertThat(set.stepDown()).isNotSameAs(before);
            writer.awaitProgress();
            int acknowledged = writer.finish();

            assertThat(proxy.storedIds(namespace))
                    .hasSize(acknowledged)
                    .containsExactlyInAnyOrderElementsOf(idsIn(set, database));
            assertThat(proxy.export(namespace))
                    .extracting(row -> row.get("origin"))
                    .containsOnly("client", "proxy");
            assertThat(knownTo(client))
                    .hasSize(3)
                    .containsExactlyInAnyOrderElementsOf(announced())
                    .doesNotContainAnyElementsOf(set.addresses());
            assertThat(proxy.uri()).endsWith("/?replicaSet=rs&tls=true");
        }
    }

    @Test
    void aRetryOnTheNextPrimaryGetsTheSameIds() throws IOException {
        OpMsg insert = insertOf(database, 5).withFields(newSession().append("writeConcern", json("{w: 'majority'}")));
        try (RawConnection old = connectToPrimary()) {
            old.run(insert);
            set.stepDown();
        }
        try (RawConnection next = connectToPrimary()) {
            assertThat(next.run(insert).getArray("retriedStmtIds")).hasSize(5);
        }
        assertThat(proxy.runs(namespace))
                .extracting(Run::first)
                .hasSize(2)
                .containsOnly(proxy.runs(namespace).get(0).first());
        assertThat(proxy.storedIds(namespace)).containsExactlyInAnyOrderElementsOf(idsIn(set, database));
    }

    private RawConnection connectToPrimary() throws IOException {
        set.awaitSettled();
        for (String address : announced()) {
            RawConnection connection = Endpoint.of(uri()).connect(new ServerAddress(address));
            if (connection
                    .run("admin", json("{hello: 1}"))
                    .getBoolean("isWritablePrimary")
                    .getValue()) {
                return connection;
            }
            connection.close();
        }
        throw new AssertionError("no port leads to the primary");
    }

    /** The proxy's longest fixed timer is the ten seconds of a TLS handshake. No driver is here to reconnect. */
    @Test
    void anIdleConnectionAndAQuietChangeStreamOutlastEveryTimer() throws IOException {
        proxy.close();
        proxy = closing(TestProxy.start(
                set.anonymousUri(),
                audit,
                "tls-certificate-key-file",
                CERTIFICATES.server().toString(),
                "stall-timeout",
                "2s"));
        try (RawConnection pooled = connectToPrimary();
                RawConnection watcher = connectToPrimary()) {
            pooled.require(database, json("{create: 'c', writeConcern: {w: 'majority'}}"));
            BsonDocument opened =
                    watcher.require(database, json("{aggregate: 'c', pipeline: [{$changeStream: {}}], cursor: {}}"));
            BsonDocument more = new BsonDocument(
                            "getMore", opened.getDocument("cursor").get("id"))
                    .append("collection", new BsonString("c"))
                    .append("maxTimeMS", new BsonInt32(11_000));
            assertThat(watcher.require(database, more).getDocument("cursor").getArray("nextBatch"))
                    .isEmpty();

            pooled.run(insertOf(database, 1));
            assertThat(watcher.require(database, more).getDocument("cursor").getArray("nextBatch"))
                    .hasSize(1);
        }
    }

    @Tag("drivers")
    @ParameterizedTest
    @CsvSource({"node, /replica-set.js, nodejs", "python, /replica-set.py, PyMongo"})
    void otherDriversStayWithTheProxyThroughAStepDown(String program, String script, String driver) throws Exception {
        try (Workspace workspace = Workspace.create()) {
            Path output = workspace.directory().resolve("output");
            String file = Path.of(getClass().getResource(script).toURI()).toString();
            Process application = workspace.start(List.of(program, file, seedUri(), database), output);
            awaitInserts(application);
            set.stepDown();
            awaitInserts(application);
            application.getOutputStream().close();

            assertThat(application.waitFor()).as(Files.readString(output)).isZero();
            Document result = Document.parse(Files.readString(output));
            assertThat(proxy.storedIds(namespace))
                    .hasSize(result.getInteger("inserted"))
                    .containsExactlyInAnyOrderElementsOf(idsIn(set, database));
            assertThat(proxy.export(namespace))
                    .allSatisfy(row -> assertThat(row.getString("driver")).startsWith(driver))
                    .extracting(row -> row.get("origin"))
                    .containsOnly("client", "proxy");
            assertThat(proxy.export(namespace, Outcome.ABORTED)).hasSize(1);
            assertThat(proxy.storedIds(namespace)).contains(result.getString("watched"));
            assertThat(result.getInteger("readFrom")).isEqualTo(tagged().port());
            assertThat(result.getList("servers", String.class)).containsExactlyInAnyOrderElementsOf(announced());
        }
    }

    private void awaitInserts(Process application) {
        int before = proxy.storedIds(namespace).size();
        await().until(() -> !application.isAlive() || proxy.storedIds(namespace).size() >= before + 12);
    }

    @Test
    void theTaggedSecondaryServesTheReadsThatAskForIt() {
        ReadPreference reports = ReadPreference.secondary(new TagSet(new com.mongodb.Tag("use", "reports")));
        try (MongoClient client = Endpoint.of(uri()).driver()) {
            MongoDatabase db = client.getDatabase(database);
            db.getCollection("c").withWriteConcern(WriteConcern.W3).insertOne(new Document());

            assertThat(db.getCollection("c").withReadPreference(reports).find()).hasSize(1);
            Document explained = db.runCommand(json("{explain: {find: 'c'}}"), reports);
            assertThat(explained.get("serverInfo", Document.class).get("port")).isEqualTo(tagged().port());
        }
    }

    @Test
    void aChangeStreamShowsACommittedTransactionWithTheProxysIds() {
        try (MongoClient client = Endpoint.of(uri()).driver();
                ClientSession session = client.startSession()) {
            client.getDatabase(database).createCollection("c");
            MongoCollection<RawBsonDocument> collection =
                    client.getDatabase(database).getCollection("c", RawBsonDocument.class);
            try (MongoCursor<ChangeStreamDocument<RawBsonDocument>> changes =
                    collection.watch().cursor()) {
                session.startTransaction();
                collection.insertMany(session, withoutIds(3));
                session.abortTransaction();
                session.withTransaction(() -> collection.insertMany(session, withoutIds(2)));

                List<String> watched = Stream.generate(changes::next)
                        .limit(2)
                        .map(change -> change.getDocumentKey()
                                .getObjectId("_id")
                                .getValue()
                                .toString())
                        .toList();
                assertThat(proxy.storedIds(namespace)).isEqualTo(watched).isEqualTo(idsIn(set, database));
                assertThat(proxy.export(namespace, Outcome.ABORTED)).hasSize(3);
            }
        }
    }

    @Test
    void membersComeAndGoWhileAnApplicationWrites() throws IOException {
        try (MongoClient client = Endpoint.of(uri()).driver();
                SteadyWriter writer = new SteadyWriter(client, database)) {
            writer.awaitProgress();
            List<String> before = announced();
            ServerProcess added = set.add("{priority: 0, votes: 0}");
            String port;
            try {
                await().until(() -> knownTo(client).size() == 4);
                assertThat(announced())
                        .startsWith(before.toArray(String[]::new))
                        .containsExactlyInAnyOrderElementsOf(knownTo(client));
                port = announced().get(3);
                try (RawConnection connection = Endpoint.of(uri()).connect(new ServerAddress(port))) {
                    assertThat(connection
                                    .run("admin", json("{serverStatus: 1}"))
                                    .getNumber("pid")
                                    .longValue())
                            .isEqualTo(added.pid());
                }
                writer.awaitProgress();
            } finally {
                set.remove(added);
            }
            await().until(() -> announced().equals(before) && knownTo(client).size() == 3);
            await().until(() -> Uris.isFree(new ServerAddress(port).getPort()));
            writer.awaitProgress();

            int acknowledged = writer.finish();
            assertThat(proxy.storedIds(namespace))
                    .hasSize(acknowledged)
                    .containsExactlyInAnyOrderElementsOf(idsIn(set, database));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hello", "isMaster", "ismaster"})
    void everyFormOfGreetingIsRewritten(String name) throws IOException {
        try (RawConnection connection = Endpoint.of(uri()).connect()) {
            for (String value : List.of("true", "1", "{$numberLong: '1'}", "1.0")) {
                BsonDocument greeting = json("{%s: %s}", name, value);
                OpMsg modern = OpMsg.command("admin", greeting);
                for (Message plain : List.of(
                        modern.encode(1),
                        modern.withFlags(OpMsg.CHECKSUM_PRESENT).encode(2),
                        Message.query(3, "admin", greeting))) {
                    connection.send(plain);
                    assertRewritten(connection.receive());
                    for (Compressor compressor : Compressor.values()) {
                        connection.send(plain.compressed(compressor));
                        Message reply = connection.receive();
                        assertThat(reply.compressor()).contains(compressor);
                        assertRewritten(reply);
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachReplyOfAStreamedGreetingIsRewrittenAndAnswersTheOneBefore(boolean compressed) throws IOException {
        try (RawConnection connection = Endpoint.of(uri()).connect()) {
            BsonDocument version = connection.run("admin", json("{hello: 1}")).getDocument("topologyVersion");
            Message request = OpMsg.command(
                            "admin", json("{hello: 1, maxAwaitTimeMS: 20}").append("topologyVersion", version))
                    .withFlags(OpMsg.EXHAUST_ALLOWED)
                    .encode(77);
            connection.send(compressed ? request.compressed(Compressor.ZSTD) : request);

            int previous = request.requestId();
            for (int i = 0; i < 4; i++) {
                Message reply = connection.receive();
                assertThat(reply.responseTo()).isEqualTo(previous);
                assertThat(reply.moreToCome()).isTrue();
                assertRewritten(reply);
                previous = reply.requestId();
            }
        }
    }

    private void assertRewritten(Message reply) {
        BsonDocument hello = reply.body();
        assertThat(hello.getString("me").getValue()).isEqualTo(announced().get(0));
        assertThat(Stream.concat(hello.getArray("hosts").stream(), hello.getArray("passives").stream()))
                .extracting(address -> address.asString().getValue())
                .containsExactlyInAnyOrderElementsOf(announced());
        assertThat(hello.toJson()).doesNotContain(set.addresses());
    }

    @Test
    void aWriterWhoMayOnlyInsertGetsIdsInsideATransaction() throws IOException {
        try (RawConnection direct = Endpoint.of(set.primary().uri()).connect()) {
            direct.require(database, json("{create: 'c'}"));
            direct.require(
                    "admin",
                    json(
                            "{createRole: 'inserter', roles: [], privileges: [{resource: {db: '%s', collection: 'c'}, actions: ['insert']}]}",
                            database));
            direct.require("admin", json("{createUser: 'inserter', pwd: 'secret', roles: ['inserter']}"));
        }
        try (MongoClient client = Endpoint.of(uri().replaceFirst("//.*?@", "//inserter:secret@"))
                        .driver();
                ClientSession session = client.startSession()) {
            MongoCollection<RawBsonDocument> collection =
                    client.getDatabase(database).getCollection("c", RawBsonDocument.class);
            session.startTransaction();
            // The transaction is already open when the second insert makes the proxy ask about the collection.
            collection.withDocumentClass(Document.class).insertOne(session, new Document());
            collection.insertMany(session, withoutIds(1));
            session.commitTransaction();
        }
        assertThat(proxy.storedIds(namespace)).isEqualTo(idsIn(set, database));
        assertThat(proxy.runs(namespace)).extracting(Run::origin).containsExactly(Origin.CLIENT, Origin.PROXY);
    }
}
