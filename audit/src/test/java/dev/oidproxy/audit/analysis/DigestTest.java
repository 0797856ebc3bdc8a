package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Traffic.id;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.internal.generator.Digest;
import dev.oidproxy.audit.internal.generator.Sketch;
import dev.oidproxy.objectid.Oid;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

/** What a member tells of its generators, and what it makes of bytes that no member wrote. */
class DigestTest {
    private static final long GENERATOR = 0x0102030405L;
    private static final double NEVER = 1e9;

    private final Random random = new Random(1);
    private final Members members = new Members(2, NEVER);

    private void steady(int member, long generator, double from, double to) {
        for (int i = 0; from + i / 4.0 < to; i++) {
            members.send(from + i / 4.0, member, id(from + i / 4.0, generator, i));
        }
    }

    private List<Long> told() {
        return Digest.read(members.get(0).digest(), generator -> true).stream()
                .map(Sketch::generator)
                .toList();
    }

    private long clonesAfterHearing(byte[] digest) {
        members.get(0).compare(Map.of("other", digest));
        IntStream.range(0, 5).forEach(turn -> members.get(0).turn());
        return members.get(0).findings(Finding.Kind.CLONED_GENERATOR);
    }

    private byte[] digestOfAClone() {
        steady(0, GENERATOR, 0, 5);
        steady(1, GENERATOR, 2, 7);
        return members.playUntil(9).get(1).digest();
    }

    private static byte[] withRightCheck(byte[] digest) {
        CRC32 crc = new CRC32();
        crc.update(digest, 0, digest.length - 4);
        return ByteBuffer.wrap(digest)
                .putInt(digest.length - 4, (int) crc.getValue())
                .array();
    }

    @Test
    void itIsSmallAndEmptyWhenIdle() {
        steady(0, GENERATOR, 5, 15);

        assertThat(members.playUntil(4).get(0).digest()).isEmpty();
        assertThat(members.playUntil(80).get(0).digest()).hasSizeBetween(1, 128);
        assertThat(members.playUntil(110).get(0).digest()).isEmpty();
    }

    @Test
    void versionOneStaysAsItIs() {
        members.send(0, 0, id(0, GENERATOR, 7));

        byte[] digest = members.playUntil(2).get(0).digest();

        assertThat(HexFormat.of().formatHex(digest, 0, digest.length - 4))
                .isEqualTo("01" + "0102030405" + "00000000" + "000007" + "000000" + "00" + "02" + "6b49d20000000701"
                        + "6b49d20000000700");
        assertThat(digest).isEqualTo(withRightCheck(digest.clone()));
    }

    @Test
    void randomIdsCrowdNoGeneratorOut() {
        List<Long> real = random.longs(30, 1, Oid.MAX_GENERATOR).boxed().toList();
        real.forEach(generator -> steady(0, generator, 0, 5));
        for (int i = 0; i < 20_000; i++) {
            members.send(i / 1000.0, 0, new Oid(random.nextLong() >>> 32, random.nextLong()));
        }

        members.playUntil(21);

        assertThat(told()).containsAll(real).hasSizeLessThanOrEqualTo(real.size() + 8);
    }

    @Test
    void generatorsThatDoNotFitAllGetTheirTurn() {
        random.longs(200, 1, Oid.MAX_GENERATOR).forEach(generator -> steady(0, generator, 0, 5));
        Set<Long> told = new HashSet<>();

        for (int second = 6; second < 80; second++) {
            assertThat(members.playUntil(second).get(0).digest()).hasSizeBetween(3900, 4096);
            told.addAll(told());
        }

        assertThat(told).hasSize(200);
    }

    @Test
    void damagedBytesAndOtherVersionsAreIgnored() {
        byte[] sound = digestOfAClone();
        for (int round = 0; round < 2000; round++) {
            byte[] changed = sound.clone();
            switch (round % 4) {
                case 0 -> changed[random.nextInt(changed.length)] ^= (byte) (1 + random.nextInt(255));
                case 1 -> changed = Arrays.copyOf(sound, (sound.length + 1 + random.nextInt(5000)) % 5001);
                case 2 -> random.nextBytes(changed);
                default -> {
                    changed[0] = (byte) (2 + random.nextInt(255));
                    withRightCheck(changed);
                }
            }
            assertThat(clonesAfterHearing(changed)).as("round %d", round).isZero();
        }

        assertThat(clonesAfterHearing(sound)).isEqualTo(1);
    }

    /** Whoever can write to the store can claim a clone, but not stop the analysis. */
    @Test
    void anyFiguresUnderARightCheckDoNoOtherHarm() {
        byte[] sound = digestOfAClone();
        int readable = 0;
        for (int round = 0; round < 5000; round++) {
            byte[] changed = round % 10 == 0 ? Arrays.copyOf(sound, 5 + random.nextInt(200)) : sound.clone();
            for (int changes = random.nextInt(8); changes >= 0; changes--) {
                changed[random.nextInt(changed.length)] =
                        (byte) (random.nextBoolean() ? random.nextInt(256) : random.nextInt(2) - 1);
            }
            readable += Digest.read(withRightCheck(changed), generator -> true).size();
            assertThat(clonesAfterHearing(changed)).as("round %d", round).isLessThanOrEqualTo(1);
        }

        assertThat(readable).isBetween(1000, 4900);
        assertThat(told()).containsExactly(GENERATOR);
    }
}
