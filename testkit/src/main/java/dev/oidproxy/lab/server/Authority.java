package dev.oidproxy.lab.server;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** Signs test certificates, with the key identifiers and usages that strict verifiers such as Python's ask for. */
final class Authority {
    private static final X500Principal NAME = new X500Principal("CN=test authority,O=oidproxy");
    private static final Duration VALIDITY = Duration.ofDays(2);

    private final KeyPair keys;
    private long serial;

    Authority() throws GeneralSecurityException {
        keys = newKeys();
    }

    Path writeOwn(Path file) throws IOException, GeneralSecurityException {
        return write(
                file,
                sign(template(NAME, keys)
                        .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                        .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign))));
    }

    Path issue(Path file, String subject, String... hosts) throws IOException, GeneralSecurityException {
        KeyPair holder = newKeys();
        X509v3CertificateBuilder certificate = template(new X500Principal(subject), holder);
        if (hosts.length > 0) {
            GeneralName[] names = Arrays.stream(hosts)
                    .map(host -> new GeneralName(
                            IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host))
                    .toArray(GeneralName[]::new);
            certificate.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
        }
        return write(file, sign(certificate), new JcaPKCS8Generator(holder.getPrivate(), null));
    }

    private X509v3CertificateBuilder template(X500Principal subject, KeyPair holder)
            throws IOException, GeneralSecurityException {
        Instant now = Instant.now();
        JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
        return new JcaX509v3CertificateBuilder(
                        NAME,
                        BigInteger.valueOf(++serial),
                        Date.from(now.minus(VALIDITY)),
                        Date.from(now.plus(VALIDITY)),
                        subject,
                        holder.getPublic())
                .addExtension(
                        Extension.subjectKeyIdentifier,
                        false,
                        identifiers.createSubjectKeyIdentifier(holder.getPublic()))
                .addExtension(
                        Extension.authorityKeyIdentifier,
                        false,
                        identifiers.createAuthorityKeyIdentifier(keys.getPublic()));
    }

    private X509CertificateHolder sign(X509v3CertificateBuilder certificate) throws GeneralSecurityException {
        try {
            return certificate.build(new JcaContentSignerBuilder("SHA256withRSA").build(keys.getPrivate()));
        } catch (OperatorCreationException e) {
            throw new GeneralSecurityException(e);
        }
    }

    private static KeyPair newKeys() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        return generator.generateKeyPair();
    }

    private static Path write(Path file, Object... parts) throws IOException {
        try (JcaPEMWriter pem = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            for (Object part : parts) {
                pem.writeObject(part);
            }
        }
        return file;
    }
}
