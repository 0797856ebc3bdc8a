package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Run;
import dev.oidproxy.objectid.Oid;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A statement that an overloaded server turns away leaves its transaction open, and drivers send it again. Only the last
 * try keeps its documents. Nothing on the wire marks a repeat, so it is known by coming next and being alike.
 */
final class OverloadRetries {
    /** AdmissionQueueOverflow, RateLimitExceeded, PooledConnectionAcquisitionRejected, IngressRequestRateLimitExceeded. */
    private static final Set<Integer> TURNED_AWAY = Set.of(433, 449, 450, 462);

    /** The parts of the latest statement, by number, if it was turned away. */
    private final Map<Integer, QueuedEntry> turnedAway = new HashMap<>();

    /** Takes the parts of one transaction's statements, in order. */
    void add(QueuedEntry part) {
        Event.Write write = part.write();
        QueuedEntry earlier = turnedAway.remove(write.part());
        if (earlier != null && repeats(earlier.write(), write)) {
            earlier.runs = List.of();
        }
        if (TURNED_AWAY.contains(write.code())) {
            turnedAway.put(write.part(), part);
        } else if (write.part() == write.parts()) {
            turnedAway.clear();
        }
    }

    /** The proxy makes new ids for each try, and only an answered try shows how many of its upserts insert. */
    private static boolean repeats(Event.Write earlier, Event.Write later) {
        return earlier.command().equals(later.command())
                && earlier.ns().equals(later.ns())
                && (!later.command().equals("insert") || documents(earlier) == documents(later))
                && clientIds(later).containsAll(clientIds(earlier));
    }

    private static long documents(Event.Write write) {
        return write.runs().stream().mapToLong(Run::count).sum();
    }

    /** The first of each run. */
    private static Set<Oid> clientIds(Event.Write write) {
        return write.runs().stream()
                .filter(run -> run.origin() == Origin.CLIENT)
                .map(Run::first)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
    }
}
