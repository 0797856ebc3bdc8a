package dev.oidproxy.proxy.internal.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.proxy.internal.net.Budget.Lease;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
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
