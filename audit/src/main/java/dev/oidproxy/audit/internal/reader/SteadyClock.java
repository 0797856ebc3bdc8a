package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Timing;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the order of reads and writes when a proxy's clock is set back. A request's time plus its shift is its steady
 * time, which does not go backward.
 */
final class SteadyClock {
    private static final int PROXIES = 1024;

    private final class Proxy {
        private long seq = Long.MIN_VALUE;
        private long time = Long.MIN_VALUE;
        private long shift = latestShift;
        private long stepSeq = Long.MIN_VALUE;
        private long shiftBeforeStep;
    }

    private final RecentMap<String, Proxy> proxies = new RecentMap<>(PROXIES);
    private long latestShift;
    private String latestName = "";
    private @Nullable Proxy latest;

    /** Takes requests about in arrival order, and gives the sum of the steps back that came before each. */
    long shift(String name, Timing request) {
        if (latest == null || !name.equals(latestName)) {
            latest = proxies.getOrAdd(name, Proxy::new, forgotten -> {});
            latestName = name;
        }
        Proxy proxy = latest;
        if (request.seq() <= proxy.seq) {
            return request.seq() < proxy.stepSeq ? proxy.shiftBeforeStep : proxy.shift;
        }
        if (request.arrived() < proxy.time) {
            proxy.stepSeq = request.seq();
            proxy.shiftBeforeStep = proxy.shift;
            proxy.shift += proxy.time - request.arrived() + 1;
        }
        proxy.seq = request.seq();
        proxy.time = request.arrived();
        latestShift = proxy.shift;
        return latestShift;
    }

    /** Whether one proxy's clock was set back so far that its times no longer fit those of another. */
    boolean proxiesDisagree() {
        LongSummaryStatistics shifts =
                proxies.values().stream().mapToLong(proxy -> proxy.shift).summaryStatistics();
        return shifts.getCount() > 1 && shifts.getMax() - shifts.getMin() > Micros.SECOND;
    }

    /** That of the latest request. */
    long shift() {
        return latestShift;
    }
}
