package dev.oidproxy.lab.server;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.PBEParameterSpec;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.PBEParameter;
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
import org.bouncycastle.util.io.pem.PemObject;
import org.jspecify.annotations.Nullable;

/** Writes private keys in each form that a PEM file may hold. */
public final class KeyForms {
    public static final String PASSWORD = "open sesame&1";

    private static final Provider CRYPTO = new BouncyCastleProvider();

    private KeyForms() {}

    public enum Form {
        PKCS8,
        TRADITIONAL,
        ENCRYPTED_PKCS8,
        ENCRYPTED_TRADITIONAL;

        public String write(PrivateKey key) throws Exception {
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

    /** A key and its self-signed certificate for localhost, in PEM form. */
    public record Identity(String certificate, PrivateKey key) {
        public static Identity create(String algorithm) throws Exception {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm, CRYPTO);
            if (!algorithm.startsWith("Ed")) {
                generator.initialize(Map.of("EC", 256, "DSA", 1024).getOrDefault(algorithm, 2048));
            }
            String signature = Map.of("EC", "SHA256withECDSA", "RSA", "SHA256withRSA", "DSA", "SHA256withDSA")
                    .getOrDefault(algorithm, algorithm);
            KeyPair keys = generator.generateKeyPair();
            X500Principal name = new X500Principal("CN=localhost");
            Date forever = Date.from(Instant.parse("2100-01-01T00:00:00Z"));
            return new Identity(
                    pem(new JcaX509v3CertificateBuilder(
                                    name, BigInteger.ONE, Date.from(Instant.EPOCH), forever, name, keys.getPublic())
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

    /** A way to put a key under {@link #PASSWORD}. */
    public sealed interface Encryption {
        String write(PrivateKey key) throws Exception;
    }

    record Traditional(String cipher) implements Encryption {
        @Override
        public String write(PrivateKey key) throws IOException {
            JcePEMEncryptorBuilder encryption = new JcePEMEncryptorBuilder(cipher).setProvider(CRYPTO);
            return pem(new JcaMiscPEMGenerator(key, encryption.build(PASSWORD.toCharArray())));
        }
    }

    public record Pkcs8(
            String name, String cipher, @Nullable String hmac) implements Encryption {
        @Override
        public String write(PrivateKey key) throws Exception {
            ASN1ObjectIdentifier scheme = new ASN1ObjectIdentifier(cipher);
            JcePKCSPBEOutputEncryptorBuilder encryption = name.endsWith("scrypt")
                    ? new JcePKCSPBEOutputEncryptorBuilder(new ScryptConfig.Builder(1024, 8, 2).build(), scheme)
                    : new JcePKCSPBEOutputEncryptorBuilder(scheme);
            if (hmac != null) {
                encryption.setPRF(new AlgorithmIdentifier(new ASN1ObjectIdentifier(hmac), DERNull.INSTANCE));
            }
            encryption.setProvider(CRYPTO);
            return pem(new JcaPKCS8Generator(key, encryption.build(PASSWORD.toCharArray())));
        }
    }

    /** Only this builder knows SM4, and only the other knows scrypt. */
    record Pkcs8Sm4() implements Encryption {
        @Override
        public String write(PrivateKey key) throws Exception {
            JceOpenSSLPKCS8EncryptorBuilder encryption = new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.SM4_CBC);
            encryption.setProvider(CRYPTO).setPassword(PASSWORD.toCharArray());
            return pem(new JcaPKCS8Generator(key, encryption.build()));
        }
    }

    /** The first schemes of PKCS #5, for which BouncyCastle has no builder. */
    record Pbes1(String name, String scheme) implements Encryption {
        @Override
        public String write(PrivateKey key) throws Exception {
            byte[] salt = new byte[8];
            Cipher cipher = Cipher.getInstance(name, CRYPTO);
            cipher.init(
                    Cipher.ENCRYPT_MODE,
                    SecretKeyFactory.getInstance(name, CRYPTO).generateSecret(new PBEKeySpec(PASSWORD.toCharArray())),
                    new PBEParameterSpec(salt, 16));
            AlgorithmIdentifier algorithm =
                    new AlgorithmIdentifier(new ASN1ObjectIdentifier(scheme), new PBEParameter(salt, 16));
            byte[] encrypted = new EncryptedPrivateKeyInfo(algorithm, cipher.doFinal(key.getEncoded())).getEncoded();
            return pem(new PemObject("ENCRYPTED PRIVATE KEY", encrypted));
        }
    }

    /** Those that the proxy must open. */
    public static List<Encryption> encryptions() {
        Stream<Encryption> traditional = Stream.of(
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
                        "SM4-OFB")
                .map(Traditional::new);
        Stream<Encryption> pkcs8 = Stream.of(
                new Pkcs8("AES-128 and SHA-1", "2.16.840.1.101.3.4.1.2", "1.2.840.113549.2.7"),
                new Pkcs8("AES-128 and SHA-384", "2.16.840.1.101.3.4.1.2", "1.2.840.113549.2.10"),
                new Pkcs8("AES-192 and SHA-224", "2.16.840.1.101.3.4.1.22", "1.2.840.113549.2.8"),
                new Pkcs8("AES-256 and SHA-512", "2.16.840.1.101.3.4.1.42", "1.2.840.113549.2.11"),
                new Pkcs8("triple DES and SHA-256", "1.2.840.113549.3.7", "1.2.840.113549.2.9"),
                new Pkcs8Sm4(),
                new Pkcs8("AES-256 and scrypt", "2.16.840.1.101.3.4.1.42", null),
                new Pkcs8("PKCS 12 with RC4", "1.2.840.113549.1.12.1.1", null),
                new Pkcs8("PKCS 12 with 40-bit RC4", "1.2.840.113549.1.12.1.2", null),
                new Pkcs8("PKCS 12 with triple DES", "1.2.840.113549.1.12.1.3", null),
                new Pkcs8("PKCS 12 with two-key triple DES", "1.2.840.113549.1.12.1.4", null),
                new Pkcs8("PKCS 12 with RC2", "1.2.840.113549.1.12.1.5", null),
                new Pkcs8("PKCS 12 with 40-bit RC2", "1.2.840.113549.1.12.1.6", null),
                new Pbes1("PBEWithMD5AndDES", "1.2.840.113549.1.5.3"),
                new Pbes1("PBEWithMD5AndRC2", "1.2.840.113549.1.5.6"),
                new Pbes1("PBEWithSHA1AndDES", "1.2.840.113549.1.5.10"),
                new Pbes1("PBEWithSHA1AndRC2", "1.2.840.113549.1.5.11"));
        return Stream.concat(traditional, pkcs8).toList();
    }
}
