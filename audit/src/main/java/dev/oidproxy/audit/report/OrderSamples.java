package dev.oidproxy.audit.report;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Miss;
import dev.oidproxy.audit.report.Point.Stretch;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The points of one namespace's order charts: a sample of the whole, and every write of one short stretch, each with
 * the readers' positions and what they lost.
 */
final class OrderSamples {
    private static final int POINTS = 2000;
    private static final int READER_POINTS = 600;
    private static final int LOSSES = 1000;
    private static final int CLOSE_UP_RUNS = 200;

    private static final int READERS = 12;

    /** Findings take their first few cases as examples, and the page tells the story of those. */
    private static final int EXAMPLES = 3;

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Position(long millis, Oid bound) {}

    /**
     * @param millis when it was sent, or its transaction was committed
     * @param unnamed how many documents it stands for, if the server made their ids and this is only the lowest possible
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Lost(long millis, Oid id, int unnamed, Oid bound, long polledMillis, boolean certain) {}

    record ReaderPlot(String name, List<Position> positions, List<Lost> lost) {}

    record Chart(List<Point> points, List<ReaderPlot> readers) {}

    /**
     * @param closeUp null if the whole is short enough, or nothing in it was late
     * @param skipped the ids that had come before sampling began
     */
    record Plot(Chart whole, @Nullable Chart closeUp, long skipped) {}

    /** How many more readers all namespaces together may follow. Half are kept for those that miss something. */
    static final class Seats {
        private static final int ALL = 96;
        private int taken;

        private boolean take(boolean missed, int inNamespace) {
            int share = missed ? 1 : 2;
            boolean free = taken < ALL / share && inNamespace < READERS / share;
            taken += free ? 1 : 0;
            return free;
        }
    }

    /** What is needed of a miss, which itself would keep its whole write in memory. */
    private record Loss(Lost lost, String readNs, Client reader, Oid high, long polled) {
        static Loss of(Miss miss, int index) {
            boolean named = miss.run().first() != null;
            Lost lost = new Lost(
                    miss.write().committed() / 1000,
                    miss.low().plus(index),
                    named ? 0 : miss.run().count(),
                    miss.bound(),
                    miss.polled() / 1000,
                    miss.certain());
            return new Loss(lost, miss.readNs(), miss.reader(), miss.high(), miss.polled());
        }

        Stream<Lost> inHindsight(Analysis analysis) {
            return switch (analysis.hindsight(readNs, reader, high, polled)) {
                case NO_POLLER -> Stream.empty();
                case NEVER_CAME_BACK -> Stream.of(lost);
                case MAY_HAVE_COME_BACK ->
                    Stream.of(new Lost(lost.millis, lost.id, lost.unnamed, lost.bound, lost.polledMillis, false));
            };
        }
    }

    private final class Reader {
        final String name;
        final Sample<Position> positions = new Sample<>(READER_POINTS, random);
        final Sample<Loss> losses = new Sample<>(LOSSES, random);
        final List<Loss> firstLosses = new ArrayList<>();
        Client connection;

        @Nullable
        Position latest;

        Reader(String name, Client connection) {
            this.name = name;
            this.connection = connection;
        }
    }

    /** A candidate for the close-up. */
    private static final class Window {
        final List<Stretch> runs = new ArrayList<>();
        final Map<Reader, List<Position>> positions = new HashMap<>();
        final Map<Reader, List<Loss>> losses = new HashMap<>();
        long from = Long.MAX_VALUE;
        long to = Long.MIN_VALUE;
        int late;

        /** Losses count most. A stretch in which every run is late shows nothing of what they are behind. */
        int interest() {
            int mixed = Math.min(late, runs.size() - late);
            return losses.isEmpty() ? mixed : mixed + CLOSE_UP_RUNS;
        }
    }

    private final long skipped;
    private final Seats seats;
    private final SplittableRandom random;
    private final Sample<Point> points;
    private final List<Point> firstLate = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();
    private @Nullable Stretch lastInOrder;
    private Window best = new Window();

    /** Judged only after the next is full, since a miss shows at its reader's next poll. */
    private Window previous = new Window();

    private Window current = new Window();

    OrderSamples(long skipped, Seats seats, SplittableRandom random) {
        this.skipped = skipped;
        this.seats = seats;
        this.random = random;
        this.points = new Sample<>(POINTS, random);
    }

    void add(Stretch run) {
        points.offer(run.count(), run::point);
        if (!run.late()) {
            lastInOrder = run;
        } else if (lastInOrder != null && firstLate.size() < 2 * EXAMPLES) {
            firstLate.addAll(List.of(lastInOrder.last(), run.point(0)));
        }
        if (current.runs.size() == CLOSE_UP_RUNS) {
            best = previous.interest() > best.interest() ? previous : best;
            previous = current;
            current = new Window();
            readers.forEach(this::place);
        }
        current.runs.add(run);
        current.late += run.late() ? 1 : 0;
        current.from = Math.min(current.from, run.time());
        current.to = Math.max(current.to, run.time());
    }

    void polled(Event.Poll poll) {
        Reader reader = reader(poll.client(), false);
        if (reader != null) {
            Position position = new Position(poll.time() / 1000, poll.bound());
            reader.latest = position;
            reader.positions.offer(1, unused -> position);
            place(reader);
        }
    }

    void missed(Miss miss) {
        Reader reader = reader(miss.reader(), true);
        if (reader == null) {
            return;
        }
        reader.losses.offer(miss.run().first() == null ? 1 : miss.run().count(), index -> Loss.of(miss, index));
        if (reader.firstLosses.size() < EXAMPLES) {
            reader.firstLosses.add(Loss.of(miss, 0));
        }
        long time = miss.write().write().time();
        Window window = time >= current.from ? current : time >= previous.from ? previous : best;
        if (time >= window.from && time <= window.to) {
            List<Loss> losses = window.losses.computeIfAbsent(reader, unused -> new ArrayList<>());
            if (losses.size() < READER_POINTS) {
                losses.add(Loss.of(miss, 0));
                if (miss.run().first() != null && miss.run().count() > 1) {
                    losses.add(Loss.of(miss, miss.run().count() - 1));
                }
            }
        }
    }

    Plot plot(Analysis analysis) {
        Chart whole = new Chart(
                Stream.concat(firstLate.stream(), points.kept().stream())
                        .distinct()
                        .sorted(Comparator.comparingLong(Point::place))
                        .toList(),
                readerPlots(
                        analysis,
                        reader -> Stream.concat(reader.positions.kept().stream(), Stream.ofNullable(reader.latest)),
                        reader -> Stream.concat(reader.firstLosses.stream(), reader.losses.kept().stream())));
        Window window = Stream.of(best, previous, current)
                .max(Comparator.comparingInt(Window::interest))
                .orElseThrow();
        if (previous.runs.isEmpty() || window.interest() == 0) {
            return new Plot(whole, null, skipped);
        }
        Chart closeUp = new Chart(
                window.runs.stream()
                        .flatMap(run -> Stream.of(run.point(0), run.last()).distinct())
                        .toList(),
                readerPlots(
                        analysis,
                        reader -> window.positions.getOrDefault(reader, List.of()).stream(),
                        reader -> window.losses.getOrDefault(reader, List.of()).stream()));
        return new Plot(whole, closeUp, skipped);
    }

    private List<ReaderPlot> readerPlots(
            Analysis analysis, Function<Reader, Stream<Position>> positions, Function<Reader, Stream<Loss>> losses) {
        return readers.stream()
                .map(reader -> new ReaderPlot(
                        reader.name,
                        positions.apply(reader).distinct().toList(),
                        losses.apply(reader)
                                .flatMap(loss -> loss.inHindsight(analysis))
                                .distinct()
                                .toList()))
                .toList();
    }

    private void place(Reader reader) {
        if (reader.latest != null) {
            List<Position> positions = current.positions.computeIfAbsent(reader, unused -> new ArrayList<>());
            if (positions.size() < READER_POINTS) {
                positions.add(reader.latest);
            }
        }
    }

    private @Nullable Reader reader(Client connection, boolean missed) {
        // Nearly every call is about the same connection as the last, and need not build a name.
        for (Reader reader : readers) {
            if (reader.connection.equals(connection)) {
                return reader;
            }
        }
        String name = Words.reader(connection);
        for (Reader reader : readers) {
            if (reader.name.equals(name)) {
                reader.connection = connection;
                return reader;
            }
        }
        if (!seats.take(missed, readers.size())) {
            return null;
        }
        readers.add(new Reader(name, connection));
        return readers.get(readers.size() - 1);
    }
}
