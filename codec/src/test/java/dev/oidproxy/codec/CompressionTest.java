package dev.oidproxy.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.oidproxy.codec.UnreadableException.Problem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CompressionTest {
    private static final int CLAIMED_SIZE = 20;

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return Wire.message(false, bytes);
    }

    private static ByteBuffer compress(Compressor compressor, byte[] plain) {
        ByteBuffer model = Wire.direct(25).put(24, compressor.id);
        ByteBuffer out = Wire.direct(Compression.bound(plain.length));
        int length = Compression.compressLike(model, Wire.direct(plain.length).put(0, plain), out);
        return out.slice(0, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static byte[] expand(ByteBuffer message) {
        ByteBuffer out = Wire.direct(Compression.expandedLength(message));
        Compression.expand(message, out);
        return Wire.bytes(out);
    }

    private static void assertProblem(ByteBuffer message, Problem problem) {
        assertThatExceptionOfType(UnreadableException.class)
                .isThrownBy(() -> expand(message))
                .extracting(UnreadableException::problem)
                .isEqualTo(problem);
    }

    @ParameterizedTest
    @EnumSource
    void incompressibleMessagesFitTheBoundAndComeBackWithTheirHeader(Compressor compressor) {
        for (int length : new int[] {0, 1, 100, 70_000, 2_000_000}) {
            assertThat(expand(compress(compressor, noise(length)))).isEqualTo(noise(length));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWrongClaimIsCaught(Compressor compressor) {
        ByteBuffer message = compress(compressor, Wire.message(false, new byte[100_000]));
        int size = message.getInt(CLAIMED_SIZE);

        assertProblem(message.putInt(CLAIMED_SIZE, size + 1), Problem.MALFORMED);
        assertProblem(message.putInt(CLAIMED_SIZE, size - 1), Problem.OVERSIZED);
        assertProblem(message.putInt(CLAIMED_SIZE, 10), Problem.OVERSIZED);
        assertProblem(message.putInt(CLAIMED_SIZE, Header.MAX_LENGTH - 15), Problem.OVERSIZED);
        assertProblem(message.putInt(CLAIMED_SIZE, -1), Problem.OVERSIZED);
    }

    @ParameterizedTest
    @EnumSource
    void dataCutShortIsMalformed(Compressor compressor) {
        ByteBuffer message = compress(compressor, noise(1000));
        assertProblem(message.limit(message.limit() - 10), Problem.MALFORMED);
    }
}
