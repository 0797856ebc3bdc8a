package dev.oidproxy.cli;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Collections;
import java.util.function.UnaryOperator;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a process of its own can show: signals, a disk that takes no more, and what the jar holds. */
class ServeIT {
    @TempDir
    Path audit;

    private final String database = TestServers.newDatabase();

    @AutoClose
    private Serve serve;

    private RawConnection start(String upstream, String... flags) throws IOException {
        return Endpoint.of(launch(upstream, flags)).connect();
    }

    private String launch(String upstream, String... flags) throws IOException {
        serve = new Serve(Serve.command(upstream, audit, flags));
        return serve.uri();
    }

    private OpMsg insert(int count) {
        return OpMsg.insert(database, "c", Collections.nCopies(count, json("{}")));
    }

    /** A limit on the size of its files fails the process's writes as a full disk does, and needs no privilege. */
    private void limitFileSize(String bytes) throws Exception {
        serve.limit("fsize=" + bytes);
    }

    private Invocation stopAndExport() throws InterruptedException {
        serve.terminate();
        assertThat(serve.status()).isEqualTo(Exit.OK);
        return Invocation.of("export", audit.toString());
    }

    private long documentsInDatabase() {
        try (MongoClient direct = TestServers.shared().client()) {
            return direct.getDatabase(database).getCollection("c").countDocuments();
        }
    }

    @Test
    void aSignedLogHoldsWhileItGrowsAndAfterAKill(@TempDir Path keys) throws Exception {
        String signing = keys.resolve("signing.pem").toString();
        String checking = keys.resolve("public.pem").toString();
        KeyPair pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        try (JcaPEMWriter secret = new JcaPEMWriter(Files.newBufferedWriter(Path.of(signing)));
                JcaPEMWriter shared = new JcaPEMWriter(Files.newBufferedWriter(Path.of(checking)))) {
            secret.writeObject(new JcaPKCS8Generator(pair.getPrivate(), null));
            shared.writeObject(pair.getPublic());
        }
        String[] report = {"report", audit.toString(), "--format", "json", "--public-key", checking};
        try (RawConnection client =
                start(TestServers.shared().uri(), "--audit-signing-key", signing, "--audit-file-size", "4KB")) {
            for (int i = 0; i < 50; i++) {
                client.run(insert(1));
            }
            await().atMost(Duration.ofSeconds(30))
                    .until(() ->
                            Invocation.of(report).json().at("/seals/unsealed").asLong() == 0);
            client.run(insert(1));
            serve.close();
        }

        Invocation killed = Invocation.of(report);
        assertThat(killed.status()).as(killed.out()).isEqualTo(Exit.OK);
        assertThat(killed.json().path("documents").asLong()).isEqualTo(51);
        assertThat(killed.json().at("/seals/signed").asLong()).isGreaterThan(50);
    }

    @Test
    void sigtermLetsAWriteInFlightFinish() throws Exception {
        ServerAddress server = Endpoint.of(TestServers.shared().uri()).seeds().get(0);
        UnaryOperator<Message> signalOnInsert = request -> {
            if (request.body().containsKey("insert")) {
                serve.terminate();
                serve.awaitLine("stopping");
            }
            return request;
        };
        try (MockServer relay = MockServer.relay(server.getHost(), server.getPort(), signalOnInsert, reply -> reply);
                RawConnection client = start(relay.uri())) {
            assertThat(client.run(insert(1)).getNumber("n").intValue()).isOne();
            assertThat(client.read()).isEmpty();
        }
        Invocation export = stopAndExport();
        assertThat(export.json().get("outcome").asString()).isEqualTo("stored");
        assertThat(export.err()).isEmpty();
    }

    /** The JDK alone reads only PKCS #8, so this fails if the jar lacks its PEM library. */
    @Test
    void theJarReadsATraditionalKey(@TempDir Path directory) throws IOException {
        Certificates certificates = Certificates.shared();
        Path file = directory.resolve("proxy.pem");
        try (PEMParser in = new PEMParser(Files.newBufferedReader(certificates.server()));
                JcaPEMWriter out = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            out.writeObject(in.readObject());
            out.writeObject(in.readObject());
        }
        assertThat(file).content().contains("BEGIN RSA PRIVATE KEY");

        String uri = launch(TestServers.shared().uri(), "--tls-certificate-key-file", file.toString());
        try (RawConnection client =
                Endpoint.of(uri + "&tlsCAFile=" + certificates.authority()).connect()) {
            assertThat(client.run(insert(1)).getNumber("n").intValue()).isOne();
        }
    }

    @Tag("faults")
    @Test
    void withAFullDiskItServesOnSaysSoAndRecordsTheGap() throws Exception {
        try (RawConnection client = start(TestServers.shared().uri())) {
            client.run(insert(1));
            limitFileSize("0");
            client.run(insert(10));
            client.run(insert(100));
            serve.awaitLine("Records are being LOST");

            limitFileSize("unlimited");
            serve.awaitLine("is being written again");
            client.run(insert(2));
        }
        Invocation export = stopAndExport();
        assertThat(documentsInDatabase()).isEqualTo(113);
        assertThat(export.out()).hasLineCount(3);
        assertThat(export.err()).hasLineCount(1).contains("documents lost from it: 110");
    }

    @Tag("faults")
    @Test
    void aSettingMakesItRefuseWritesInsteadWhileReadsGoOn() throws Exception {
        int admin = ServerProcess.freePort();
        HttpRequest ready = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + admin + "/readyz"))
                .build();
        try (RawConnection client =
                start(TestServers.shared().uri(), "--audit-on-failure", "refuse", "--admin", "127.0.0.1:" + admin)) {
            limitFileSize("0");
            // The failure shows only when this one's record is written, which is after the server has stored it.
            client.run(insert(10));

            assertThat(client.run(insert(100)).getString("codeName").getValue()).isEqualTo("OutOfDiskSpace");
            assertThat(client.run(database, json("{count: 'c'}")).getNumber("n").intValue())
                    .isEqualTo(10);
            assertThat(HttpClient.newHttpClient()
                            .send(ready, HttpResponse.BodyHandlers.ofString())
                            .body())
                    .contains("audit log");

            limitFileSize("unlimited");
            serve.awaitLine("is being written again");
            client.run(insert(2));
        }
        Invocation export = stopAndExport();
        assertThat(documentsInDatabase()).isEqualTo(12);
        assertThat(export.out()).hasLineCount(2);
        assertThat(export.err()).contains("documents lost from it: 10");
    }
}
