package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Real fences behind a balancer, and the store between them. Its updates come late, out of order or never, and its
 * answers are stale and no snapshot. Members are cut off from it, crash and stop, and new ones take their place.
 */
final class SimulatedProxies {
    private static final long LEASE = 8000;
    private static final long TIMEOUT = 2000;
    private static final long DRAIN = 3100;

    private record Stored(long beat, FleetMember member) {}

    private final List<Proxy> serving = new ArrayList<>();
    private final Map<String, Stored> store = new TreeMap<>();
    private final Timeline time;
    private final Random random;
    private final Settings.Fence settings;
    private final long serverOffset;
    private final UnaryOperator<FleetMember> reading;
    private boolean troubled;
    private int started;

    /** @param reading what a member makes of another's document; null if they form no fleet */
    SimulatedProxies(
            int count,
            UnaryOperator<FleetMember> reading,
            Settings.Fence settings,
            long serverOffset,
            Timeline time,
            Random random) {
        this.time = time;
        this.random = random;
        this.settings = settings;
        this.serverOffset = serverOffset;
        this.reading = reading;
        for (int i = 0; i < count; i++) {
            new Proxy().join();
        }
    }

    Proxy any() {
        return serving.get(random.nextInt(serving.size()));
    }

    void troubleBetween(long from, long to) {
        time.after(from, () -> troubled = true);
        time.after(to, () -> troubled = false);
        for (long at = from; reading != null && at < to; at += random.nextInt(6000)) {
            time.after(at, this::fault);
        }
    }

    private void fault() {
        Proxy victim = any();
        int kind = random.nextInt(4);
        if (kind < 2) {
            victim.cutOffUntil = time.millis() + random.nextInt(15_000);
            return;
        }
        serving.remove(victim);
        new Proxy().join();
        if (kind == 2) {
            victim.dead = true;
        } else {
            time.after(DRAIN, victim::leave);
        }
    }

    final class Proxy {
        final Fence fence = new Fence(settings, time, () -> serverOffset, reading != null);
        final FencedReaders reads = new FencedReaders(fence, time);
        boolean dead;

        private final String name = "p" + started++;
        private long beats;
        private long cutOffUntil;

        private void join() {
            fence.transactionLimitIs(4);
            serving.add(this);
            if (reading != null) {
                write(false).run();
                beat();
            }
        }

        private void leave() {
            dead = true;
            fence.clientsWaited();
            if (time.millis() >= cutOffUntil) {
                write(true).run();
            }
        }

        /** Takes the standing now, and returns its arrival at the store. */
        private Runnable write(boolean stopped) {
            long beat = ++beats;
            Standing standing = fence.standing(true);
            Standing sent = random.nextInt(10) == 0 ? Standing.parse(standing.toJson()) : standing;
            return () -> store.merge(
                    name,
                    new Stored(beat, new FleetMember(name, time.millis(), LEASE, stopped, sent)),
                    (old, next) -> old.beat() < next.beat() ? next : old);
        }

        private void beat() {
            if (dead) {
                return;
            }
            Runnable arrival = write(false);
            int luck = troubled ? random.nextInt(100) : 99;
            if (luck < 3 || time.millis() < cutOffUntil) {
                time.after(TIMEOUT, this::beat);
            } else if (luck < 6) {
                time.after(TIMEOUT + random.nextInt(5000), arrival);
                time.after(TIMEOUT, this::beat);
            } else {
                time.after(random.nextInt(luck < 12 ? 1500 : 20), () -> {
                    arrival.run();
                    read(List.copyOf(store.keySet()), time.millis(), new ArrayList<>());
                });
            }
        }

        private void read(List<String> names, long began, List<FleetMember> members) {
            if (members.size() < names.size()) {
                members.add(reading.apply(store.get(names.get(members.size())).member()));
                time.after(
                        troubled && random.nextInt(30) == 0 ? random.nextInt(1500) : 0,
                        () -> read(names, began, members));
            } else {
                fence.follow(new FleetBound(members, began));
                time.after(200, this::beat);
            }
        }
    }
}
