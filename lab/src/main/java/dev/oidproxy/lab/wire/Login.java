package dev.oidproxy.lab.wire;

import static dev.oidproxy.lab.wire.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.AuthenticationMechanism;
import com.mongodb.MongoCredential;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.text.Normalizer;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.bson.BsonArray;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonString;

/** Logs a raw connection in as one user, with SCRAM (RFC 5802) or a client certificate. */
public final class Login {
    private final MongoCredential credential;

    /** Deriving a key is slow by design, and a server gives a user the same salt every time. */
    private final Map<String, byte[]> saltedPasswords = new HashMap<>();

    public Login(MongoCredential credential) {
        this.credential = credential;
    }

    public synchronized void perform(RawConnection connection) throws IOException {
        AuthenticationMechanism mechanism = credential.getAuthenticationMechanism();
        try {
            switch (mechanism == null ? negotiate(connection) : mechanism) {
                case SCRAM_SHA_1 -> scram(connection, "SHA-1");
                case SCRAM_SHA_256 -> scram(connection, "SHA-256");
                case MONGODB_X509 ->
                    connection.require("$external", json("{authenticate: 1, mechanism: 'MONGODB-X509'}"));
                default -> throw new IOException("cannot log in with " + mechanism + "; use SCRAM or MONGODB-X509");
            }
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot log in: " + e.getMessage(), e);
        }
    }

    private AuthenticationMechanism negotiate(RawConnection connection) throws IOException {
        BsonString user = new BsonString(credential.getSource() + "." + credential.getUserName());
        BsonArray offered = connection
                .require("admin", json("{isMaster: 1}").append("saslSupportedMechs", user))
                .getArray("saslSupportedMechs", new BsonArray());
        return offered.contains(new BsonString("SCRAM-SHA-256"))
                ? AuthenticationMechanism.SCRAM_SHA_256
                : AuthenticationMechanism.SCRAM_SHA_1;
    }

    private void scram(RawConnection connection, String hash) throws IOException, GeneralSecurityException {
        String user = Objects.requireNonNull(credential.getUserName());
        String nonce = UUID.randomUUID().toString();
        String first = "n=" + user.replace("=", "=3D").replace(",", "=2C") + ",r=" + nonce;
        BsonDocument reply = step(connection, json("{saslStart: 1, mechanism: 'SCRAM-%s'}", hash), "n,," + first);
        String challenge = payload(reply);
        String[] parts = challenge.split(",", -1);
        if (parts.length < 3 || !parts[0].startsWith("r=" + nonce)) {
            throw new IOException("the server's login challenge is not an answer to ours");
        }

        byte[] salted = saltedPassword(hash, parts[1].substring(2), Integer.parseInt(parts[2].substring(2)));
        String last = "c=biws," + parts[0];
        String transcript = first + "," + challenge + "," + last;
        byte[] proof = hmac(hash, salted, "Client Key");
        byte[] signature = hmac(hash, MessageDigest.getInstance(hash).digest(proof), transcript);
        for (int i = 0; i < proof.length; i++) {
            proof[i] ^= signature[i];
        }

        BsonDocument next = json("{saslContinue: 1}").append("conversationId", reply.get("conversationId"));
        Base64.Encoder base64 = Base64.getEncoder();
        reply = step(connection, next, last + ",p=" + base64.encodeToString(proof));
        byte[] serverSignature = hmac(hash, hmac(hash, salted, "Server Key"), transcript);
        if (!payload(reply).equals("v=" + base64.encodeToString(serverSignature))) {
            throw new IOException("the server could not show that it knows the password");
        }
        if (!reply.getBoolean("done").getValue()) {
            step(connection, next, "");
        }
    }

    private byte[] saltedPassword(String hash, String salt, int rounds) throws GeneralSecurityException {
        String key = hash + salt + rounds;
        byte[] salted = saltedPasswords.get(key);
        if (salted == null) {
            int bits = MessageDigest.getInstance(hash).getDigestLength() * Byte.SIZE;
            PBEKeySpec spec = new PBEKeySpec(
                    preparedPassword(hash).toCharArray(), Base64.getDecoder().decode(salt), rounds, bits);
            salted = SecretKeyFactory.getInstance("PBKDF2With" + macName(hash))
                    .generateSecret(spec)
                    .getEncoded();
            saltedPasswords.put(key, salted);
        }
        return salted;
    }

    /** MongoDB's SCRAM-SHA-1 salts a digest of user and password, not the password itself. */
    private String preparedPassword(String hash) throws GeneralSecurityException {
        String password = new String(Objects.requireNonNull(credential.getPassword()));
        if (hash.equals("SHA-256")) {
            return Normalizer.normalize(password, Normalizer.Form.NFKC);
        }
        byte[] text = (credential.getUserName() + ":mongo:" + password).getBytes(UTF_8);
        return HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(text));
    }

    private BsonDocument step(RawConnection connection, BsonDocument command, String payload) throws IOException {
        return connection.require(
                credential.getSource(), command.append("payload", new BsonBinary(payload.getBytes(UTF_8))));
    }

    private static String payload(BsonDocument reply) {
        return new String(reply.getBinary("payload").getData(), UTF_8);
    }

    private static byte[] hmac(String hash, byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance(macName(hash));
        mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
        return mac.doFinal(text.getBytes(UTF_8));
    }

    private static String macName(String hash) {
        return "Hmac" + hash.replace("-", "");
    }
}
