package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.code;
import static dev.oidproxy.proxy.Traffic.idsIn;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static dev.oidproxy.proxy.Traffic.withoutIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.MongoException;
import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logins are the server's business, and the proxy's question about a collection needs no rights of its own. */
class LoginIT extends ProxyFixture {
    private static final String PASSWORD = "correct-horse";

    @AutoClose
    private static Deployment server;

    @BeforeAll
    static void startServer() throws IOException {
        server = TestServers.standalone(ServerOptions.forTests().withAuth());
        try (RawConnection root = server.connect()) {
            root.require(
                    "admin",
                    json(
                            "{createRole: 'insertOnly', roles: [], privileges: [{resource: {db: '', collection: 'c'}, actions: ['insert']}]}"));
            root.require("admin", json("{createUser: 'writer', pwd: '%s', roles: ['insertOnly']}", PASSWORD));
            root.require("admin", json("{createUser: 'reader', pwd: '%s', roles: ['readAnyDatabase']}", PASSWORD));
        }
    }

    /** The code of the error, or 0. */
    private static int attempt(Runnable action) {
        try {
            action.run();
            return 0;
        } catch (MongoException e) {
            return e.getCause() instanceof MongoException cause ? cause.getCode() : e.getCode();
        }
    }

    private RawConnection connectAsWriter() throws IOException {
        return closing(Endpoint.of(Uris.as("writer", PASSWORD, proxy.uri())).connect());
    }

    private List<Integer> readAndWrite(String uri) {
        try (MongoClient client = Endpoint.of(uri).driver()) {
            MongoCollection<RawBsonDocument> collection =
                    client.getDatabase(database).getCollection("c", RawBsonDocument.class);
            return List.of(
                    attempt(() -> collection.find().first()), attempt(() -> collection.insertMany(withoutIds(1))));
        }
    }

    @ParameterizedTest
    @CsvSource({"true, writer@admin, root@admin", "false, , "})
    void theLogTellsTwoUsersOfOneApplicationApartOnlyIfAsked(String asked, String writer, String root)
            throws IOException {
        startBefore(server.anonymousUri(), "audit-users", asked);

        assertThat(readAndWrite(Uris.as("writer", "wrong", proxy.uri()))).containsExactly(18, 18);
        assertThat(readAndWrite(Uris.as("writer", PASSWORD, proxy.uri()))).containsExactly(13, 0);
        RawConnection raw = closing(Endpoint.of(Uris.asRoot(proxy.uri())).connect());
        raw.send(insert("{_id: 1}").withFlags(OpMsg.MORE_TO_COME));
        raw.require("admin", json("{logout: 1}"));
        raw.run(insert("{_id: 2}"));

        assertThat(proxy.export(namespace)).map(row -> row.getString("user")).containsExactly(writer, root, null);
        assertThat(proxy.logText()).doesNotContain(PASSWORD, ServerOptions.PASSWORD);
    }

    /** The driver logs in speculatively, inside its first hello. */
    @ParameterizedTest
    @CsvSource({
        "reader, correct-horse, SCRAM-SHA-256, 0, 13",
        "writer, correct-horse, SCRAM-SHA-256, 13, 0",
        "writer, correct-horse, SCRAM-SHA-1, 13, 0",
        "writer, wrong, SCRAM-SHA-256, 18, 18"
    })
    void aDriverHasTheRightsThatItHasDirectly(String user, String password, String mechanism, int read, int write)
            throws IOException {
        startBefore(server.anonymousUri());
        String options = "retryReads=false&retryWrites=false&authMechanism=" + mechanism;

        assertThat(readAndWrite(Uris.with(Uris.as(user, password, proxy.uri()), options)))
                .containsExactly(read, write);
        assertThat(proxy.storedIds(namespace)).isEqualTo(idsIn(server, database));
        assertThat(readAndWrite(Uris.with(Uris.as(user, password, server.anonymousUri()), options)))
                .containsExactly(read, write);
    }

    @Test
    void noLogHoldsAnythingOfALogin() throws IOException {
        List<byte[]> payloads = new CopyOnWriteArrayList<>();
        UnaryOperator<Message> note = message -> {
            BsonDocument body = message.body().getDocument("speculativeAuthenticate", message.body());
            if (body.isBinary("payload") && body.getBinary("payload").getData().length > 0) {
                payloads.add(body.getBinary("payload").getData());
            }
            return message;
        };
        ServerAddress real = Endpoint.of(server.uri()).seeds().get(0);
        MockServer tap = closing(MockServer.relay(real.getHost(), real.getPort(), note, note));
        StandardError log = closing(StandardError.capture());
        startBefore(Uris.as("writer", PASSWORD, tap.uri()));

        readAndWrite(Uris.as("writer", PASSWORD, proxy.uri()));
        connectAsWriter().require(database, json("{insert: 'c', documents: [{}]}"));
        assertThatThrownBy(() ->
                        Endpoint.of(Uris.as("writer", "wrong", proxy.uri())).connect())
                .hasMessageContaining("Authentication failed");
        proxy.close();

        String written = log.text() + proxy.uri() + proxy.logText();
        assertThat(written)
                .contains(namespace, "credentials in upstream are not needed")
                .doesNotContain(PASSWORD, "writer");
        assertThat(payloads)
                .hasSizeGreaterThan(8)
                .allSatisfy(payload -> assertThat(written)
                        .doesNotContain(
                                new String(payload, StandardCharsets.UTF_8),
                                Base64.getEncoder().encodeToString(payload),
                                HexFormat.of().formatHex(payload)));
    }

    @Test
    void anInsertBeforeTheLoginFailsAndDoesNotSpoilTheOneAfterIt() throws IOException {
        assertThat(code(startBefore(server.anonymousUri()).run(insertOf(database, 1))))
                .isEqualTo(13);
        connectAsWriter().run(insertOf(database, 1));

        assertThat(logged()).containsExactly("1 server failed", "1 proxy stored");
    }

    @Test
    void aTimeSeriesIsRecognisedWithOnlyTheRightToInsert() throws IOException {
        closing(server.connect()).require(database, json("{create: 'c', timeseries: {timeField: 't'}}"));
        startBefore(server.anonymousUri());
        connectAsWriter().run(insert("{t: {$date: 0}}"));

        assertThat(logged()).containsExactly("1 none stored");
    }

    @Test
    void aUserWhoMayNotSeeATimeSeriesDoesNotSpoilItForOthers() throws IOException {
        closing(server.connect()).require(database, json("{create: 'hidden', timeseries: {timeField: 't'}}"));
        startBefore(server.anonymousUri());
        RawConnection writer = connectAsWriter();
        RawConnection root = closing(Endpoint.of(Uris.asRoot(proxy.uri())).connect());
        OpMsg measurement = command("{insert: 'hidden', documents: [{t: {$date: 0}}]}");

        assertThat(code(writer.run(measurement))).isEqualTo(13);
        root.run(measurement);
        assertThat(proxy.export(database + ".hidden", Outcome.STORED))
                .extracting(row -> row.getString("origin"))
                .containsExactly("none");
    }

    @Test
    void idsAreAddedWhereTheServerRequiresAnApiVersion() throws IOException {
        startBefore(server.anonymousUri());
        RawConnection writer = connectAsWriter();
        RawConnection root = closing(server.connect());
        root.require("admin", json("{setParameter: 1, requireApiVersion: true}"));
        try {
            assertThat(code(writer.run(insertOf(database, 1)))).isEqualTo(498870);
            writer.run(insertOf(database, 1).withFields(json("{apiVersion: '1', apiStrict: true}")));
            try (TestProxy late = TestProxy.start(server.anonymousUri(), audit, "admin", "127.0.0.1:0")) {
                assertThat(Admin.of(late).get("/readyz").statusCode()).isEqualTo(200);
                assertThat(late.events(Event.Server.class))
                        .extracting(Event.Server::generator)
                        .doesNotContainNull();
            }
        } finally {
            root.require("admin", json("{setParameter: 1, requireApiVersion: false, apiVersion: '1'}"));
        }
        assertThat(logged()).containsExactly("1 server failed", "1 proxy stored");
    }
}
