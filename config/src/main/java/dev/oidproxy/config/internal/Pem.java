package dev.oidproxy.config.internal;

import dev.oidproxy.config.SettingsException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.EncryptionException;
import org.bouncycastle.openssl.PEMDecryptorProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.jspecify.annotations.Nullable;

/**
 * A PEM file. Like mongod, it puts up with a byte-order mark and a needless password, and refuses a key
 * that is not its certificate's. Each failure is reported under the name of the file's setting.
 */
public final class Pem {
    private static final int MAX_BYTES = 1 << 20;

    private static final Pattern BLOCK = Pattern.compile("-BEGIN ([A-Z0-9 ]+)-++(.*?)-{1,5}END ", Pattern.DOTALL);

    /** A key of any other algorithm is first tried in a handshake. */
    private static final Map<String, String> SIGNATURES = Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");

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
            MatchResult block = blocks("PRIVATE KEY").stream().findFirst().orElseThrow(IOException::new);
            // The parser wants each marker on a line of its own.
            String kind = block.group(1) + "-----\n";
            String key = "-----BEGIN " + kind + block.group(2) + "\n-----END " + kind;
            Object parsed = new PEMParser(new StringReader(key)).readObject();
            return new JcaPEMKeyConverter().getPrivateKey(decrypt(parsed, password.toCharArray()));
        } catch (IOException
                | OperatorCreationException
                | PKCSException
                | NoSuchAlgorithmException
                | RuntimeException e) {
            // Malformed ASN.1 ends in unchecked exceptions of many kinds.
            throw unreadableKey(e);
        }
    }

    /** The provider is not registered, so TLS stays Java's own. The jar holds only the part of it that cli/pom.xml lists. */
    private static PrivateKeyInfo decrypt(Object parsed, char[] password)
            throws IOException, OperatorCreationException, PKCSException, NoSuchAlgorithmException {
        if (parsed instanceof PKCS8EncryptedPrivateKeyInfo pkcs8) {
            return pkcs8.decryptPrivateKeyInfo(new JceOpenSSLPKCS8DecryptorProviderBuilder()
                    .setProvider(new BouncyCastleProvider())
                    .build(password));
        }
        if (parsed instanceof PEMEncryptedKeyPair traditional) {
            PEMDecryptorProvider decryptor = new JcePEMDecryptorProviderBuilder()
                    .setProvider(new BouncyCastleProvider())
                    .build(password);
            try {
                return traditional.decryptKeyPair(decryptor).getPrivateKeyInfo();
            } catch (EncryptionException e) {
                // A wrong password comes with a cause. An unknown cipher comes without one, and without its name.
                if (e.getCause() == null) {
                    throw new NoSuchAlgorithmException(traditional.getDekAlgName());
                }
                throw e;
            }
        }
        return parsed instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : (PrivateKeyInfo) parsed;
    }

    private SettingsException unreadableKey(Throwable failure) {
        if (failure.getCause() != null) {
            return unreadableKey(failure.getCause());
        }
        if (failure instanceof NoSuchAlgorithmException
                || String.valueOf(failure.getMessage()).startsWith("no key size")) {
            return unusable("its key needs an algorithm that is not supported ("
                    + failure.getMessage()
                    + "). If that is its encryption, 'openssl pkey -aes256' writes it anew.");
        }
        return unusable("it holds no key that can be read. The certificate and its key share this file, and an"
                + " encrypted key needs its password.");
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
        return Base64.getMimeDecoder().decode(block.group(2));
    }

    SettingsException unusable(String why) {
        return new SettingsException("cannot use " + setting + " " + file + ": " + why);
    }
}
