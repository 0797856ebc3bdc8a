package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.proxy.internal.tls.Tls;
import dev.oidproxy.proxy.internal.topology.Upstream;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.crypto.util.ScryptConfig;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEOutputEncryptorBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each form of PEM file that mongod takes serves on both sides: the proxy's two ends shake hands with each other. */
class PemFormsTest {
    private static final Provider CRYPTO = new BouncyCastleProvider();
    private static final String PASSWORD = "open sesame&1";

    @TempDir
    Path directory;

    enum Form {
        PKCS8,
        TRADITIONAL,
        ENCRYPTED_PKCS8,
        ENCRYPTED_TRADITIONAL;

        String write(PrivateKey key) throws Exception {
            char[] password = PASSWORD.toCharArray();
            return pem(
                    switch (this) {
                        case PKCS8 -> new JcaPKCS8Generator(key, null);
                        case TRADITIONAL -> key;
                        case ENCRYPTED_PKCS8 ->
                            new JcaPKCS8Generator(
                                    key,
                                    new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                                            .setProvider(CRYPTO)
                                            .setPassword(password)
                                            .build());
                        case ENCRYPTED_TRADITIONAL ->
                            new JcaMiscPEMGenerator(
                                    key,
                                    new JcePEMEncryptorBuilder("AES-256-CBC")
                                            .setProvider(CRYPTO)
                                            .build(password));
                    });
        }
    }

    private record Identity(String certificate, PrivateKey key) {
        static Identity create(String algorithm) throws Exception {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm, CRYPTO);
            if (!algorithm.startsWith("Ed")) {
                generator.initialize(algorithm.equals("EC") ? 256 : 2048);
            }
            String signature =
                    Map.of("EC", "SHA256withECDSA", "RSA", "SHA256withRSA").getOrDefault(algorithm, algorithm);
            KeyPair keys = generator.generateKeyPair();
            X500Principal name = new X500Principal("CN=localhost");
            Date forever = Date.from(Instant.parse("2100-01-01T00:00:00Z"));
            return new Identity(
                    pem(new JcaX509v3CertificateBuilder(
                                    name, BigInteger.ONE, new Date(0), forever, name, keys.getPublic())
                            .build(new JcaContentSignerBuilder(signature)
                                    .setProvider(CRYPTO)
                                    .build(keys.getPrivate()))),
                    keys.getPrivate());
        }
    }

    private static String pem(Object part) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(part);
        }
        return text.toString();
    }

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
        return Tls.of(SettingsLoader.load(flags, Map.of()).security(), new Upstream(upstream, null));
    }

    private static void assertShakesHands(Tls tls) throws IOException {
        SslHandler accepting = tls.towardsClients().newHandler(ByteBufAllocator.DEFAULT);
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
    @ValueSource(
            strings = {
                "AES-128-CBC",
                "AES-192-CFB",
                "AES-256-OFB",
                "DES-CBC",
                "DES-EDE-CBC",
                "DES-EDE3-CBC",
                "DES-EDE3-CFB",
                "BF-CBC",
                "BF-OFB",
                "RC2-CBC",
                "RC2-40-CBC",
                "RC2-64-CBC",
                "SM4-CBC",
                "SM4-CFB",
                "SM4-OFB"
            })
    void aTraditionalKeyOpensUnderEachCipher(String cipher) throws Exception {
        Identity identity = Identity.create("EC");
        JcePEMEncryptorBuilder encryption = new JcePEMEncryptorBuilder(cipher).setProvider(CRYPTO);

        assertOpens(identity, pem(new JcaMiscPEMGenerator(identity.key(), encryption.build(PASSWORD.toCharArray()))));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "AES-128 and SHA-1, 2.16.840.1.101.3.4.1.2, 1.2.840.113549.2.7",
        "AES-128 and SHA-384, 2.16.840.1.101.3.4.1.2, 1.2.840.113549.2.10",
        "AES-192 and SHA-224, 2.16.840.1.101.3.4.1.22, 1.2.840.113549.2.8",
        "AES-256 and SHA-512, 2.16.840.1.101.3.4.1.42, 1.2.840.113549.2.11",
        "triple DES and SHA-256, 1.2.840.113549.3.7, 1.2.840.113549.2.9",
        "AES-256 and scrypt, 2.16.840.1.101.3.4.1.42,",
        "PKCS 12 with RC4, 1.2.840.113549.1.12.1.1,",
        "PKCS 12 with triple DES, 1.2.840.113549.1.12.1.3,",
        "PKCS 12 with two-key triple DES, 1.2.840.113549.1.12.1.4,",
        "PKCS 12 with 40-bit RC2, 1.2.840.113549.1.12.1.6,"
    })
    void aPkcs8KeyOpensUnderEachScheme(String name, String cipher, String hmac) throws Exception {
        Identity identity = Identity.create("EC");
        ASN1ObjectIdentifier scheme = new ASN1ObjectIdentifier(cipher);
        JcePKCSPBEOutputEncryptorBuilder encryption = name.endsWith("scrypt")
                ? new JcePKCSPBEOutputEncryptorBuilder(new ScryptConfig.Builder(1024, 8, 2).build(), scheme)
                : new JcePKCSPBEOutputEncryptorBuilder(scheme);
        if (hmac != null) {
            encryption.setPRF(new AlgorithmIdentifier(new ASN1ObjectIdentifier(hmac), DERNull.INSTANCE));
        }
        encryption.setProvider(CRYPTO);

        assertOpens(identity, pem(new JcaPKCS8Generator(identity.key(), encryption.build(PASSWORD.toCharArray()))));
    }

    private void assertOpens(Identity identity, String key) throws IOException {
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
        assertThatThrownBy(() -> Tls.of(lending.security(), upstream))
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
