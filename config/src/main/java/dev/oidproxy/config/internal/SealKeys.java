package dev.oidproxy.config.internal;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.List;
import java.util.regex.MatchResult;

/** The Ed25519 keys that sign and check the audit log's seals, from PEM files as openssl writes them. */
public final class SealKeys {
    private static final String ALGORITHM = "Ed25519";
    private static final String MAKE_PRIVATE = "'openssl genpkey -algorithm ed25519' makes one.";
    private static final String MAKE_PUBLIC = "'openssl pkey -pubout' makes the public key from the signing key.";

    private SealKeys() {}

    public static PrivateKey signingKey(String setting, Path file) {
        Pem pem = new Pem(setting, file);
        List<MatchResult> keys = pem.blocks("PRIVATE KEY");
        if (keys.isEmpty()) {
            throw pem.unusable(
                    pem.blocks("PUBLIC KEY").isEmpty()
                            ? "it holds no private key in PEM form; " + MAKE_PRIVATE
                            : "it holds a public key, which is for report --public-key. Signing needs the private key.");
        }
        if (keys.get(0).group(1).startsWith("ENCRYPTED")) {
            throw pem.unusable("its key is encrypted; 'openssl pkey' writes it without a password.");
        }
        try {
            return KeyFactory.getInstance(ALGORITHM).generatePrivate(new PKCS8EncodedKeySpec(Pem.decode(keys.get(0))));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw pem.unusable("its key is damaged or not an Ed25519 key; " + MAKE_PRIVATE);
        }
    }

    public static PublicKey publicKey(String setting, Path file) {
        Pem pem = new Pem(setting, file);
        List<MatchResult> keys = pem.blocks("PUBLIC KEY");
        if (keys.isEmpty()) {
            throw pem.unusable((pem.blocks("PRIVATE KEY").isEmpty()
                            ? "it holds no public key in PEM form; "
                            : "it holds a private key, which should stay with the proxy; ")
                    + MAKE_PUBLIC);
        }
        try {
            PublicKey key =
                    KeyFactory.getInstance(ALGORITHM).generatePublic(new X509EncodedKeySpec(Pem.decode(keys.get(0))));
            // Only this notices bytes that are no point on the curve.
            Signature.getInstance(ALGORITHM).initVerify(key);
            return key;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw pem.unusable("its key is damaged or not an Ed25519 key; " + MAKE_PUBLIC);
        }
    }
}
