package dev.oidproxy.bench.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The fuzzer's invariants, on its seeds and on a few mutations of each. */
class TargetsTest {
    private interface Target {
        void test(byte[] input) throws IOException;
    }

    @Test
    void theCodecKeepsItsInvariants() {
        mutate(Seeds.messages(), 300, CodecTarget::fuzzerTestOneInput);
    }

    @Test
    void theLogReaderKeepsItsInvariants() throws IOException {
        mutate(Seeds.logs(), 10, LogTarget::fuzzerTestOneInput);
    }

    @Test
    void theIdListReaderKeepsItsInvariants() {
        mutate(Seeds.idLists(), 50, IdListTarget::fuzzerTestOneInput);
    }

    private static void mutate(List<byte[]> seeds, int mutations, Target target) {
        Random random = new Random(1);
        for (byte[] seed : seeds) {
            for (int i = 0; i <= mutations; i++) {
                byte[] input = seed.clone();
                if (i > 0) {
                    input[random.nextInt(input.length)] = input[random.nextInt(input.length)];
                }
                assertThatCode(() -> target.test(input))
                        .as(() -> HexFormat.of().formatHex(input))
                        .doesNotThrowAnyException();
            }
        }
    }
}
