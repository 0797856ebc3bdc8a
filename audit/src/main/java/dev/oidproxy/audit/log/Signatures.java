package dev.oidproxy.audit.log;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.NamedParameterSpec;
import java.util.Base64;
import java.util.HexFormat;

/** Ed25519 signatures over a seal's chain, and the short names of keys. */
final class Signatures {
    private static final String ALGORITHM = "Ed25519";
    private static final int NAME_BYTES = 8;

    private Signatures() {}

    static String name(PublicKey key) {
        return HexFormat.of().formatHex(Chain.sha256().digest(key.getEncoded()), 0, NAME_BYTES);
    }

    /** The JDK derives a public key only while it generates a pair, so it is handed the private key as its randomness. */
    static PublicKey publicKeyOf(PrivateKey key) {
        byte[] secret = ((EdECPrivateKey) key).getBytes().orElseThrow();
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(ALGORITHM);
            generator.initialize(NamedParameterSpec.ED25519, new SecureRandom() {
                private static final long serialVersionUID = 1L;

                @Override
                public void nextBytes(byte[] bytes) {
                    System.arraycopy(secret, 0, bytes, 0, bytes.length);
                }
            });
            return generator.generateKeyPair().getPublic();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks Ed25519", e);
        }
    }

    static String sign(PrivateKey key, String chain) {
        try {
            Signature signer = Signature.getInstance(ALGORITHM);
            signer.initSign(key);
            signer.update(message(chain));
            return Base64.getEncoder().encodeToString(signer.sign());
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("seals are signed with an Ed25519 key", e);
        }
    }

    static boolean holds(PublicKey key, String chain, String signature) {
        try {
            Signature verifier = Signature.getInstance(ALGORITHM);
            verifier.initVerify(key);
            verifier.update(message(chain));
            return verifier.verify(Base64.getDecoder().decode(signature));
        } catch (SignatureException noPointOnTheCurve) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("seals are checked with an Ed25519 key", e);
        }
    }

    /** The prefix keeps what the same key signs for another purpose from passing as a seal. */
    private static byte[] message(String chain) {
        return ("oidproxy seal " + chain).getBytes(StandardCharsets.US_ASCII);
    }
}
