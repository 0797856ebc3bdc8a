package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Traffic.id;
import static dev.oidproxy.audit.analysis.Traffic.stored;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.objectid.Oid;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;

/** Processes and their clones behind three members, at any pace and pause between comparisons. The repetition is the seed. */
class FleetMadeUpStreamsTest {
    private static final int SEEDS = 12;

    private Random random;
    private Members members;
    private long generator;
    private int counter;

    /** Counter values a second, of which at most 20 reach a proxy. */
    private double pace;

    @BeforeEach
    void draw(RepetitionInfo repetition) {
        random = new Random(new SplittableRandom(repetition.getCurrentRepetition()).nextLong());
        members = new Members(3, oneOf(0.2, 1, 7, 60));
        generator = random.nextLong() & Oid.MAX_GENERATOR;
        counter = random.nextBoolean() ? random.nextInt(Oid.LAP) : Oid.LAP - 1 - random.nextInt(2000);
        pace = Math.pow(10, 3.5 * random.nextDouble());
    }

    private double oneOf(double... values) {
        return values[random.nextInt(values.length)];
    }

    /** Which member a connection has at a time: any, or the same for a short or a long while. */
    private DoubleToIntFunction balancer() {
        double stay = oneOf(0.001, 1, 5, 20);
        long seed = random.nextLong();
        return time -> new SplittableRandom(seed + (long) (time / stay)).nextInt(3);
    }

    /** Sends all that it makes, in batches. */
    private void process(int member, int first, double perSecond, double from, double seconds) {
        int made = 0;
        for (double time = 0; time < seconds; time += 0.05) {
            int due = (int) (time * perSecond) + 1;
            while (made < due) {
                Oid id = id(from + time, generator, first + made);
                int count = Math.min(due - made, Oid.LAP - id.counter());
                members.send(from + time, member, stored(id, count), null);
                made += count;
            }
        }
    }

    @RepeatedTest(5 * SEEDS)
    void oneProcessWithEveryOddHabitIsNoClone() {
        DoubleToIntFunction direct = balancer();
        DoubleToIntFunction queued = balancer();
        double delay = oneOf(0, 3, 8, 30, 100);
        double stepAt = 30 + 20 * random.nextDouble();
        double step = oneOf(0, -1, -3, -8, -15, -30, -3600, 8, 3600);
        double wrongBefore = random.nextBoolean() ? -step : 0;
        DoubleUnaryOperator error = time -> wrongBefore + (time > stepAt ? step : 0);
        if (random.nextInt(3) == 0) {
            members.clockError = error;
        }
        double backfill = oneOf(0, 0, 5, 3000, 1e8);
        pace *= oneOf(1, 1, 30, 1000);
        for (double time = 0; time < 90; time += Math.max(0.05, 1 / pace)) {
            double dated = time + error.applyAsDouble(time);
            if (random.nextInt(3) == 0) {
                dated -= backfill * random.nextDouble();
            } else if (random.nextInt(50) == 0) {
                // A thread slept between taking the time and the counter, in either order.
                dated += random.nextGaussian();
            }
            Oid id = id(dated, generator, (int) (counter + Math.round(time * pace)));
            boolean viaQueue = random.nextInt(3) == 0;
            double sent = time + (viaQueue ? delay : 0) + 0.3 * random.nextDouble();
            Session session = random.nextInt(20) == 0 ? new Session(random.nextLong(), 1, random.nextBoolean()) : null;
            members.send(sent, (viaQueue ? queued : direct).applyAsInt(sent), stored(id, 1), session);
            if (session != null) {
                // A retry, or the transaction run again.
                Session again = new Session(session.hash(), session.transaction() ? 2 : 1, session.transaction());
                members.send(sent + 10 * random.nextDouble(), random.nextInt(3), stored(id, 1), again);
            }
        }

        assertThat(members.play().alarmed()).isEmpty();
    }

    @RepeatedTest(SEEDS)
    void aClockThatStepsBackAsTheProcessChangesMemberIsNoClone() {
        double step = oneOf(3, 5, 9, 30);
        members.clockError = random.nextBoolean() ? time -> 0 : time -> time < 40 ? 0 : -step;
        int unseen = (int) (pace * random.nextInt(5));
        for (double time = 0; time < 60; time += Math.max(0.05, 1 / pace)) {
            int value = counter + (int) Math.round(time * pace);
            members.send(
                    time,
                    time < 40 ? 0 : 1,
                    time < 40 ? id(time, generator, value) : id(time - step, generator, value + unseen));
        }

        assertThat(members.play().alarmed()).isEmpty();
    }

    /** The worst case: it comes back to the very values with which it began. */
    @RepeatedTest(SEEDS)
    void aLapBehindAnotherMemberIsNoClone() {
        double lap = oneOf(4, 30, 200, 1000);
        process(0, counter, 100, 0, 5);
        for (int i = 1; i < 64; i++) {
            double time = 5 + lap * i / 64;
            members.send(time, 2, id(time, generator, counter + i * (Oid.LAP / 64)));
        }
        // A member that takes it back before the next comparison cannot know where it has been.
        process(lap > 60 ? random.nextInt(2) : 1, counter, 100, 5 + lap, 5);

        assertThat(members.play().alarmed()).isEmpty();
    }

    /** Its bursts fall on the same values in every lap, which misleads even a proxy that sees them all. */
    @RepeatedTest(SEEDS)
    void summariesOfACounterThatLapsMostlyUnseenShowNoClone() {
        int stride = random.nextBoolean() ? 1 << 19 : 1 << 22;
        double backdated = oneOf(0, 1e8);
        for (int burst = 0; burst < 70; burst++) {
            double time = 20.0 * burst;
            Oid first = id(time - backdated, generator, (counter & ~0xff) + burst * stride);
            members.send(time, random.nextInt(3), stored(first, 200), null);
        }

        assertThat(members.play().alarmedByOthers()).isEmpty();
    }

    @RepeatedTest(SEEDS)
    void aRestoreOfIdsFromAnEarlierLapIsNoClone() {
        process(0, counter, pace, 0, 20);
        for (int i = 0; i < 200; i++) {
            members.send(i * 0.1, 1, id(i / pace - 86_400, generator, counter + i));
        }

        assertThat(members.play().alarmed()).isEmpty();
    }

    @RepeatedTest(SEEDS)
    void aRestartWithTheSameBytesIsNoClone() {
        process(0, counter, pace, 0, 20);
        process(1, counter + 100_000 + random.nextInt(Oid.LAP - 200_000), pace, 20 + oneOf(0, 1, 30), 20);

        assertThat(members.play().alarmed()).isEmpty();
    }

    @RepeatedTest(SEEDS)
    void idsOfAServerOrProxyAndCopiesOfThemAreNoClone() {
        for (double time = 0; time < 20; time += 0.1) {
            int value = counter + (int) Math.round(time * 10);
            Oid servers = id(time, generator, value);
            Oid proxys = id(time, Members.ownGenerator(0), value);
            members.send(time, random.nextInt(3), Run.of(servers, 1, Origin.SERVER, Outcome.STORED), null);
            members.send(time, 0, Run.of(proxys, 1, Origin.PROXY, Outcome.STORED), null);
            members.send(time + 4, random.nextInt(3), servers);
            members.send(time + 4, random.nextInt(3), proxys);
        }

        assertThat(members.play().alarmed()).isEmpty();
    }

    @RepeatedTest(2 * SEEDS)
    void clonesRestoredTogetherAreFoundAtLikeAndUnlikeRates() {
        double start = random.nextDouble();
        process(0, counter, pace, start, 20);
        process(1, counter, pace * oneOf(1, 1, 1.1, 0.3, 10), start + 0.1 + 0.5 * random.nextDouble() + 1 / pace, 20);

        assertThat(members.play().alarmedByOthers()).containsExactly(0, 1);
    }

    @RepeatedTest(2 * SEEDS)
    void aSnapshotRestoredLaterIsFoundWhetherOrNotTheFirstCloneStillRuns() {
        double later = oneOf(10, 100, 600);
        if (random.nextBoolean()) {
            process(0, counter, pace * oneOf(1, 100), 0, 8);
        } else {
            process(0, counter, oneOf(pace, 10_000), 0, later + 8);
        }
        process(1, counter, pace * oneOf(1, 0.3, 10), later, 8);

        assertThat(members.play().alarmedByOthers()).containsExactly(0, 1);
    }

    @RepeatedTest(SEEDS)
    void aCloneOfARunningProcessIsFound() {
        process(0, counter, pace, 0, 200);
        process(1, counter + (int) (50 * pace), pace, oneOf(55, 100, 180), 20);

        assertThat(members.play().alarmedByOthers()).containsExactly(0, 1);
    }

    @RepeatedTest(SEEDS)
    void clonesThatMakeOneIdEachAreFoundOnEveryMember() {
        for (int member = 0; member < 3; member++) {
            members.send(100.0 * member, member, id(100.0 * member, generator, counter));
        }

        assertThat(members.play().alarmedByOthers()).containsExactly(0, 1, 2);
    }

    @RepeatedTest(2 * SEEDS)
    void twinsWithCountersOfTheirOwnAreFound() {
        process(0, counter, pace, 0, 40);
        process(
                1,
                counter + 400_000 + random.nextInt(Oid.LAP - 800_000),
                oneOf(pace, 0.2, 500),
                10 * random.nextDouble(),
                30);

        assertThat(members.play().alarmedByOthers()).containsExactly(0, 1);
    }

    @RepeatedTest(2 * SEEDS)
    void clonesThatAreEachSpreadOverAllMembersAreFound() {
        int apart = random.nextBoolean() ? 0 : 500_000 + random.nextInt(Oid.LAP - 1_000_000);
        for (int i = 0; i < 600; i++) {
            double time = i / 20.0;
            int made = (int) (i * Math.ceil(pace / 20));
            members.send(time, random.nextInt(3), id(time, generator, counter + made));
            members.send(time + 2, random.nextInt(3), id(time + 2, generator, counter + apart + made));
        }

        assertThat(members.play().alarmed()).containsExactly(0, 1, 2);
    }
}
