package dev.oidproxy.proxy.internal.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.proxy.internal.net.Budget.Lease;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BudgetTest {
    private final Budget budget = new Budget(100);
    private final List<String> granted = new ArrayList<>();

    private Lease request(long bytes, String name) {
        return budget.request(bytes, () -> granted.add(name));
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
}
