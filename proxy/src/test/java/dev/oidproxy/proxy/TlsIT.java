package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.code;
import static dev.oidproxy.proxy.Traffic.idsIn;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static dev.oidproxy.proxy.Traffic.withoutIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.lab.wire.Section;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS on either side, and the rule that no client gains the proxy's identity. */
class TlsIT extends ProxyFixture {
    private static final Certificates CERTIFICATES = Certificates.shared();
    private static final String SERVER_PEM = CERTIFICATES.server().toString();
    private static final String AUTHORITY = CERTIFICATES.authority().toString();
    private static final String CLIENT_IDENTITY = "tlsCertificateKeyFile=" + CERTIFICATES.client();
    private static final BsonDocument X509_LOGIN = json("{authenticate: 1, mechanism: 'MONGODB-X509'}");

    @AutoClose
    private static Deployment server;

    @BeforeAll
    static void startServer() throws IOException {
        server = TestServers.standalone(ServerOptions.forTests().withAuth().withTls(CERTIFICATES));
        try (RawConnection root = server.connect()) {
            root.require(
                    "$external",
                    json("{createUser: '%s', roles: [{role: 'root', db: 'admin'}]}", Certificates.CLIENT_SUBJECT));
        }
    }

    private String startBothSides(String... settings) throws IOException {
        proxy = closing(TestProxy.start(
                server.anonymousUri(),
                audit,
                Stream.concat(Stream.of("tls-certificate-key-file", SERVER_PEM), Stream.of(settings))
                        .toArray(String[]::new)));
        return Uris.with(Uris.asRoot(proxy.uri()), "tlsCAFile=" + AUTHORITY);
    }

    private static String showingCertificate() {
        return Uris.with(server.anonymousUri(), CLIENT_IDENTITY);
    }

    private RawConnection startLending() throws IOException {
        return startBefore(showingCertificate(), "allow-lending-certificate", "true");
    }

    private static void ping(String uri) throws IOException {
        try (RawConnection connection = Endpoint.of(uri).connect()) {
            connection.require("admin", json("{ping: 1}"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "snappy", "zlib", "zstd"})
    void smallAndLargeMessagesPassInBothDirections(String compressor) throws IOException {
        String uri = startBothSides() + (compressor.equals("none") ? "" : "&compressors=" + compressor);
        byte[] noise = new byte[600_000];
        new Random(1).nextBytes(noise);
        RawBsonDocument large = Documents.join(new BsonDocument("noise", new BsonBinary(noise)));
        MongoCollection<RawBsonDocument> collection =
                closing(Endpoint.of(uri).driver()).getDatabase(database).getCollection("c", RawBsonDocument.class);
        collection.insertMany(withoutIds(1));
        collection.insertMany(Collections.nCopies(4, large));

        assertThat(collection
                        .find(Filters.exists("noise"))
                        .map(document ->
                                Arrays.equals(document.getBinary("noise").getData(), noise)))
                .containsExactly(true, true, true, true);
        assertThat(proxy.storedIds(namespace)).hasSize(5).isEqualTo(idsIn(server, database));
    }

    @Test
    void aHalfCloseDeliversAllThatWasSentAndStillGetsItsReply() throws IOException {
        RawConnection connection = closing(Endpoint.of(startBothSides()).connect());
        for (int i = 0; i < 200; i++) {
            connection.send(insertOf(database, 10).withFlags(OpMsg.MORE_TO_COME));
        }
        connection.send(insertOf(database, 1));
        connection.halfClose();

        assertThat(connection.receive().body().getNumber("n").intValue()).isOne();
        assertThat(connection.read()).isEmpty();
        assertThat(proxy.export(namespace))
                .hasSize(2001)
                .extracting(row -> row.getString("id"))
                .isEqualTo(idsIn(server, database));
    }

    @Test
    void aCloseDeliversAllThatWasSent() throws IOException {
        try (RawConnection connection = Endpoint.of(startBothSides()).connect()) {
            for (int i = 0; i < 200; i++) {
                connection.send(insertOf(database, 10).withFlags(OpMsg.MORE_TO_COME));
            }
        }
        await().until(() -> idsIn(server, database).size() == 2000);
    }

    @Test
    void aClientWithoutTlsIsTurnedAwayAndItsBytesAreNotLogged() throws IOException {
        startBothSides();
        StandardError log = closing(StandardError.capture());

        assertThatThrownBy(() -> ping("mongodb://" + Uris.hosts(proxy.uri()).get(0)))
                .isInstanceOf(IOException.class);
        await().untilAsserted(() -> assertThat(log.text()).hasLineCount(1).contains("it does not speak TLS"));
    }

    @Test
    void clientCertificatesAreCheckedAgainstTheAuthority(@TempDir Path directory) throws IOException {
        // The stranger's authority has the same name, so the client does offer its certificate.
        String stranger =
                "tlsCertificateKeyFile=" + Certificates.create(directory).client();
        String required = startBothSides("tls-ca-file", AUTHORITY);
        String optional = startBothSides("tls-ca-file", AUTHORITY, "tls-client-certificate-optional", "true");

        ping(Uris.with(required, CLIENT_IDENTITY));
        ping(optional);
        for (String refused : List.of(required, Uris.with(required, stranger), Uris.with(optional, stranger))) {
            assertThatThrownBy(() -> ping(refused)).isInstanceOf(IOException.class);
        }
    }

    @ParameterizedTest
    @CsvSource({"'', does not answer hello", "/?tls=true, certification path"})
    void anUpstreamWithTheWrongTlsOptionsIsExplainedOnce(String options, String explanation) throws IOException {
        StandardError log = closing(StandardError.capture());
        proxy = closing(TestProxy.start("mongodb://" + server.addresses().get(0) + options, audit));

        assertThatThrownBy(() -> ping(proxy.uri())).isInstanceOf(IOException.class);
        assertThat(log.text().lines())
                .filteredOn(line -> line.contains("WARN"))
                .singleElement()
                .asString()
                .contains(explanation);
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "elsewhere.invalid"})
    void aServerIsAskedForByItsOwnNameAndMustProveIt(String name) throws IOException {
        List<String> askedFor = new CopyOnWriteArrayList<>();
        String options = "/?" + CERTIFICATES.uriOptions();
        int right = tlsMock(name.equals("localhost") ? CERTIFICATES.server() : CERTIFICATES.misnamed(), askedFor);
        int wrong = tlsMock(name.equals("localhost") ? CERTIFICATES.misnamed() : CERTIFICATES.server(), askedFor);
        Environment loopback = Names.resolvedBy(host -> InetAddress.getAllByName("127.0.0.1"));
        StandardError log = closing(StandardError.capture());

        ping(closing(TestProxy.start(loopback, "mongodb://" + name + ":" + right + options, audit))
                .uri());
        assertThat(askedFor).containsOnly(name);

        String misnamed = "mongodb://" + name + ":" + wrong + options;
        String refusing = closing(TestProxy.start(loopback, misnamed, audit)).uri();
        assertThatThrownBy(() -> ping(refusing)).isInstanceOf(IOException.class);
        assertThat(log.text()).contains("No subject alternative DNS name matching " + name);

        ping(closing(TestProxy.start(loopback, misnamed + "&tlsAllowInvalidHostnames=true", audit))
                .uri());
        assertThat(log.text()).contains("turns TLS verification off");
    }

    private int tlsMock(Path pem, List<String> askedFor) throws IOException {
        SSLContext context = ((JdkSslContext)
                        SslContextBuilder.forServer(pem.toFile(), pem.toFile()).build())
                .context();
        ServerSocket listener =
                context.getServerSocketFactory().createServerSocket(0, 16, InetAddress.getByName("127.0.0.1"));
        return closing(new MockServer(listener, client -> {
                    Message request = client.receive();
                    ExtendedSSLSession session = (ExtendedSSLSession) ((SSLSocket) client.socket()).getSession();
                    askedFor.add(session.getRequestedServerNames().stream()
                            .map(name -> ((SNIHostName) name).getAsciiName())
                            .collect(Collectors.joining()));
                    client.send(request.answer(1, json("{ismaster: true, ok: 1}")));
                    client.read();
                }))
                .port();
    }

    @Test
    void theProxysCertificateIsShownOnlyForClientsThatShowOneUnlessLendingIsAllowed() throws IOException {
        String[] required = {"tls-certificate-key-file", SERVER_PEM, "tls-ca-file", AUTHORITY};
        String[] optional = {
            "tls-certificate-key-file", SERVER_PEM, "tls-ca-file", AUTHORITY, "tls-client-certificate-optional", "true"
        };
        for (String[] settings : List.of(new String[0], optional)) {
            assertThatThrownBy(() -> TestProxy.start(showingCertificate(), audit, settings))
                    .isInstanceOf(SettingsException.class)
                    .hasMessageContaining("--allow-lending-certificate");
        }
        proxy = closing(TestProxy.start(showingCertificate(), audit, required));
        ping(Uris.with(Uris.asRoot(proxy.uri()), "tlsCAFile=" + AUTHORITY + "&" + CLIENT_IDENTITY));
    }

    static Stream<Message> certificateLogins() {
        BsonDocument sasl =
                json("{saslStart: 1, mechanism: 'MONGODB-X509', payload: {$binary: {base64: '', subType: '00'}}}");
        return Stream.of(
                        OpMsg.command("$external", X509_LOGIN).encode(7),
                        OpMsg.command("$external", sasl).encode(7),
                        OpMsg.command("admin", speculative("hello")).encode(7),
                        Message.query(7, "admin", speculative("isMaster")),
                        Message.query(7, "admin", new BsonDocument("$query", speculative("ismaster"))),
                        Message.query(7, "$external", X509_LOGIN))
                .flatMap(login -> Stream.of(login, login.compressed(Compressor.ZLIB)));
    }

    private static BsonDocument speculative(String greeting) {
        return json("{%s: 1}", greeting)
                .append("speculativeAuthenticate", X509_LOGIN.clone().append("db", new BsonString("$external")));
    }

    private static BsonArray usersOf(RawConnection connection) throws IOException {
        return connection
                .require("admin", json("{connectionStatus: 1}"))
                .getDocument("authInfo")
                .getArray("authenticatedUsers");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("certificateLogins")
    void aLoginAsTheProxysCertificateIsRefused(Message login) throws IOException {
        RawConnection connection = startLending();
        connection.send(login);

        Message reply = connection.receive();
        assertThat(reply.responseTo()).isEqualTo(7);
        assertThat(code(reply.body())).isEqualTo(18);
        assertThat(reply.body().getString("errmsg").getValue()).contains("MONGODB-X509", "--allow-x509-login");
        assertThat(usersOf(connection)).isEmpty();
    }

    @Test
    void aDriverIsToldWhyAndAPasswordStillWorks() throws IOException {
        startLending();
        MongoClient refused = closing(Endpoint.of(Uris.with(proxy.uri(), "authMechanism=MONGODB-X509"))
                .driver());
        assertThatThrownBy(() -> refused.listDatabaseNames().first()).hasStackTraceContaining("--allow-x509-login");

        assertThat(closing(Endpoint.of(Uris.asRoot(proxy.uri())).driver()).listDatabaseNames())
                .contains("admin");
    }

    /** Without the refusal these logins do succeed, so the tests above show the proxy's work and not the server's. */
    @Test
    void aSettingLetsClientsLogInAsTheProxy() throws IOException {
        RawConnection plain =
                startBefore(showingCertificate(), "allow-lending-certificate", "true", "allow-x509-login", "true");
        plain.require("$external", X509_LOGIN);

        assertThat(usersOf(plain).toString()).contains(Certificates.CLIENT_SUBJECT);
        assertThat(closing(Endpoint.of(Uris.with(proxy.uri(), "authMechanism=MONGODB-X509"))
                                .driver())
                        .listDatabaseNames())
                .contains("admin");
    }

    static Stream<Message> unreadableRequests() {
        OpMsg login = OpMsg.command("$external", X509_LOGIN);
        Message plain = login.encode(7);
        return Stream.of(
                login.with(new Section.Other((byte) 9, new byte[4])).encode(7),
                login.with(new Section.Body(X509_LOGIN)).encode(7),
                login.withFlags(OpMsg.MORE_TO_COME).encode(7),
                Message.query(7, "$external", Documents.join(json("{$queryOptions: {}}"), X509_LOGIN)),
                Message.query(7, "admin", Documents.join(json("{$queryOptions: {}}"), speculative("isMaster"))),
                Message.query(7, "$external", new BsonDocument("$query", new BsonDocument("$query", X509_LOGIN))),
                plain.wrapped(plain.payload().length, 99, plain.payload()),
                new Message(7, 0, 2010, plain.payload()));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("unreadableRequests")
    void aRequestThatCannotBeReadOrAnsweredClosesTheConnection(Message request) throws IOException {
        RawConnection connection = startLending();
        StandardError log = closing(StandardError.capture());
        connection.send(request);

        assertThat(connection.read()).isEmpty();
        assertThat(log.text()).contains("closed client", "the proxy's certificate");
    }
}
