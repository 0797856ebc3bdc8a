package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Event;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Finds the documents that came behind a reader of another member. No member gives out more than this one has told the
 * fleet, so only ids below that are suspects. {@link Fence} guards it.
 */
final class LateWrites {
    /** Further suspects are not looked into. The log has them all. */
    private static final int MOST = 10_000;

    /** By then a member has told the store what it gave out. */
    private static final long TOLD_AFTER = 800;

    /** @param time of its reply */
    private record Suspect(Event.Write write, Oid first, int count, long time) {}

    private final Queue<Suspect> suspects = new ArrayDeque<>();

    void suspect(Event.Write write, Oid first, int count, long now) {
        if (suspects.size() < MOST) {
            suspects.add(new Suspect(write, first, count, now));
        }
    }

    boolean isEmpty() {
        return suspects.isEmpty();
    }

    List<Event.Late> judge(FleetBound fleet) {
        List<Event.Late> late = new ArrayList<>();
        while (!suspects.isEmpty() && Math.abs(fleet.time() - suspects.element().time()) >= TOLD_AFTER) {
            Suspect suspect = suspects.remove();
            Event.Write write = suspect.write();
            fleet.givenPast(write.ns(), suspect.first().seconds(), suspect.time())
                    .ifPresent(given -> late.add(new Event.Late(
                            write.timing().replied(),
                            write.ns(),
                            suspect.first(),
                            suspect.count(),
                            Oid.firstOf(Math.min(given.bound().second(), Oid.MAX_SECONDS)),
                            given.member(),
                            write.client().app())));
        }
        return late;
    }
}
