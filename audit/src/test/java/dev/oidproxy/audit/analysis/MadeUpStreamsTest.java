package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Lists.START;
import static dev.oidproxy.audit.analysis.Lists.alarms;
import static dev.oidproxy.audit.analysis.Lists.count;
import static dev.oidproxy.audit.analysis.Lists.review;
import static dev.oidproxy.audit.analysis.Lists.steady;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.analysis.Finding.Kind;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;

/** The same behaviours as the recorded streams have, at other paces, lengths and counters. The repetition is the seed. */
class MadeUpStreamsTest {
    private static final int SEEDS = 25;

    private Random random;
    private long generator;
    private int counter;
    private int pace;

    @BeforeEach
    void draw(RepetitionInfo repetition) {
        random = new Random(new SplittableRandom(repetition.getCurrentRepetition()).nextLong());
        generator = random.nextLong() & Oid.MAX_GENERATOR;
        counter = random.nextInt(Oid.LAP);
        pace = (int) Math.pow(10, 1.3 + 2.2 * random.nextDouble());
    }

    private List<Oid> seconds(int firstCounter, double seconds) {
        return steady(generator, firstCounter, (int) (pace * seconds), pace, random.nextDouble());
    }

    private static List<Oid> shifted(List<Oid> ids, int from, int to, long seconds) {
        return IntStream.range(0, ids.size())
                .mapToObj(i -> i >= from && i < to
                        ? new Oid(ids.get(i).seconds() + seconds, ids.get(i).tail())
                        : ids.get(i))
                .toList();
    }

    @RepeatedTest(SEEDS)
    void threadsAndQueuesAroundAWrapGiveOneWrap() {
        List<Oid> made = seconds(Oid.LAP - 1 - random.nextInt(4 * pace), 8);
        Map<Oid, Integer> sent = new HashMap<>();
        for (int i = 0; i < made.size(); i++) {
            sent.put(made.get(i), i + (i % 3 == 1 ? 3 * pace : random.nextInt(16)));
        }

        for (List<Oid> ids :
                List.of(made.stream().sorted(Comparator.comparing(sent::get)).toList(), Lists.sorted(made))) {
            Summary summary = review(ids);
            assertThat(alarms(summary)).isEmpty();
            assertThat(count(summary, Kind.COUNTER_WRAP)).isEqualTo(1);
        }
    }

    @RepeatedTest(SEEDS)
    void aShuffledListHasOneWrap() {
        List<Oid> ids = new ArrayList<>(steady(generator, Oid.LAP - 100 - random.nextInt(1500), 2000, 400, 0));
        Collections.shuffle(ids, random);

        assertThat(count(review(ids), Kind.COUNTER_WRAP)).isEqualTo(1);
    }

    @RepeatedTest(SEEDS)
    void twinsAreFoundInAnyInterleaving() {
        int apart = 300_000 + random.nextInt(Oid.LAP - 600_000);
        List<List<Oid>> twins = List.of(seconds(counter, 4), seconds(counter + apart, 4));

        for (int burst : new int[] {1, 50, 1_000_000}) {
            assertThat(alarms(review(Lists.mixed(twins, burst, random)))).containsExactly(Kind.CLONED_GENERATOR);
        }
        assertThat(alarms(review(Lists.sorted(Lists.mixed(twins, 1, random))))).containsExactly(Kind.CLONED_GENERATOR);
    }

    @RepeatedTest(SEEDS)
    void aSnapshotRestoredLaterIsACloneWithoutADuplicate() {
        List<Oid> first = seconds(counter, 3);
        List<Oid> later = shifted(seconds(counter, 1), 0, Integer.MAX_VALUE, 10 + random.nextInt(10_000));

        assertThat(alarms(review(Stream.concat(first.stream(), later.stream()).toList())))
                .containsExactly(Kind.CLONED_GENERATOR);
    }

    @RepeatedTest(SEEDS)
    void aRestartWithTheSameBytesIsNoClone() {
        List<Oid> after =
                shifted(seconds(counter + 100_000 + random.nextInt(Oid.LAP - 200_000), 3), 0, Integer.MAX_VALUE, 5);

        assertThat(alarms(review(Stream.concat(seconds(counter, 3).stream(), after.stream())
                        .toList())))
                .isEmpty();
    }

    @RepeatedTest(SEEDS)
    void aStepBackIsFoundUnlessItIsOneSecond() {
        List<Oid> ids = seconds(counter, 3 + 3 + random.nextInt(20));
        long step = List.of(3L, 5L, 30L, 3600L, 40_000_000L).get(random.nextInt(5));

        assertThat(count(review(shifted(ids, 3 * pace, ids.size(), -step)), Kind.CLOCK_STEP))
                .isEqualTo(1);
        assertThat(alarms(review(shifted(ids, 3 * pace, ids.size(), -1)))).isEmpty();
    }

    @RepeatedTest(SEEDS)
    void aStretchOfDatedIdsIsNoStep() {
        List<Oid> ids = seconds(counter, 12);

        assertThat(alarms(review(shifted(ids, 3 * pace, 8 * pace, -200_000_000))))
                .isEmpty();
        assertThat(alarms(review(Lists.sorted(shifted(ids, 3 * pace, 8 * pace, -200_000_000)))))
                .isEmpty();
        assertThat(alarms(review(shifted(ids, 3 * pace, 3 * pace + 10, 86_400))))
                .isEmpty();
    }

    @RepeatedTest(SEEDS)
    void idsWithRandomDatesAreHealthy() {
        List<Oid> ids = IntStream.range(0, 10 * pace)
                .mapToObj(i -> Oid.of(START - random.nextInt(100_000_000), generator, counter + i))
                .toList();

        assertThat(alarms(review(ids))).isEmpty();
        assertThat(alarms(review(Lists.sorted(ids)))).isEmpty();
    }

    @RepeatedTest(SEEDS)
    void aCounterThatLapsMostlyUnseenIsNoClone() {
        List<Oid> ids = new ArrayList<>();
        int stride = random.nextBoolean() ? 500_000 : 8_000_000;
        for (int burst = 0; burst < 150; burst++) {
            counter += 200 + random.nextInt(stride);
            ids.addAll(shifted(steady(generator, counter, 200, 1000, 0), 0, 200, 60L * burst));
        }

        assertThat(alarms(review(ids))).isEmpty();
    }

    @RepeatedTest(3)
    void randomAndHandMadeIdsAreHealthy() {
        List<Oid> ids = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            ids.add(new Oid(random.nextLong() >>> 32, random.nextLong()));
            ids.add(Oid.firstOf(START - i));
        }

        assertThat(alarms(review(ids))).isEmpty();
        ids.add(Oid.firstOf(START - 4000));
        assertThat(count(review(ids), Kind.DUPLICATE_ID)).isEqualTo(1);
    }
}
