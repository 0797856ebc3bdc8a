package dev.oidproxy.proxy.internal.fence;

import java.util.List;

/** What a fence knows of its fleet, and how soon it needs to know more. {@link Fence} guards it. */
final class FleetSide {
    /** A poller that rests for longer waits a little more for its next read. */
    private static final long READERS_RETURN_WITHIN = 30_000;

    final LateWrites late = new LateWrites();

    private FleetBound view = new FleetBound(List.of(), 0);
    private long lastRead;
    private long lastRenewal;

    FleetBound view() {
        return view;
    }

    void follow(FleetBound next) {
        view = next;
    }

    void renewed(long now) {
        lastRenewal = now;
    }

    long boundForRead(String gate, long now) {
        lastRead = now;
        return view.bound(gate);
    }

    boolean needsNews(long now) {
        return now - lastRead < READERS_RETURN_WITHIN || !late.isEmpty();
    }

    /** A member without readers reads the store rarely, which delays nobody. Being cut off from it would. */
    long delayMillis(long now) {
        return view.time() - view.lowest() * 1000 + Math.max(0, now - Math.max(lastRenewal, view.time()));
    }
}
