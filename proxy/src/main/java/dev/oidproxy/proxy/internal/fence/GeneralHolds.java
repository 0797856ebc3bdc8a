package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.proxy.internal.fence.Standing.Held;
import dev.oidproxy.proxy.internal.fence.Standing.Why;
import java.util.ArrayList;
import java.util.List;

/** Holds on every gate, for writes that are expected but have not been seen. {@link Fence} guards it. */
final class GeneralHolds {
    /** Those that have run out stay too, since a fleet counts them until every member has spoken after their end. */
    private final List<Held> holds = new ArrayList<>();

    void add(Why why, long second, long until) {
        if (holds.stream().noneMatch(old -> old.why() == why && old.second() <= second && old.until() >= until)) {
            holds.removeIf(old -> old.why() == why && old.second() >= second && old.until() <= until);
            holds.add(new Held(Standing.EVERY_GATE, why, second, until, null, null));
        }
    }

    /** Makes those of one kind end so much later. */
    void prolong(Why why, long millis) {
        holds.replaceAll(old ->
                old.why() == why ? new Held(old.gate(), why, old.second(), old.until() + millis, null, null) : old);
    }

    boolean has(Why why, long now) {
        return holds.stream().anyMatch(hold -> hold.why() == why && now < hold.until());
    }

    /** @param oldest the second below which nothing holds any more */
    long bound(long now, long oldest) {
        long bound = Long.MAX_VALUE;
        for (Held hold : holds) {
            if (now < hold.until()) {
                bound = Math.min(bound, Math.max(hold.second(), oldest));
            }
        }
        return bound;
    }

    List<Held> all(long now, long maxHold) {
        holds.removeIf(hold -> hold.until() < now - maxHold);
        return holds;
    }
}
