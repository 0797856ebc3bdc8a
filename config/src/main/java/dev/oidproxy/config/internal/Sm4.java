package dev.oidproxy.config.internal;

import static java.lang.Integer.rotateLeft;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The one cipher of encrypted keys that Java lacks. It is slow and not constant-time: fit to open a file at the start. */
final class Sm4 {
    private static final int BLOCK = 16;
    private static final int ROUNDS = 32;
    private static final int FIELD_POLYNOMIAL = 0x1F5;

    private final int[] roundKeys = new int[ROUNDS];

    Sm4(byte[] key) {
        int[] words = {0xA3B1BAC6, 0x56AA3350, 0x677D9197, 0xB27022DC};
        Arrays.setAll(words, i -> words[i] ^ ByteBuffer.wrap(key).getInt(4 * i));
        for (int round = 0; round < ROUNDS; round++) {
            int constant = 0;
            for (int i = 0; i < 4; i++) {
                constant = (constant << 8) | (((4 * round + i) * 7) & 0xFF);
            }
            int mixed = mix(words, round, constant);
            words[round % 4] ^= mixed ^ rotateLeft(mixed, 13) ^ rotateLeft(mixed, 23);
            roundKeys[round] = words[round % 4];
        }
    }

    /** In CBC, CFB or OFB mode. */
    byte[] decrypt(String mode, byte[] iv, byte[] data) {
        boolean chained = mode.equals("CBC");
        byte[] plain = new byte[data.length];
        byte[] feedback = Arrays.copyOf(iv, BLOCK);
        for (int at = 0; at < data.length; at += BLOCK) {
            byte[] block = Arrays.copyOfRange(data, at, at + BLOCK);
            byte[] output = transform(chained ? block : feedback, chained);
            for (int i = 0; i < BLOCK && at + i < data.length; i++) {
                plain[at + i] = (byte) (output[i] ^ (chained ? feedback : block)[i]);
            }
            feedback = mode.equals("OFB") ? output : block;
        }
        int padding = chained && plain.length > 0 ? plain[plain.length - 1] & 0xFF : 0;
        return Arrays.copyOf(plain, Math.max(0, plain.length - padding));
    }

    private byte[] transform(byte[] block, boolean backwards) {
        int[] words = new int[4];
        ByteBuffer.wrap(block).asIntBuffer().get(words);
        for (int round = 0; round < ROUNDS; round++) {
            int x = mix(words, round, roundKeys[backwards ? ROUNDS - 1 - round : round]);
            words[round % 4] ^= x ^ rotateLeft(x, 2) ^ rotateLeft(x, 10) ^ rotateLeft(x, 18) ^ rotateLeft(x, 24);
        }
        ByteBuffer out = ByteBuffer.allocate(BLOCK);
        return out.putInt(words[3])
                .putInt(words[2])
                .putInt(words[1])
                .putInt(words[0])
                .array();
    }

    /** The three words that this round leaves alone and its key, each byte through the S-box. */
    private static int mix(int[] words, int round, int key) {
        int sum = words[(round + 1) % 4] ^ words[(round + 2) % 4] ^ words[(round + 3) % 4] ^ key;
        int mixed = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 8) {
            mixed |= affine(inverse(affine((sum >>> shift) & 0xFF))) << shift;
        }
        return mixed;
    }

    private static int affine(int octet) {
        int twice = (octet << 8) | octet;
        return (twice ^ (twice >> 1) ^ (twice >> 2) ^ (twice >> 5) ^ (twice >> 7) ^ 0xD3) & 0xFF;
    }

    /** In a field of 256 elements that is the 254th power. */
    private static int inverse(int octet) {
        int power = 1;
        for (int i = 0; i < 254; i++) {
            int product = 0;
            for (int bit = 7; bit >= 0; bit--) {
                product = (product << 1) ^ ((product >> 7) * FIELD_POLYNOMIAL) ^ (((octet >> bit) & 1) * power);
            }
            power = product;
        }
        return power;
    }
}
