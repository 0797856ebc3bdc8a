package dev.oidproxy.audit.report;

import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.report.Point.Stretch;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The points of the clock and counter charts. Every generator leaves its first and last id and its namespaces; the
 * first, the busiest and the faulty also leave a sample.
 */
final class GeneratorSamples {
    private static final int POINTS = 256;
    private static final int FAULT_POINTS = 64;
    private static final int WRAPS = 100;
    private static final int NAMESPACES = 64;

    /** Above the number of generators that findings can name. */
    private static final int NOTABLE = 400;

    /**
     * @param wraps the first id after each wrap
     */
    record Plot(List<Point> points, List<Point> wraps) {}

    private static final class Trail {
        final List<String> namespaces = new ArrayList<>(1);
        long ids;

        @Nullable
        Stretch first;

        @Nullable
        Stretch latest;

        @Nullable
        Detail detail;
    }

    /** @param faults sampled apart, so that a short fault shows in a long log */
    private record Detail(Sample<Point> points, Sample<Point> faults, List<Point> wraps) {}

    private final SplittableRandom random;
    private final Quota quota = new Quota(32, 8);
    private final Map<String, Trail> sampled = new HashMap<>();
    private final RecentMap<String, Trail> others;
    private int suspects;
    private int wrapped;

    GeneratorSamples(Limits limits, SplittableRandom random) {
        this.others = new RecentMap<>(2 * limits.generators());
        this.random = random;
    }

    void add(Stretch run) {
        Trail trail = trail(run.generator());
        if (trail.first == null) {
            trail.first = run;
        }
        trail.latest = run;
        trail.ids += run.count();
        if (trail.namespaces.size() < NAMESPACES && !trail.namespaces.contains(run.ns())) {
            trail.namespaces.add(run.ns());
        }
        Detail detail = trail.detail == null && quota.grants(trail.ids) ? begin(run.generator(), trail) : trail.detail;
        if (detail != null) {
            // A batch counts for its two ends, or a few large ones would leave no points for the time between them.
            detail.points().offer(Math.min(run.count(), 2), end -> end == 0 ? run.point(0) : run.last());
        }
    }

    void suspected(String generator) {
        Trail trail = trail(generator);
        if (trail.detail == null && suspects < NOTABLE) {
            suspects++;
            begin(generator, trail);
        }
        Detail detail = trail.detail;
        Stretch latest = trail.latest;
        if (detail != null && latest != null) {
            detail.faults().offer(1, latest::point);
        }
    }

    /** The wrap is told before its ids arrive, so its namespace and its place there are those of the ids before it. */
    void wrapped(String generator, Oid after, long time) {
        Trail trail = trail(generator);
        if (trail.detail == null && wrapped < WRAPS) {
            wrapped++;
            begin(generator, trail);
        }
        Detail detail = trail.detail;
        if (detail != null && detail.wraps().size() < WRAPS) {
            Stretch before = trail.latest;
            long place = before == null ? 0 : before.place() + before.count();
            detail.wraps().add(new Point(place, time / 1000, after, generator, "", false));
            if (before != null) {
                detail.faults().offer(1, unused -> before.last());
            }
        }
    }

    List<String> namespacesOf(String generator) {
        Trail trail = find(generator);
        return trail == null ? List.of() : trail.namespaces;
    }

    @Nullable
    Plot plotOf(String generator) {
        Trail trail = find(generator);
        if (trail == null || trail.first == null || trail.latest == null) {
            return null;
        }
        Detail detail = trail.detail;
        Stream<Point> sample = detail == null
                ? Stream.empty()
                : Stream.concat(detail.points().kept().stream(), detail.faults().kept().stream());
        List<Point> points = Stream.concat(Stream.of(trail.first.point(0), trail.latest.last()), sample)
                .distinct()
                .sorted(Comparator.comparingLong(Point::millis))
                .toList();
        return new Plot(points, detail == null ? List.of() : detail.wraps());
    }

    private @Nullable Trail find(String generator) {
        Trail trail = sampled.get(generator);
        return trail == null ? others.get(generator) : trail;
    }

    private Trail trail(String generator) {
        Trail trail = sampled.get(generator);
        return trail == null ? others.getOrAdd(generator, Trail::new, idle -> {}) : trail;
    }

    private Detail begin(String generator, Trail trail) {
        others.remove(generator);
        sampled.put(generator, trail);
        trail.detail = new Detail(new Sample<>(POINTS, random), new Sample<>(FAULT_POINTS, random), new ArrayList<>());
        return trail.detail;
    }
}
