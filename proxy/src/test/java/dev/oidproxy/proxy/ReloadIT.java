package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Certificates and the fence's settings change in a running proxy, and nobody is cut off. */
class ReloadIT extends ProxyFixture {
    private static final Certificates OLD = Certificates.shared();
    private static final String EXPIRY = "tls_certificate_expiry_timestamp_seconds{side=\"%s\"}";
    private static Certificates fresh;
    private static Path bothAuthorities;

    @TempDir
    Path files;

    private final Map<String, String> flags = new HashMap<>();
    private final AtomicReference<Duration> clockAhead = new AtomicReference<>(Duration.ZERO);
    private StandardError log;
    private Admin admin;

    @BeforeAll
    static void issueCertificates(@TempDir Path directory) throws IOException {
        fresh = Certificates.create(directory);
        bothAuthorities = Files.writeString(
                directory.resolve("both.pem"), Files.readString(OLD.authority()) + Files.readString(fresh.authority()));
    }

    private void launch(String upstream, Map<String, String> settings) throws IOException {
        flags.putAll(Map.of(
                "upstream", upstream, "listen", "127.0.0.1:0", "admin", "127.0.0.1:0", "audit-dir", audit.toString()));
        flags.putAll(settings);
        Environment environment = Environment.system(() -> Instant.now().plus(clockAhead.get()));
        proxy = closing(new TestProxy(ProxyServer.start(SettingsLoader.load(flags, Map.of()), environment), audit));
        admin = Admin.of(proxy);
        log = closing(StandardError.capture());
    }

    private Path launchWithTls() throws IOException {
        Path own = Files.copy(OLD.server(), files.resolve("proxy.pem"));
        launch(TestServers.shared().uri(), Map.of("tls-certificate-key-file", own.toString()));
        return own;
    }

    private boolean reload(Map<String, String> changes) {
        flags.putAll(changes);
        return proxy.server().reload(() -> SettingsLoader.load(flags, Map.of()));
    }

    private Endpoint endpoint() {
        return Endpoint.of(Uris.with(proxy.uri(), "tlsCAFile=" + bothAuthorities));
    }

    private X509Certificate shownToANewClient() throws IOException {
        try (RawConnection connection = endpoint().connect()) {
            connection.require("admin", json("{ping: 1}"));
            return (X509Certificate)
                    ((SSLSocket) connection.socket()).getSession().getPeerCertificates()[0];
        }
    }

    private static X509Certificate certificateIn(Path file) throws Exception {
        try (InputStream in = Files.newInputStream(file)) {
            return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
        }
    }

    private static double expiryOf(Path file) throws Exception {
        return certificateIn(file).getNotAfter().toInstant().getEpochSecond();
    }

    @Test
    void aReplacedCertificateIsPickedUpUnderLoadWithNoClientError() throws Exception {
        Path own = launchWithTls();
        SteadyWriter writer = closing(new SteadyWriter(closing(endpoint().driver()), database));
        RawConnection early = closing(endpoint().connect());
        writer.awaitProgress();
        assertThat(shownToANewClient()).isEqualTo(certificateIn(OLD.server()));
        assertThat(admin.metric(EXPIRY.formatted("clients"))).isEqualTo(expiryOf(OLD.server()));

        Files.writeString(own, Files.readString(fresh.server()));
        await().until(() -> shownToANewClient().equals(certificateIn(fresh.server())));
        writer.awaitProgress();

        assertThat(writer.finish()).isEqualTo(idsInDatabase().size());
        early.require("admin", json("{ping: 1}"));
        assertThat(admin.metric(EXPIRY.formatted("clients"))).isEqualTo(expiryOf(fresh.server()));
        assertThat(admin.metric("reload_failures_total")).isZero();
    }

    @Test
    void aBadFileLeavesTheOldCertificateUntilItIsMended() throws Exception {
        Path own = launchWithTls();
        String whole = Files.readString(fresh.server());

        Files.writeString(own, whole.substring(0, whole.length() - 200));
        await().until(() -> log.text().contains("keeping the old certificates"));
        assertThat(shownToANewClient()).isEqualTo(certificateIn(OLD.server()));
        assertThat(admin.metric("reload_failures_total")).isOne();

        Files.writeString(own, whole);
        await().until(() -> shownToANewClient().equals(certificateIn(fresh.server())));
    }

    @Test
    void anExpiredCertificateIsRefusedAndSoAreTheSettingsThatCameWithIt() throws Exception {
        launchWithTls();
        Map<String, String> changes =
                Map.of("tls-certificate-key-file", fresh.server().toString(), "fence", namespace);

        clockAhead.set(Duration.ofDays(3));
        assertThat(reload(changes)).isFalse();
        assertThat(log.text()).contains("not reloaded", "is valid only from");
        assertThat(shownToANewClient()).isEqualTo(certificateIn(OLD.server()));
        assertThat(admin.get("/metrics").body()).doesNotContain("oidproxy_fence");

        clockAhead.set(Duration.ZERO);
        assertThat(reload(changes)).isTrue();
        assertThat(shownToANewClient()).isEqualTo(certificateIn(fresh.server()));
    }

    @Test
    void theFilesTowardsServersAreReloadedToo() throws Exception {
        Deployment server =
                closing(TestServers.standalone(ServerOptions.defaults().withTls(OLD)));
        Path trusted = Files.copy(fresh.authority(), files.resolve("trusted.pem"));
        launch(
                "mongodb://" + server.addresses().get(0) + "/?tlsCAFile=" + trusted + "&tlsCertificateKeyFile="
                        + OLD.client(),
                Map.of("allow-lending-certificate", "true"));
        assertThat(connect().read()).isEmpty();

        Files.writeString(trusted, Files.readString(OLD.authority()));
        assertThat(reload(Map.of())).isTrue();

        connect().require("admin", json("{ping: 1}"));
        assertThat(admin.metric(EXPIRY.formatted("servers"))).isEqualTo(expiryOf(OLD.client()));
    }

    @Test
    void theFenceIsTurnedOnChangedAndTurnedOffOnOneConnection() throws IOException {
        launch(TestServers.shared().uri(), Map.of());
        RawConnection connection = connect();
        connection.run(insert("{}"));
        assertThat(paged(connection)).isOne();

        assertThat(reload(Map.of("fence", namespace, "fence-lag", "1m", "fence-max-wait", "0")))
                .isTrue();
        assertThat(paged(connection)).isZero();
        assertThat(admin.metric("fence_delay_seconds")).isGreaterThanOrEqualTo(60);
        assertThat(log.text()).contains("reloaded: fence, fence-lag, fence-max-wait");

        assertThat(reload(Map.of("fence-lag", "soon"))).isFalse();
        assertThat(paged(connection)).isZero();

        assertThat(reload(Map.of("fence-lag", "1m", "fence", "other.*"))).isTrue();
        assertThat(paged(connection)).isOne();
    }

    private int paged(RawConnection connection) throws IOException {
        return FenceFixture.ids(connection.run(command(FenceFixture.SORTED))).size();
    }

    @Test
    void settingsThatNeedARestartAreNamedEachTimeAndLeftAlone() throws IOException {
        launch(TestServers.shared().uri(), Map.of());
        reload(Map.of(
                "mode", "observe", "tls-certificate-key-file", OLD.server().toString(), "fence-grace", "5s"));
        reload(Map.of());

        assertThat(log.text().lines())
                .filteredOn(line -> line.endsWith("need a restart: mode, tls-certificate-key-file"))
                .hasSize(2);
        connect().run(insert("{}"));
        assertThat(logged()).containsExactly("1 proxy stored");
    }
}
