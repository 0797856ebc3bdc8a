package dev.oidproxy.proxy;

import dev.oidproxy.config.SettingsException;
import io.netty.handler.ssl.SslContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A PEM file. Like mongod and unlike Netty, it puts up with a byte-order mark and a needless password, and refuses a key
 * that is not its certificate's. Each failure is reported under the name of the file's setting.
 */
final class Pem {
    private static final int MAX_BYTES = 1 << 20;

    /** A key of any other algorithm is first tried in a handshake. */
    private static final Map<String, String> SIGNATURES = Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");

    private final String setting;
    private final Path file;
    private final String text;

    Pem(String setting, Path file) {
        this.setting = setting;
        this.file = file;
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES);
            if (in.read() >= 0) {
                throw unusable("it is larger than 1 MB, so it is hardly a PEM file");
            }
            this.text = new String(bytes, StandardCharsets.UTF_8).replace("\uFEFF", "");
        } catch (IOException e) {
            throw unusable("it is missing or may not be read");
        }
    }

    List<X509Certificate> certificates() {
        try {
            return List.of(Parser.certificates(open()));
        } catch (CertificateException | IllegalArgumentException e) {
            throw unusable("it holds no certificate in PEM form");
        }
    }

    /** The key of the first certificate. */
    PrivateKey key(@Nullable String password) {
        PublicKey certified = certificates().get(0).getPublicKey();
        PrivateKey key = readKey(text.contains("ENCRYPTED") ? password : null);
        try {
            if (!arePair(key, certified)) {
                throw unusable("its key does not match its first certificate. Use the key that the certificate was"
                        + " issued for, and put any authorities after that certificate.");
            }
        } catch (GeneralSecurityException e) {
            throw unusable("Java cannot sign with its key: " + Complaints.describe(e));
        }
        return key;
    }

    private PrivateKey readKey(@Nullable String password) {
        try {
            return Parser.key(open(), password);
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw unusable("it holds no key that can be read. The certificate and its key share this file, and an"
                    + " encrypted key needs its password.");
        }
    }

    private static boolean arePair(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        String scheme = SIGNATURES.get(certified.getAlgorithm());
        if (scheme == null) {
            return true;
        }
        Signature signature = Signature.getInstance(scheme);
        try {
            signature.initSign(KeyFactory.getInstance(certified.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(key.getEncoded())));
        } catch (InvalidKeySpecException otherAlgorithm) {
            return false;
        }
        byte[] proof = signature.sign();
        signature.initVerify(certified);
        try {
            return signature.verify(proof);
        } catch (SignatureException otherSize) {
            return false;
        }
    }

    private InputStream open() {
        return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    }

    private SettingsException unusable(String why) {
        return new SettingsException("cannot use " + setting + " " + file + ": " + why);
    }

    /** Netty offers its PEM parsers only to subclasses. */
    private abstract static class Parser extends SslContext {
        static X509Certificate[] certificates(InputStream pem) throws CertificateException {
            return toX509Certificates(pem);
        }

        static PrivateKey key(InputStream pem, @Nullable String password) throws GeneralSecurityException, IOException {
            return toPrivateKey(pem, password);
        }
    }
}
