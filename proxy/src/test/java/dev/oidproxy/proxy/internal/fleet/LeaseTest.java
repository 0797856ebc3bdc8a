package dev.oidproxy.proxy.internal.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Micros;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A lease of 10 s, by a clock that the store set to the second 1000. */
class LeaseTest {
    private long elapsed;
    private final StoreClock clock = new StoreClock(5, () -> elapsed * 1_000_000);
    private final List<String> logged = new ArrayList<>();
    private final Lease lease = new Lease(
            Duration.ofSeconds(10),
            clock,
            period -> logged.add(period.from() / Micros.SECOND + "-" + period.time() / Micros.SECOND));

    LeaseTest() {
        clock.read(1_000_000, clock.elapsed());
        lease.renew(1_000_000);
        lease.begin();
    }

    @Test
    void aPeriodIsLoggedWhileItLastsAndAtItsEnd() {
        for (elapsed = 0; elapsed <= 14_000; elapsed += 1000) {
            lease.check();
        }
        assertThat(lease.holds()).isFalse();
        lease.renew(clock.millis());

        assertThat(logged).containsExactly("1010-1011", "1010-1013", "1010-1015");
        assertThat(lease.holds()).isTrue();
        assertThat(lease.lapses()).isOne();
    }

    @Test
    void aPauseIsLoggedEvenIfTheRenewalComesFirst() {
        elapsed = 30_000;
        lease.renew(clock.millis());

        assertThat(logged).containsExactly("1010-1030");
    }

    @Test
    void aReplyThatWaitedThroughAPauseNeitherRenewsNorSetsTheClockBack() {
        long mark = clock.elapsed();
        elapsed = 30_000;
        clock.read(1_000_005, mark);
        lease.renew(1_000_005);

        assertThat(clock.millis()).isEqualTo(1_030_000);
        assertThat(lease.holds()).isFalse();
        lease.end();
        assertThat(logged).containsExactly("1010-1030");
    }

    @Test
    void theClockFollowsAStoreThatIsProvedToBeBehind() {
        clock.read(900_000, clock.elapsed());

        assertThat(clock.millis()).isBetween(900_000L, 900_020L);
    }
}
