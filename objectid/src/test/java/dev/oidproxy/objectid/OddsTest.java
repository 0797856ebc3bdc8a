package dev.oidproxy.objectid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.oidproxy.objectid.Odds.Fleet;
import dev.oidproxy.objectid.Odds.Layout;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The simulation shares nothing with the formulas: it makes every id of a fleet, with narrow fields, and looks. */
class OddsTest {
    private static final int TRIALS = 6000;
    private static final int HOST_BITS = 6;
    private static final int PID_BITS = 5;
    private static final int COUNTER_BITS = 7;

    private final Random random = new Random(5);

    /** Draws the generator bytes of the processes of one host. */
    private interface Host {
        int[] generators(int processes);
    }

    private Host legacyHost(int pidMax, int step) {
        return processes -> {
            int hash = random.nextInt(1 << HOST_BITS);
            return random.ints(0, pidMax / step)
                    .distinct()
                    .limit(processes)
                    .map(pid -> hash << PID_BITS | (pid * step) % (1 << PID_BITS))
                    .toArray();
        };
    }

    @Test
    void randomBytesAndContainersWithTheirOwnNames() {
        check(
                new Fleet(4, 3, 10, 3, 3, 0),
                Layout.random(8),
                processes -> random.ints(processes, 0, 256).toArray());
        check(
                new Fleet(2, 3, 10, 1, 1, 0),
                Layout.containers(HOST_BITS),
                processes -> random.ints(processes, 0, 64).toArray());
    }

    @Test
    void restartsDrawAgain() {
        check(
                new Fleet(3, 2, 10, 5, 2, 0),
                Layout.random(8),
                processes -> random.ints(processes, 0, 256).toArray());
    }

    @Test
    void pidsThatFitThatOverflowAndThatComeInSteps() {
        Fleet fleet = new Fleet(6, 2, 12, 2, 2, 0);
        check(fleet, Layout.legacy(HOST_BITS, PID_BITS, 16, 1), legacyHost(16, 1));
        check(fleet, Layout.legacy(HOST_BITS, PID_BITS, 80, 1), legacyHost(80, 1));
        check(fleet, Layout.legacy(HOST_BITS, PID_BITS, 32, 4), legacyHost(32, 4));
    }

    @Test
    void twinsWhoseRatesDifferSlideIntoEachOther() {
        check(
                new Fleet(1, 2, 5, 40, 40, 0.2),
                Layout.containersNamedAsHost(HOST_BITS),
                processes -> new int[processes]);
    }

    @Test
    void fullWidthsKeepTheirPrecision() {
        Odds pair = Odds.of(new Fleet(2, 1, 1, 1, 1, 0), Layout.random(40), 24);
        assertThat(pair.sharedGenerator()).isCloseTo(Math.pow(2, -40), withinPercentage(0.001));
        assertThat(pair.duplicate()).isCloseTo(Math.pow(2, -64), withinPercentage(0.001));
        // The birthday bound: even odds at 1.1774 times the square root.
        assertThat(Odds.ofHostHashes(4823, 24)).isCloseTo(0.5, within(0.001));
    }

    @Test
    void oneProcessRepeatsItselfOnlyPastALapASecond() {
        assertThat(Odds.of(new Fleet(1, 1, Oid.LAP, 9, 9, 0), Layout.random(40), 24))
                .isEqualTo(new Odds(0, 0));
        assertThat(Odds.of(new Fleet(1, 1, Oid.LAP + 1, 9, 9, 0), Layout.random(40), 24)
                        .duplicate())
                .isOne();
    }

    private void check(Fleet fleet, Layout layout, Host host) {
        int shared = 0;
        int duplicated = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            boolean anyShared = false;
            boolean anyDuplicate = false;
            for (long start = 0; start < fleet.seconds(); start += fleet.lifetime()) {
                int[] generators = LongStream.range(0, fleet.hosts())
                        .boxed()
                        .flatMapToInt(each -> Arrays.stream(host.generators((int) fleet.processes())))
                        .toArray();
                if (Arrays.stream(generators).distinct().count() < generators.length) {
                    anyShared = true;
                    anyDuplicate |=
                            makesADuplicate(fleet, generators, Math.min(fleet.lifetime(), fleet.seconds() - start));
                }
            }
            shared += anyShared ? 1 : 0;
            duplicated += anyDuplicate ? 1 : 0;
        }
        Odds odds = Odds.of(fleet, layout, COUNTER_BITS);
        assertAgrees(shared, odds.sharedGenerator());
        assertAgrees(duplicated, odds.duplicate());
    }

    /** Every second process is the faster by the drift. */
    private boolean makesADuplicate(Fleet fleet, int[] generators, long seconds) {
        int[] counters = random.ints(generators.length, 0, 1 << COUNTER_BITS).toArray();
        for (long second = 0; second < seconds; second++) {
            Set<Integer> ids = new HashSet<>();
            for (int process = 0; process < generators.length; process++) {
                long rate = Math.round(fleet.rate() * (1 + fleet.drift() * (process % 2)));
                for (int i = 0; i < rate; i++) {
                    if (!ids.add(generators[process] << COUNTER_BITS | counters[process]++ % (1 << COUNTER_BITS))) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** Within four standard deviations, and 3% for treating pairs as independent. */
    private static void assertAgrees(int hits, double chance) {
        double expected = TRIALS * chance;
        assertThat(expected).isGreaterThan(50);
        assertThat((double) hits).isCloseTo(expected, within(4 * Math.sqrt(expected * (1 - chance)) + 0.03 * expected));
    }
}
