package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Holds each write until the moment it became visible, to see whether a higher id got ahead of it. Only then can a
 * reader that pages by {@code _id} pass it unseen.
 */
final class Landings {
    /** Nothing tells when a write without an answer took effect. It is given this long. */
    private static final long UNCONFIRMED_GRACE = Micros.SECOND;

    /** Nor how long a write took during which the clock was set back. */
    private static final long ACROSS_STEP = 10 * Micros.SECOND;

    /** The namespace's state when the whole write had arrived, and whether the run was behind already. */
    private record Flight(
            Landing landing, boolean late, @Nullable Oid highest, long unknownWrites) {}

    private final Queue<Flight> flights = new PriorityQueue<>(
            Comparator.comparingLong(flight -> flight.landing().visible()));
    private final int capacity;
    private final Servers servers;
    private final Readers readers;

    Landings(int capacity, Servers servers, Readers readers) {
        this.capacity = capacity;
        this.servers = servers;
        this.readers = readers;
    }

    /** Takes the runs of a write after all of them have been put in the namespace's order. */
    void add(Namespace ns, Settled settled, boolean[] late, long shift) {
        List<Run> runs = settled.write().runs();
        boolean counted = false;
        boolean overlaps = false;
        for (int i = 0; i < runs.size(); i++) {
            Run run = runs.get(i);
            if (!run.outcome().mayBeStored() || run.origin() == Origin.NONE) {
                continue;
            }
            long grace = run.outcome() == Outcome.UNCONFIRMED ? UNCONFIRMED_GRACE : 0;
            Timing timing = settled.write().timing();
            boolean steppedBack = Math.min(settled.committed(), timing.replied()) < timing.arrived();
            long visible = shift + (steppedBack ? timing.arrived() + ACROSS_STEP : settled.visible() + grace);
            Oid first = run.first();
            Landing landing;
            if (first != null) {
                landing = new Landing(
                        ns,
                        settled,
                        run,
                        first,
                        run.count() == 1 ? first : first.plus(run.count() - 1),
                        visible,
                        shift);
            } else if (run.type() == IdType.OBJECT_ID || run.type() == IdType.MISSING) {
                long madeFrom = Math.min(timing.arrived(), timing.replied());
                long madeBy = Math.max(timing.arrived(), timing.replied()) + grace;
                landing = new Landing(
                        ns, settled, run, servers.lowestAt(madeFrom), servers.highestAt(madeBy), visible, shift);
                if (!counted) {
                    counted = true;
                    overlaps = ns.arriveUnknown(
                                    landing.arrived(), visible, landing.high().seconds())
                            || servers.severalMakeIds();
                }
            } else {
                continue;
            }
            ns.written(settled.write());
            readers.arrived(landing);
            flights.add(new Flight(
                    landing, first == null ? overlaps : late[i], ns.order().highest(), ns.unknownWrites()));
            if (flights.size() > capacity) {
                land(flights.remove());
            }
        }
    }

    /** Lands all that was visible by then. */
    void advance(long time) {
        while (!flights.isEmpty() && flights.element().landing().visible() <= time) {
            land(flights.remove());
        }
    }

    private void land(Flight flight) {
        Landing landing = flight.landing();
        Namespace ns = landing.ns();
        Oid highest = ns.order().highest();
        boolean overtaken = flight.late()
                || (landing.run().first() == null
                        ? ns.unknownWrites() != flight.unknownWrites()
                                || (highest != null && landing.low().isBelow(highest))
                        : !Objects.equals(highest, flight.highest())
                                || ns.unknownSecond() >= landing.low().seconds());
        if (overtaken) {
            ns.overtaken(landing);
        }
        readers.landed(landing, overtaken);
    }
}
