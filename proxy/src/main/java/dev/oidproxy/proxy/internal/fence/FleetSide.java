package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.config.internal.Wildcards;
import java.util.List;
import java.util.function.Predicate;

/** What a fence knows of its fleet, and how soon it needs to know more. {@link Fence} guards it. */
final class FleetSide {
    /** A poller that rests for longer waits a little more for its next read. */
    private static final long READERS_RETURN_WITHIN = 30_000;

    /** With readers on as many gates, any news is taken to be of use. */
    private static final int MOST_GATES_READ = 100;

    private record Read(String gate, long time) {}

    final LateWrites late = new LateWrites();

    private final RecentMap<String, Read> reads = new RecentMap<>(MOST_GATES_READ);
    private FleetBound view = new FleetBound(List.of(), 0);
    private List<Predicate<String>> coverages = List.of();
    private long lastRenewal;

    FleetBound view() {
        return view;
    }

    void follow(FleetBound next) {
        if (!next.patterns().equals(view.patterns())) {
            coverages = next.patterns().stream().map(Wildcards::anyOf).toList();
        }
        view = next;
    }

    boolean isFencedEverywhere(String namespace) {
        return coverages.stream().allMatch(fences -> fences.test(namespace));
    }

    void renewed(long now) {
        lastRenewal = now;
    }

    long boundForRead(String gate, long now) {
        reads.put(gate, new Read(gate, now));
        return view.bound(gate);
    }

    /**
     * Bounds are whole seconds, so as a rule only one reading in a second can move them. But others tell only of their
     * latest transactions, so the end of one of ours must not be waited for long.
     */
    boolean needsNews(Standing own) {
        reads.values().removeIf(read -> own.time() - read.time() >= READERS_RETURN_WITHIN);
        return !late.isEmpty()
                || (!reads.values().isEmpty() && own.holds().stream().anyMatch(hold -> hold.session() != null))
                || reads.values().size() == MOST_GATES_READ
                || reads.values().stream().anyMatch(read -> view.mayRise(read.gate(), own));
    }

    /** A member without readers reads the store rarely, which delays nobody. Being cut off from it would. */
    long delayMillis(long now) {
        return view.time() - view.lowest() * 1000 + Math.max(0, now - Math.max(lastRenewal, view.time()));
    }
}
