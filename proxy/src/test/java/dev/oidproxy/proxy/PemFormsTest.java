package dev.oidproxy.proxy;

import static dev.oidproxy.lab.server.KeyForms.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.server.KeyForms;
import dev.oidproxy.lab.server.KeyForms.Encryption;
import dev.oidproxy.lab.server.KeyForms.Form;
import dev.oidproxy.lab.server.KeyForms.Identity;
import dev.oidproxy.proxy.internal.tls.Tls;
import dev.oidproxy.proxy.internal.topology.Upstream;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each form of PEM file that mongod takes serves on both sides: the proxy's two ends shake hands with each other. */
class PemFormsTest {
    @TempDir
    Path directory;

    private Tls load(Identity identity, String contents, String password) throws IOException {
        Path authority = Files.writeString(directory.resolve("ca.pem"), identity.certificate());
        Path own = Files.writeString(directory.resolve("own.pem"), contents);
        Map<String, String> flags =
                new HashMap<>(Map.of("tls-certificate-key-file", own.toString(), "tls-ca-file", authority.toString()));
        String upstream = "mongodb://localhost/?tlsCAFile=" + authority + "&tlsCertificateKeyFile=" + own;
        if (!password.isEmpty()) {
            flags.put("tls-key-password", password);
            upstream += "&tlsCertificateKeyFilePassword="
                    + URLEncoder.encode(password, StandardCharsets.UTF_8).replace("+", "%20");
        }
        return new Tls(SettingsLoader.load(flags, Map.of()).security(), new Upstream(upstream, null));
    }

    private static void assertShakesHands(Tls tls) throws IOException {
        SslHandler accepting = tls.handlerForClient(ByteBufAllocator.DEFAULT);
        EmbeddedChannel server = new EmbeddedChannel(accepting);
        EmbeddedChannel client =
                new EmbeddedChannel(tls.handlerFor(new Address("localhost", 1), ByteBufAllocator.DEFAULT));
        while (!client.outboundMessages().isEmpty()
                || !server.outboundMessages().isEmpty()) {
            boolean toServer = !client.outboundMessages().isEmpty();
            Object bytes = (toServer ? client : server).readOutbound();
            (toServer ? server : client).writeInbound(bytes);
        }
        assertThat(accepting.engine().getSession().getPeerPrincipal()).hasToString("CN=localhost");
        client.finishAndReleaseAll();
        server.finishAndReleaseAll();
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "EC"})
    void everyFormOfKeyServesBeforeOrAfterItsCertificate(String algorithm) throws Exception {
        Identity identity = Identity.create(algorithm);
        for (Form form : Form.values()) {
            String key = form.write(identity.key());
            String password = form.name().startsWith("ENCRYPTED") ? PASSWORD : "";
            assertShakesHands(load(identity, identity.certificate() + key, password));
            assertShakesHands(load(identity, key + identity.certificate(), password));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFF",
                "Bag Attributes\n    friendlyName: proxy\n",
                "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n"
            })
    void whatToolsPutInFrontAndWindowsLineEndsDoNoHarm(String front) throws Exception {
        Identity identity = Identity.create("EC");
        String contents = front + Form.TRADITIONAL.write(identity.key()) + identity.certificate();

        assertShakesHands(load(identity, contents.replace("\n", "\r\n"), ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Ed25519", "Ed448"})
    void edwardsKeysServe(String algorithm) throws Exception {
        Identity identity = Identity.create(algorithm);

        assertShakesHands(load(identity, identity.certificate() + Form.PKCS8.write(identity.key()), ""));
        assertShakesHands(
                load(identity, identity.certificate() + Form.ENCRYPTED_PKCS8.write(identity.key()), PASSWORD));
    }

    @ParameterizedTest
    @MethodSource("dev.oidproxy.lab.server.KeyForms#encryptions")
    void aKeyOpensUnderEachEncryption(Encryption encryption) throws Exception {
        Identity identity = Identity.create("EC");
        String key = encryption.write(identity.key());

        assertShakesHands(load(identity, identity.certificate() + key, PASSWORD));
        assertThatThrownBy(() -> load(identity, identity.certificate() + key, "guess"))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("password");
    }

    @Test
    void anUnknownCipherIsNamedWithAWayOut() throws Exception {
        Identity identity = Identity.create("EC");
        String key = Form.ENCRYPTED_TRADITIONAL.write(identity.key()).replace("AES-256", "CAMELLIA-256");

        assertThatThrownBy(() -> load(identity, identity.certificate() + key, PASSWORD))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("CAMELLIA-256", "openssl pkey");
    }

    @Test
    void anUnknownCipherOfPkcs8IsNamedByItsIdentifier() throws Exception {
        Identity identity = Identity.create("EC");
        String camellia = "1.2.392.200011.61.1.1.1.2";
        String key = new KeyForms.Pkcs8("Camellia", camellia, null).write(identity.key());

        assertThatThrownBy(() -> load(identity, identity.certificate() + key, PASSWORD))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll(camellia, "openssl pkey");
    }

    @Test
    void aKeyThatIsCutShortAnywhereIsRefusedByName() throws Exception {
        Identity identity = Identity.create("EC");
        byte[] whole = identity.key().getEncoded();
        for (int length = 0; length < whole.length; length++) {
            String key =
                    "-----BEGIN PRIVATE KEY-----\n" + Base64.getEncoder().encodeToString(Arrays.copyOf(whole, length))
                            + "\n-----END PRIVATE KEY-----\n";
            assertThatThrownBy(() -> load(identity, identity.certificate() + key, ""))
                    .isInstanceOf(SettingsException.class)
                    .hasMessageContainingAll("own.pem", "no key");
        }
    }

    @Test
    void aPasswordThatIsNotNeededIsIgnored() throws Exception {
        Identity identity = Identity.create("EC");

        assertShakesHands(load(identity, identity.certificate() + Form.PKCS8.write(identity.key()), PASSWORD));
    }

    @ParameterizedTest
    @CsvSource({"RSA, RSA", "EC, EC", "RSA, EC", "EC, RSA"})
    void aKeyOfAnotherCertificateIsRefusedOnEitherSide(String certified, String other) throws Exception {
        Identity identity = Identity.create(certified);
        String contents =
                identity.certificate() + Form.PKCS8.write(Identity.create(other).key());
        Path file = Files.writeString(directory.resolve("upstream.pem"), contents);
        Upstream upstream = new Upstream("mongodb://localhost/?tlsCertificateKeyFile=" + file, null);
        Settings lending = SettingsLoader.load(Map.of("allow-lending-certificate", "true"), Map.of());

        assertThatThrownBy(() -> load(identity, contents, ""))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("tls-certificate-key-file", "own.pem", "does not match");
        assertThatThrownBy(() -> new Tls(lending.security(), upstream))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("tlsCertificateKeyFile", "upstream.pem", "does not match");
    }

    @Test
    void aFileWithoutASoundCertificateIsNamed() throws Exception {
        Identity identity = Identity.create("EC");
        String key = Form.PKCS8.write(identity.key());
        String garbled = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
        for (String contents : List.of("", key, garbled + key, garbled.replace("AAAA", "A") + key)) {
            assertThatThrownBy(() -> load(identity, contents, ""))
                    .isInstanceOf(SettingsException.class)
                    .hasMessageContainingAll("own.pem", "no certificate");
        }
    }

    @Test
    void aFileThatCannotBeUsedIsNamedAndItsPasswordIsNot() throws Exception {
        Identity identity = Identity.create("EC");
        String encrypted = identity.certificate() + Form.ENCRYPTED_PKCS8.write(identity.key());
        String traditional = identity.certificate() + Form.ENCRYPTED_TRADITIONAL.write(identity.key());
        String garbled =
                identity.certificate() + Form.PKCS8.write(identity.key()).replaceFirst("(?m)^M", "A");
        for (List<String> attempt : List.of(
                List.of(encrypted, ""),
                List.of(encrypted, "guess"),
                List.of(traditional, ""),
                List.of(traditional, "guess"),
                List.of(garbled, ""),
                List.of(identity.certificate(), ""))) {
            assertThatThrownBy(() -> load(identity, attempt.get(0), attempt.get(1)))
                    .isInstanceOf(SettingsException.class)
                    .hasMessageContainingAll("own.pem", "password")
                    .hasMessageNotContaining("guess");
        }
    }
}
