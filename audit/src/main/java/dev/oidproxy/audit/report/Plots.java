package dev.oidproxy.audit.report;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.analysis.Observer;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Collects the points of the charts: a few thousand, however long the input is. */
final class Plots implements Observer {
    private static final int NAMESPACES = 32;
    private static final int GENERATORS = 256;
    private static final int READERS = 4;
    private static final int ORDER_POINTS = 4000;
    private static final int CLOSE_UP_RUNS = 400;
    private static final int COUNTER_POINTS = 400;
    private static final int READER_POINTS = 1000;
    private static final int WRAPS = 100;

    /** @param place how many ids had arrived before it in its namespace */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Point(long place, long millis, Oid id, String generator) {}

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Position(long place, Oid bound) {}

    /** @param closeUp the first and last id of each run, in the stretch that had the most late ones */
    record OrderPlot(List<Point> points, List<Point> closeUp, Map<String, List<Position>> readers) {}

    /** @param wraps the first id after each, with its time of arrival */
    record CounterPlot(List<Point> points, List<Point> wraps) {}

    private final SplittableRandom random = new SplittableRandom(1);
    private final Map<String, Arrivals> namespaces = new HashMap<>();
    private final RecentMap<String, Counter> generators = new RecentMap<>(GENERATORS);

    private record Counter(Sample<Point> points, List<Point> wraps) {}

    private record Stretch(long place, long time, Oid first, int count, String generator) {
        Point point(int index) {
            return new Point(place + index, time / 1000, first.plus(index), generator);
        }
    }

    private final class Arrivals {
        final Sample<Point> points = new Sample<>(ORDER_POINTS, random);
        final Map<String, Sample<Position>> readers = new TreeMap<>();
        List<Stretch> worst = List.of();
        List<Stretch> current = new ArrayList<>();
        int worstLate = -1;
        int currentLate;

        void add(Stretch run, boolean late) {
            points.offer(run.count(), run::point);
            current.add(run);
            currentLate += late ? 1 : 0;
            if (current.size() == CLOSE_UP_RUNS) {
                // A stretch in which every run is late shows nothing of what they are behind.
                int mixed = Math.min(currentLate, CLOSE_UP_RUNS - currentLate);
                if (mixed > worstLate) {
                    worst = List.copyOf(current);
                    worstLate = mixed;
                }
                current.clear();
                currentLate = 0;
            }
        }

        OrderPlot plot() {
            Map<String, List<Position>> positions = new TreeMap<>();
            readers.forEach((name, sample) -> positions.put(name, sample.kept()));
            List<Point> closeUp = (Math.min(currentLate, current.size() - currentLate) > worstLate ? current : worst)
                    .stream()
                            .flatMap(run ->
                                    IntStream.of(0, run.count() - 1).distinct().mapToObj(run::point))
                            .toList();
            return new OrderPlot(points.kept(), closeUp, positions);
        }
    }

    @Override
    public void arrived(String ns, String generator, Oid first, int count, long time, boolean late) {
        Arrivals arrivals = arrivals(ns);
        Stretch run = new Stretch(arrivals == null ? 0 : arrivals.points.seen(), time, first, count, generator);
        if (arrivals != null) {
            arrivals.add(run, late);
        }
        counter(generator).points().offer(count, run::point);
    }

    @Override
    public void wrapped(String generator, Oid after, long time, boolean inverted) {
        Counter counter = counter(generator);
        if (counter.wraps().size() < WRAPS) {
            counter.wraps().add(new Point(counter.points().seen(), time / 1000, after, generator));
        }
    }

    @Override
    public void happened(Entry entry) {
        if (entry.event() instanceof Event.Poll poll) {
            Arrivals arrivals = arrivals(poll.ns());
            String reader = Objects.requireNonNullElse(
                    poll.client().app(), poll.client().host());
            if (arrivals != null && (arrivals.readers.size() < READERS || arrivals.readers.containsKey(reader))) {
                arrivals.readers
                        .computeIfAbsent(reader, unused -> new Sample<>(READER_POINTS, random))
                        .offer(1, unused -> new Position(arrivals.points.seen(), poll.bound()));
            }
        }
    }

    @Nullable
    OrderPlot order(String ns) {
        Arrivals arrivals = namespaces.get(ns);
        return arrivals == null ? null : arrivals.plot();
    }

    @Nullable
    CounterPlot counterOf(String generator) {
        Counter counter = generators.get(generator);
        return counter == null ? null : new CounterPlot(counter.points().kept(), counter.wraps());
    }

    private @Nullable Arrivals arrivals(String ns) {
        return namespaces.size() < NAMESPACES
                ? namespaces.computeIfAbsent(ns, unused -> new Arrivals())
                : namespaces.get(ns);
    }

    private Counter counter(String generator) {
        return generators.getOrAdd(
                generator, () -> new Counter(new Sample<>(COUNTER_POINTS, random), new ArrayList<>()), idle -> {});
    }
}
