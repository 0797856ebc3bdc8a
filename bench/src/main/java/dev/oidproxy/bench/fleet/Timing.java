package dev.oidproxy.bench.fleet;

import java.time.Duration;
import java.util.List;

/** The settings of proxies and servers, shortened so that a fault can outlast them in seconds. */
final class Timing {
    static final Duration LEASE = Duration.ofSeconds(3);
    static final Duration TRANSACTION_LIFETIME = Duration.ofSeconds(5);

    /** How long a silent member holds the others back: its lease, and then its longest possible transaction. */
    static final Duration SILENT_HOLD =
            LEASE.plus(TRANSACTION_LIFETIME.multipliedBy(3).dividedBy(2)).plusSeconds(1);

    /**
     * A lag that the fence has learned lasts for {@code fence-max-hold}, and would hide the effects of the next faults,
     * so that is little more than {@link #SILENT_HOLD}. No read needs to be given up, since it may wait for longer.
     */
    static final List<String> FENCE_FLAGS =
            List.of("--fence-grace", "4s", "--fence-max-hold", "15s", "--fence-max-wait", "30s");

    private Timing() {}
}
