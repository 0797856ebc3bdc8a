package dev.oidproxy.config.internal;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.password4j.ScryptFunction;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.RC2ParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Opens the keys that OpenSSL has encrypted with a password. Java 17 has the ciphers, but reads neither the traditional
 * form nor PKCS #8 with triple DES, which {@code openssl req} writes. A scheme that is not known here throws
 * {@link NoSuchAlgorithmException} with its name.
 */
final class KeyEncryption {
    private static final String PKCS5 = "1.2.840.113549.1.5.";
    private static final String PKCS12 = "1.2.840.113549.1.12.1.";
    private static final String PBES2 = PKCS5 + "13";
    private static final String PBKDF2 = PKCS5 + "12";
    private static final String SCRYPT = "1.3.6.1.4.1.11591.4.11";
    private static final long MAX_SCRYPT_BYTES = 128 << 20;
    private static final Pattern NAME_AND_MODE = Pattern.compile("(.+)-(CBC|CFB|OFB)");

    /** By OpenSSL's names. */
    private static final Map<String, Algorithm> ALGORITHMS = Map.ofEntries(
            Map.entry("AES-128", new Algorithm("AES", 16)),
            Map.entry("AES-192", new Algorithm("AES", 24)),
            Map.entry("AES-256", new Algorithm("AES", 32)),
            Map.entry("DES", new Algorithm("DES", 8)),
            Map.entry("DES-EDE", new Algorithm("DESede", 16)),
            Map.entry("DES-EDE3", new Algorithm("DESede", 24)),
            Map.entry("BF", new Algorithm("Blowfish", 16)),
            Map.entry("RC2", new Algorithm("RC2", 16)),
            Map.entry("RC2-40", new Algorithm("RC2", 5)),
            Map.entry("RC2-64", new Algorithm("RC2", 8)),
            Map.entry("RC4", new Algorithm("RC4", 16)),
            Map.entry("RC4-40", new Algorithm("RC4", 5)),
            Map.entry("SM4", new Algorithm("SM4", 16)));

    /** The cipher of each scheme in PKCS #8. All but RC4 are in CBC mode. */
    private static final Map<String, String> CIPHERS = Map.ofEntries(
            Map.entry("2.16.840.1.101.3.4.1.2", "AES-128"),
            Map.entry("2.16.840.1.101.3.4.1.22", "AES-192"),
            Map.entry("2.16.840.1.101.3.4.1.42", "AES-256"),
            Map.entry("1.2.840.113549.3.7", "DES-EDE3"),
            Map.entry("1.2.156.10197.1.104.2", "SM4"),
            Map.entry(PKCS5 + "3", "DES"),
            Map.entry(PKCS5 + "6", "RC2-64"),
            Map.entry(PKCS5 + "10", "DES"),
            Map.entry(PKCS5 + "11", "RC2-64"),
            Map.entry(PKCS12 + "1", "RC4"),
            Map.entry(PKCS12 + "2", "RC4-40"),
            Map.entry(PKCS12 + "3", "DES-EDE3"),
            Map.entry(PKCS12 + "4", "DES-EDE"),
            Map.entry(PKCS12 + "5", "RC2"),
            Map.entry(PKCS12 + "6", "RC2-40"));

    private static final Map<String, String> DIGESTS = Map.of(
            PKCS5 + "3",
            "MD5",
            PKCS5 + "6",
            "MD5",
            PKCS5 + "10",
            "SHA1",
            PKCS5 + "11",
            "SHA1",
            "1.2.840.113549.2.7",
            "SHA1",
            "1.2.840.113549.2.8",
            "SHA224",
            "1.2.840.113549.2.9",
            "SHA256",
            "1.2.840.113549.2.10",
            "SHA384",
            "1.2.840.113549.2.11",
            "SHA512");

    private record Algorithm(String name, int keyBytes) {
        byte[] decrypt(String mode, byte[] derived, byte[] iv, byte[] data) throws GeneralSecurityException {
            if (name.equals("SM4")) {
                return new Sm4(derived).decrypt(mode, iv, data);
            }
            byte[] key = Arrays.copyOf(derived, keyBytes);
            // With two keys, triple DES uses the first again.
            SecretKeySpec secret = new SecretKeySpec(name.equals("DESede") ? repeat(key, 24) : key, name);
            String padding = mode.equals("CBC") ? "/PKCS5Padding" : "/NoPadding";
            Cipher cipher = Cipher.getInstance(name.equals("RC4") ? name : name + "/" + mode + padding);
            switch (name) {
                case "RC4" -> cipher.init(Cipher.DECRYPT_MODE, secret);
                case "RC2" -> cipher.init(Cipher.DECRYPT_MODE, secret, new RC2ParameterSpec(8 * keyBytes, iv));
                default -> cipher.init(Cipher.DECRYPT_MODE, secret, new IvParameterSpec(iv));
            }
            return cipher.doFinal(data);
        }
    }

    private KeyEncryption() {}

    /** A key with a {@code DEK-Info} header, which names the cipher and the initial vector. */
    static byte[] openTraditional(String cipher, byte[] iv, byte[] data, String password)
            throws GeneralSecurityException {
        Matcher named = NAME_AND_MODE.matcher(cipher);
        if (!named.matches()) {
            throw new NoSuchAlgorithmException(cipher);
        }
        byte[] seed = join(password.getBytes(UTF_8), Arrays.copyOf(iv, 8));
        byte[] first = hash("MD5", 1, seed);
        byte[] key = join(first, hash("MD5", 1, join(first, seed)));
        return known(ALGORITHMS, named.group(1)).decrypt(named.group(2), key, iv, data);
    }

    /** An {@code ENCRYPTED PRIVATE KEY}, under a scheme of RFC 8018 or RFC 7292. */
    static byte[] openPkcs8(Der encrypted, String password) throws GeneralSecurityException {
        String scheme = encrypted.get(0).get(0).oid();
        Der parameters = encrypted.get(0).get(1);
        byte[] data = encrypted.get(1).bytes();
        if (scheme.equals(PBES2)) {
            Der cipher = parameters.get(1);
            Algorithm algorithm = known(ALGORITHMS, known(CIPHERS, cipher.get(0).oid()));
            byte[] key = derive(parameters.get(0), password, algorithm.keyBytes());
            return algorithm.decrypt("CBC", key, cipher.get(1).bytes(), data);
        }
        Algorithm algorithm = known(ALGORITHMS, known(CIPHERS, scheme));
        byte[] salt = parameters.get(0).bytes();
        int rounds = parameters.get(1).number();
        if (scheme.startsWith(PKCS12)) {
            byte[] iv = Arrays.copyOf(derivePkcs12(2, password, salt, rounds), 8);
            return algorithm.decrypt("CBC", derivePkcs12(1, password, salt, rounds), iv, data);
        }
        byte[] keyAndIv = hash(known(DIGESTS, scheme), rounds, join(password.getBytes(UTF_8), salt));
        return algorithm.decrypt("CBC", keyAndIv, Arrays.copyOfRange(keyAndIv, 8, 16), data);
    }

    private static byte[] derive(Der function, String password, int length) throws GeneralSecurityException {
        String name = function.get(0).oid();
        Der parameters = function.get(1);
        byte[] salt = parameters.get(0).bytes();
        int cost = parameters.get(1).number();
        if (name.equals(SCRYPT)) {
            int blockSize = parameters.get(2).number();
            int lanes = parameters.get(3).number();
            if (128.0 * blockSize * Math.max(cost, lanes) > MAX_SCRYPT_BYTES) {
                throw new NoSuchAlgorithmException("scrypt with more than 128 MB");
            }
            return ScryptFunction.getInstance(cost, blockSize, lanes).scrypt(password.getBytes(UTF_8), salt, length);
        }
        if (!name.equals(PBKDF2)) {
            throw new NoSuchAlgorithmException(name);
        }
        Der last = parameters.get(parameters.parts().size() - 1);
        String digest = last.tag() == Der.SEQUENCE ? known(DIGESTS, last.get(0).oid()) : "SHA1";
        return SecretKeyFactory.getInstance("PBKDF2WithHmac" + digest)
                .generateSecret(new PBEKeySpec(password.toCharArray(), salt, cost, 8 * length))
                .getEncoded();
    }

    /** The first 40 bytes of RFC 7292, appendix B. Purpose 1 is a key, and 2 an initial vector. */
    private static byte[] derivePkcs12(int purpose, String password, byte[] salt, int rounds)
            throws GeneralSecurityException {
        int block = 64;
        byte[] text = (password + "\0").getBytes(UTF_16BE);
        byte[] input = join(
                repeat(salt, (salt.length + block - 1) / block * block),
                repeat(text, (text.length + block - 1) / block * block));
        byte[] prefix = repeat(new byte[] {(byte) purpose}, block);
        byte[] first = hash("SHA1", rounds, join(prefix, input));
        BigInteger step = new BigInteger(1, repeat(first, block)).add(BigInteger.ONE);
        for (int at = 0; at < input.length; at += block) {
            // The high bit keeps leading zeros in the array.
            byte[] sum = new BigInteger(1, input, at, block)
                    .add(step)
                    .setBit(8 * block)
                    .toByteArray();
            System.arraycopy(sum, sum.length - block, input, at, block);
        }
        return join(first, hash("SHA1", rounds, join(prefix, input)));
    }

    private static byte[] hash(String algorithm, int rounds, byte[] input) throws GeneralSecurityException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        byte[] result = digest.digest(input);
        for (int round = 1; round < rounds; round++) {
            result = digest.digest(result);
        }
        return result;
    }

    private static byte[] repeat(byte[] pattern, int length) {
        byte[] repeated = new byte[length];
        for (int i = 0; i < length; i++) {
            repeated[i] = pattern[i % pattern.length];
        }
        return repeated;
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    private static <T> T known(Map<String, T> table, String name) throws NoSuchAlgorithmException {
        T found = table.get(name);
        if (found == null) {
            throw new NoSuchAlgorithmException(name);
        }
        return found;
    }
}
