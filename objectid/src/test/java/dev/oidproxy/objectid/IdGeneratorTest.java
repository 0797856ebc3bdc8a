package dev.oidproxy.objectid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IdGeneratorTest {
    private static final long GENERATOR = 0xfe_dcba_9876L;

    private final AtomicLong seconds = new AtomicLong(1000);

    private IdGenerator generator(IdScheme scheme, int counterStart) {
        return new IdGenerator(scheme, GENERATOR, counterStart, () -> Instant.ofEpochSecond(seconds.get()));
    }

    private static List<Oid> ids(IdBlock block) {
        return IntStream.range(0, block.count()).mapToObj(block::get).toList();
    }

    private static Oid id(long seconds, int counter) {
        return Oid.of(seconds, GENERATOR, counter);
    }

    @Test
    void theStandardCounterWrapsWithinItsSecond() {
        IdGenerator generator = generator(IdScheme.STANDARD, 0xfffffe);
        assertThat(ids(generator.reserve(3))).containsExactly(id(1000, 0xfffffe), id(1000, 0xffffff), id(1000, 0));
        seconds.set(1001);
        assertThat(generator.next()).isEqualTo(id(1001, 1));
    }

    @Test
    void theMonotonicCounterCarriesIntoTheNextSecond() {
        IdGenerator generator = generator(IdScheme.MONOTONIC, 0xfffffe);
        assertThat(ids(generator.reserve(3))).containsExactly(id(1000, 0xfffffe), id(1000, 0xffffff), id(1001, 0));
        assertThat(generator.next()).isEqualTo(id(1001, 1));
    }

    @ParameterizedTest
    @EnumSource
    void aClockThatStepsBackIsNotFollowed(IdScheme scheme) {
        IdGenerator generator = generator(scheme, 0);
        generator.next();
        seconds.set(400);
        assertThat(generator.next()).isEqualTo(id(1000, 1));
    }

    @ParameterizedTest
    @EnumSource
    void noIdRepeatsPastALapASecondWhateverTheClockDoes(IdScheme scheme) {
        Random random = new Random(2);
        IdGenerator generator = generator(scheme, random.nextInt(Oid.LAP));
        Map<Long, BitSet> used = new HashMap<>();
        for (long made = 0; made < 3L * Oid.LAP; ) {
            seconds.addAndGet(random.nextInt(300) == 0 ? random.nextInt(-3, 2) : 0);
            IdBlock block = generator.reserve(random.nextInt(1, 100_000));
            int beforeWrap = Math.min(block.count(), Oid.LAP - block.first().counter());
            claim(used, block.first(), beforeWrap);
            claim(used, block.get(beforeWrap), block.count() - beforeWrap);
            made += block.count();
        }
        assertThat(used).hasSizeGreaterThan(3);
    }

    private static void claim(Map<Long, BitSet> used, Oid first, int count) {
        BitSet counters = used.computeIfAbsent(first.seconds(), second -> new BitSet());
        assertThat(counters.get(first.counter(), first.counter() + count).isEmpty())
                .as("unused from %s", first)
                .isTrue();
        counters.set(first.counter(), first.counter() + count);
    }

    @Test
    void monotonicIdsOnlyRise() {
        Random random = new Random(3);
        IdGenerator generator = generator(IdScheme.MONOTONIC, 0xffff00);
        Oid last = generator.next();
        for (int i = 0; i < 5000; i++) {
            seconds.addAndGet(random.nextInt(-2, 3));
            IdBlock block = generator.reserve(random.nextInt(2, 200_000));
            assertThat(block.first()).isGreaterThan(last);
            last = block.get(block.count() - 1);
            assertThat(last).isGreaterThan(block.first());
        }
    }

    @ParameterizedTest
    @EnumSource
    void threadsNeverGetTheSameId(IdScheme scheme) {
        IdGenerator generator = generator(scheme, Oid.LAP - 50_000);
        Set<Oid> all = ConcurrentHashMap.newKeySet();
        Runnable work = () -> IntStream.range(0, 5000).forEach(i -> all.addAll(ids(generator.reserve(3))));
        Stream.generate(() -> CompletableFuture.runAsync(work, task -> new Thread(task).start()))
                .limit(8)
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(all.size()).isEqualTo(8 * 5000 * 3);
    }

    @Test
    void past2106StandardSecondsRestartAndMonotonicOnesHoldUntilSpent() {
        seconds.set(Oid.MAX_SECONDS + 6);
        assertThat(generator(IdScheme.STANDARD, 0).next().seconds()).isEqualTo(5);

        IdGenerator monotonic = generator(IdScheme.MONOTONIC, Oid.MAX_COUNTER);
        assertThat(monotonic.next()).isEqualTo(id(Oid.MAX_SECONDS, Oid.MAX_COUNTER));
        assertThatThrownBy(monotonic::next).hasMessageContaining("2106");
    }

    @Test
    void aBlockIsOneIdToOneLap() {
        IdGenerator generator = generator(IdScheme.STANDARD, 0);
        assertThatThrownBy(() -> generator.reserve(0)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> generator.reserve(Oid.LAP + 1)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void legacyBytesAreTheHostsMd5AndTheLowBitsOfThePid() {
        // The MD5 of "abc" begins 900150.
        assertThat(Oid.generatorHex(IdGenerator.legacyGenerator("abc", 0x3_46c9)))
                .isEqualTo("90015046c9");
    }
}
