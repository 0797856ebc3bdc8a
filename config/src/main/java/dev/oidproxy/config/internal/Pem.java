package dev.oidproxy.config.internal;

import dev.oidproxy.config.SettingsException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A PEM file. Like mongod, it puts up with a byte-order mark and a needless password, and refuses a key
 * that is not its certificate's. Each failure is reported under the name of the file's setting.
 */
public final class Pem {
    private static final int MAX_BYTES = 1 << 20;

    private static final Pattern BLOCK = Pattern.compile("-BEGIN ([A-Z0-9 ]+)-(.*?)-END ", Pattern.DOTALL);
    private static final Pattern HEADER = Pattern.compile("(?m)^.*:.*$");
    private static final Pattern DEK_INFO = Pattern.compile("DEK-Info: *([\\w-]+), *(\\p{XDigit}+)");

    /** A key of any other algorithm is first tried in a handshake. */
    private static final Map<String, String> SIGNATURES = Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");

    private static final Der RSA = hex("06092a864886f70d010101");
    private static final Der EC = hex("06072a8648ce3d0201");
    private static final Der DSA = hex("06072a8648ce380401");

    private final String setting;
    private final Path file;
    private final String text;

    public Pem(String setting, Path file) {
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

    public List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            for (MatchResult block : blocks("CERTIFICATE")) {
                certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(decode(block))));
            }
        } catch (CertificateException | IllegalArgumentException e) {
            certificates.clear();
        }
        if (certificates.isEmpty()) {
            throw unusable("it holds no certificate in PEM form");
        }
        return certificates;
    }

    /** The key of the first certificate. */
    public PrivateKey key(@Nullable String password) {
        PublicKey certified = certificates().get(0).getPublicKey();
        PrivateKey key = readKey(password == null ? "" : password);
        try {
            if (!arePair(key, certified)) {
                throw unusable("its key does not match its first certificate. Use the key that the certificate was"
                        + " issued for, and put any authorities after that certificate.");
            }
        } catch (GeneralSecurityException e) {
            throw unusable("Java cannot sign with its key: " + e.getMessage());
        }
        return key;
    }

    private PrivateKey readKey(String password) {
        try {
            Der key =
                    asPkcs8(blocks("PRIVATE KEY").stream().findFirst().orElseThrow(InvalidKeyException::new), password);
            Der algorithm = key.get(1).get(0);
            // Java knows every other kind of key by its identifier too.
            return KeyFactory.getInstance(algorithm.equals(EC) ? "EC" : algorithm.oid())
                    .generatePrivate(new PKCS8EncodedKeySpec(key.encoded()));
        } catch (NoSuchAlgorithmException e) {
            throw unusable("its key needs an algorithm that is not supported ("
                    + e.getMessage()
                    + "). If that is its encryption, 'openssl pkey -aes256' writes it anew.");
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw unusable("it holds no key that can be read. The certificate and its key share this file, and an"
                    + " encrypted key needs its password.");
        }
    }

    /** Java reads only plain PKCS #8, which is a traditional key with its algorithm in front. */
    private static Der asPkcs8(MatchResult block, String password) throws GeneralSecurityException {
        Matcher cipher = DEK_INFO.matcher(block.group(2));
        Der key = Der.parse(
                cipher.find()
                        ? KeyEncryption.openTraditional(
                                cipher.group(1).toUpperCase(Locale.ROOT),
                                HexFormat.of().parseHex(cipher.group(2)),
                                decode(block),
                                password)
                        : decode(block));
        return switch (block.group(1)) {
            case "ENCRYPTED PRIVATE KEY" -> Der.parse(KeyEncryption.openPkcs8(key, password));
            case "RSA PRIVATE KEY" -> pkcs8(RSA, hex("0500"), key);
            case "EC PRIVATE KEY" -> pkcs8(EC, key.get(2).get(0), key);
            case "DSA PRIVATE KEY" -> pkcs8(DSA, Der.sequence(key.get(1), key.get(2), key.get(3)), key.get(5));
            default -> key;
        };
    }

    private static Der pkcs8(Der algorithm, Der parameters, Der key) {
        Der version = hex("020100");
        return Der.sequence(
                version, Der.sequence(algorithm, parameters), new Der(Der.OCTETS, ByteBuffer.wrap(key.encoded())));
    }

    private static Der hex(String encoded) {
        return Der.parse(HexFormat.of().parseHex(encoded));
    }

    private static boolean arePair(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        String scheme = SIGNATURES.get(certified.getAlgorithm());
        if (scheme == null) {
            return true;
        }
        Signature signature = Signature.getInstance(scheme);
        try {
            signature.initSign(key);
        } catch (InvalidKeyException otherAlgorithm) {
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

    List<MatchResult> blocks(String kind) {
        return BLOCK.matcher(text)
                .results()
                .filter(block -> block.group(1).endsWith(kind))
                .toList();
    }

    static byte[] decode(MatchResult block) {
        return Base64.getMimeDecoder().decode(HEADER.matcher(block.group(2)).replaceAll(""));
    }

    SettingsException unusable(String why) {
        return new SettingsException("cannot use " + setting + " " + file + ": " + why);
    }
}
