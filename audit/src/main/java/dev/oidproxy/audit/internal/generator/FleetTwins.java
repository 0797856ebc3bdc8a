package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.audit.internal.generator.Sketch.Role;
import dev.oidproxy.audit.internal.generator.Sketch.Sample;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Finds a second counter under one generator's bytes. The stretches that the members see of one process overlap or
 * adjoin, or else follow each other in time. Those of twins lie apart and cover the same seconds.
 */
final class FleetTwins {
    private static final int APART = 1024;

    /** Fewer may be the work of descheduled threads, or of a process that took over from another. */
    private static final int SHARED_SECONDS = 3;

    private FleetTwins() {}

    static List<Sketch> find(Sketch own, List<Sketch> others) {
        long pace = Math.max(
                pace(own), others.stream().mapToLong(FleetTwins::pace).max().orElse(0));
        // A clock may step from one end of "on time" to the other, and the ids in between may have gone unseen.
        long margin = APART + 2 * Trail.ON_TIME_SECONDS * pace;
        long[] seconds = own.onTimeSeconds();
        return apart(own, others, margin).stream()
                .filter(other -> shareSeconds(seconds, other.onTimeSeconds()))
                .toList();
    }

    /** Those to which no chain of stretches leads, either way round the counter. */
    private static List<Sketch> apart(Sketch own, List<Sketch> others, long margin) {
        List<Sketch> inOrder = new ArrayList<>(others);
        inOrder.sort(Comparator.comparingLong(other -> start(own, other)));
        long reached = own.width();
        for (Sketch other : inOrder) {
            reached = Math.max(reached, start(own, other) + other.width() - Oid.LAP);
        }
        List<Sketch> apart = new ArrayList<>();
        List<Sketch> chain = new ArrayList<>();
        boolean joined = true;
        for (Sketch other : inOrder) {
            if (start(own, other) - reached > margin) {
                joined = false;
                apart.addAll(chain);
                chain.clear();
            }
            if (!joined) {
                chain.add(other);
            }
            reached = Math.max(reached, start(own, other) + other.width());
        }
        if (Oid.LAP - reached > margin) {
            apart.addAll(chain);
        }
        return apart;
    }

    private static long start(Sketch own, Sketch other) {
        return ((long) other.low() - own.low()) & Oid.MAX_COUNTER;
    }

    /** Counter values a second. */
    private static long pace(Sketch sketch) {
        List<Oid> ids = sketch.samples().stream()
                .filter(sample -> sample.role() == Role.ON_TIME)
                .map(Sample::id)
                .sorted()
                .toList();
        if (ids.isEmpty()) {
            return 0;
        }
        Oid first = ids.get(0);
        Oid last = ids.get(ids.size() - 1);
        return Math.abs(Arrival.distance(first.counter(), last.counter()))
                / Math.max(1, last.seconds() - first.seconds());
    }

    private static boolean shareSeconds(long[] one, long[] other) {
        return one.length > 0 && other.length > 0 && within(one, other) && within(other, one);
    }

    private static boolean within(long[] seconds, long[] span) {
        return Arrays.stream(seconds)
                        .filter(second -> second >= span[0] && second <= span[span.length - 1])
                        .count()
                >= SHARED_SECONDS;
    }
}
