package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Timing;

/**
 * Keeps the order of reads and writes when a proxy's clock is set back. A request's time plus its shift is its steady
 * time, which does not go backward.
 */
final class SteadyClock {
    private static final int PROXIES = 1024;

    private static final class Proxy {
        private long seq = Long.MIN_VALUE;
        private long time = Long.MIN_VALUE;
        private long shift;
        private long stepSeq = Long.MIN_VALUE;
        private long shiftBeforeStep;
    }

    private final RecentMap<String, Proxy> proxies = new RecentMap<>(PROXIES);
    private long shift;

    /** Takes requests about in arrival order, and gives the sum of the steps back that came before each. */
    long shift(String name, Timing request) {
        Proxy proxy = proxies.get(name);
        if (proxy == null) {
            proxy = new Proxy();
            proxy.shift = shift;
            proxies.put(name, proxy);
        }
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
        shift = proxy.shift;
        return shift;
    }

    /** That of the latest request. */
    long shift() {
        return shift;
    }
}
