package dev.oidproxy.proxy.internal.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.proxy.internal.net.Budget.Lease;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BudgetTest {
    private final Budget budget = new Budget(100);
    private final List<String> granted = new ArrayList<>();

    private Lease request(long bytes, String name) {
        return begin(bytes, bytes, name);
    }

    private Lease begin(long claim, long first, String name) {
        Lease lease = budget.claim(claim);
        lease.take(first, () -> granted.add(name));
        return lease;
    }

    @Test
    void aSmallerLatecomerDoesNotOvertake() {
        Lease first = request(60, "first");
        Lease oversized = request(500, "oversized");
        request(10, "late");
        assertThat(granted).isEmpty();

        first.release();
        assertThat(granted).containsExactly("oversized");
        oversized.release();
        assertThat(granted).containsExactly("oversized", "late");
    }

    @Test
    void nobodyWaitsBehindOneThatWaitsForASlowSender() {
        Lease slow = begin(80, 30, "slow");
        request(90, "large");
        request(70, "passing").release();
        assertThat(budget.waiting()).isOne();

        slow.release();
        assertThat(granted).containsExactly("large");
    }

    @Test
    void leavingTheQueueLetsTheNextIn() {
        request(60, "first");
        Lease leaver = request(60, "leaver");
        request(40, "next");
        leaver.release();
        leaver.release();
        assertThat(granted).containsExactly("next");
        assertThat(budget.used()).isEqualTo(100);
    }

    @Test
    void aSplitPartOutlivesItsLease() {
        Lease whole = request(80, "whole");
        Lease part = whole.split(30);
        whole.release();
        assertThat(budget.used()).isEqualTo(30);
        part.release();
        assertThat(budget.used()).isZero();
    }

    @Test
    void holdersThatGrowInAnyOrderAllFinishWithinTheLimit() {
        Random random = new Random(16);
        for (int round = 0; round < 500; round++) {
            List<Runnable> ready = new ArrayList<>();
            Set<Integer> finished = new HashSet<>();
            for (int holder = 0; holder < 8; holder++) {
                int number = holder;
                int claim = 1 + random.nextInt(120);
                ready.add(step(budget.claim(claim), claim, random, ready, () -> finished.add(number)));
            }
            while (!ready.isEmpty()) {
                ready.remove(random.nextInt(ready.size())).run();
                assertThat(budget.used()).isBetween(0L, 100L);
            }
            assertThat(finished).hasSize(8);
            assertThat(budget.used()).isZero();
        }
    }

    @Test
    void aCrowdOfFastSendersNeverComesToWaitForASlowOne() {
        for (int seed = 0; seed < 200; seed++) {
            Uploads uploads = new Uploads(seed);
            uploads.send(0, 2_000, false);
            uploads.send(0, 2_500, false);
            for (int i = 0; i < 50; i++) {
                uploads.send(5_000, 20, false);
            }

            assertThat(uploads.runUntil(25_000)).as("seed %d", seed).hasSize(50).containsOnly(20);
        }
    }

    @Test
    void aSlowSenderFinishesThoughFastOnesNeverStopComing() {
        for (int seed = 0; seed < 3; seed++) {
            Uploads uploads = new Uploads(seed);
            uploads.send(0, 500, false);
            for (int i = 0; i < 200; i++) {
                uploads.send(0, 20, true);
            }

            // Each of its pieces may wait for one turn of the whole queue.
            assertThat(Set.copyOf(uploads.runUntil(2_000_000)))
                    .as("seed %d", seed)
                    .contains(500);
        }
    }

    @Test
    void oneThatGivesWayGoesOnWhenTheLeaderStops() {
        Crowded crowded = new Crowded();
        crowded.lookAfter(1);
        assertThat(granted).isEmpty();

        crowded.lookAfter(60);
        assertThat(granted).containsExactly("slower");
    }

    @Test
    void aShortMessageDoesNotWaitForALeaderThatHasFarToGo() {
        Lease small = new Crowded().pool.claim(6);
        assertThat(small.take(1, () -> {})).isTrue();
        assertThat(small.take(2, () -> {})).isTrue();
        assertThat(small.take(3, () -> {})).isTrue();
    }

    /** A leader with 86 seconds to go, and a slower sender that gives way to it. */
    private final class Crowded {
        private final Queue<Runnable> looks = new ArrayDeque<>();
        private long seconds;
        final Budget pool = new Budget(144, () -> seconds * 1_000_000_000, looks::add);

        Crowded() {
            Lease slower = pool.claim(94);
            slower.take(47, () -> {});
            seconds = 500;
            Lease leader = pool.claim(96);
            leader.take(8, () -> {});
            seconds += 8;
            assertThat(leader.take(2, () -> {})).isTrue();
            assertThat(slower.take(2, () -> granted.add("slower"))).isFalse();
        }

        void lookAfter(int pause) {
            seconds += pause;
            looks.remove().run();
        }
    }

    /** Messages that fill a third of the budget and claim two thirds, as the largest do, in simulated milliseconds. */
    private static final class Uploads {
        private static final int PIECE = 2_000;
        private static final int PIECES = 24;

        private record Due(long time, Runnable action) {}

        private final PriorityQueue<Due> agenda = new PriorityQueue<>(Comparator.comparingLong(Due::time));
        private final List<Integer> finished = new ArrayList<>();
        private final Random random;
        private long now;
        private final Budget shared = new Budget(3L * PIECE * PIECES, () -> now * 1_000_000, look -> later(100, look));

        Uploads(int seed) {
            random = new Random(seed);
        }

        void send(int after, int timeForAPiece, boolean again) {
            later(after, () -> fill(shared.claim(2L * PIECE * PIECES), PIECES, timeForAPiece, again));
        }

        private void fill(Lease lease, int left, int timeForAPiece, boolean again) {
            int piece = left == PIECES ? PIECE / 8 : PIECE;
            Runnable next = left > 0
                    ? () -> later(timeForAPiece * piece / PIECE, () -> fill(lease, left - 1, timeForAPiece, again))
                    : () -> later(10, () -> finish(lease, timeForAPiece, again));
            if (lease.take(left > 0 ? piece : Long.MAX_VALUE, next)) {
                next.run();
            }
        }

        private void finish(Lease lease, int timeForAPiece, boolean again) {
            lease.release();
            finished.add(timeForAPiece);
            if (again) {
                send(0, timeForAPiece, true);
            }
        }

        private void later(int time, Runnable action) {
            agenda.add(new Due(now + time / 2 + random.nextInt(time / 2 + 1), action));
        }

        /** Returns the time for a piece of each sender that has finished. */
        List<Integer> runUntil(long end) {
            while (!agenda.isEmpty() && agenda.peek().time() <= end) {
                Due due = agenda.remove();
                now = due.time();
                due.action().run();
            }
            return finished;
        }
    }

    private static Runnable step(Lease lease, int left, Random random, List<Runnable> ready, Runnable onFinish) {
        return () -> {
            if (left == 0) {
                lease.release();
                onFinish.run();
                return;
            }
            int bytes = 1 + random.nextInt(left);
            Runnable next = step(lease, left - bytes, random, ready, onFinish);
            if (lease.take(bytes, () -> ready.add(next))) {
                ready.add(next);
            }
        };
    }
}
