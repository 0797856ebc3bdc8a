package dev.oidproxy.bench.speed;

import static dev.oidproxy.bench.speed.SideBySide.heading;
import static dev.oidproxy.bench.speed.SideBySide.row;

import dev.oidproxy.bench.speed.Crowd.Delays;
import dev.oidproxy.bench.speed.StoreMeter.Figure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What fleets of several sizes cost their store, how late their bound is, and an estimate for a larger one. */
record StoreLoad(StoreMeter store, int rounds) {
    private static final Duration ROUND = Duration.ofSeconds(3);

    /** Long enough for each fence to learn its lags. */
    private static final Duration WARM_UP = Duration.ofSeconds(6);

    /** A fleet whose members write less often than this, beside those of the smallest, was held up by the machine. */
    private static final double KEPT_PACE = 0.9;

    /** @param readers how many of the members serve fenced reads */
    private record Size(int members, int readers) {
        String label() {
            return String.format(Locale.ROOT, "%,d (%,d)", members, readers);
        }

        /** What a figure grows with, apart from the members. */
        double reading(Figure figure) {
            return switch (figure) {
                case WRITES, READS, BYTES_IN, OPLOG -> readers;
                // Each read returns every member's document.
                case DOCUMENTS, BYTES_OUT, PRIMARY_CPU, SET_CPU -> (double) readers * members;
            };
        }
    }

    private record Measured(
            Size size,
            List<Map<Figure, Double>> rates,
            List<Delays> delays,
            double documentBytes,
            double membersCpu,
            long mishaps) {
        Samples of(Figure figure) {
            return Samples.of(rates, round -> round.getOrDefault(figure, Double.NaN));
        }

        double pace() {
            return of(Figure.WRITES).median() / size.members();
        }
    }

    void print() throws IOException {
        Measured none = measure(new Size(0, 0));
        Measured small = measure(new Size(10, 1));
        Measured medium = measure(new Size(30, 3));
        Measured allRead = measure(new Size(30, 30));
        Measured large = measure(new Size(100, 10));

        System.out.println("\n" + heading(cells("Members (with fenced reads)", figure -> figure.heading)));
        for (Measured each : List.of(none, small, medium, allRead, large)) {
            System.out.println(
                    row(cells(each.size().label(), figure -> each.of(figure).format("%.0f"))));
        }
        printDelays(List.of(small, medium, allRead, large));

        List<Measured> slowed = Stream.of(medium, allRead, large)
                .filter(each -> each.pace() < KEPT_PACE * small.pace())
                .toList();
        for (Measured each : slowed) {
            System.out.printf(
                    "%nThe members of %s wrote %.1f times a second, and those of %s %.1f times: this machine did not keep up.%n",
                    each.size().label(), each.pace(), small.size().label(), small.pace());
        }
        if (slowed.contains(medium) || slowed.contains(allRead)) {
            System.out.println("\nThat leaves too little for an estimate.");
            return;
        }
        Measured largest = slowed.isEmpty() ? large : medium;
        String title = "Estimated from " + largest.size().members() + " members, not measured";
        System.out.println("\n" + heading(cells(title, figure -> figure.heading)));
        // The first was measured too but is not used in the estimate, so it shows how good that is.
        for (Size size : List.of(small.size(), new Size(1000, 10), new Size(1000, 100))) {
            System.out.println(row(cells(
                    size.label(),
                    figure -> String.format(
                            Locale.ROOT, "%,.0f", estimate(size, figure, none, medium, allRead, largest)))));
        }
    }

    private Measured measure(Size size) throws IOException {
        String database = "fleet_" + size.members() + "_" + size.readers();
        try (Crowd crowd = new Crowd()) {
            crowd.join(store.uri(database), size.members());
            crowd.work(size.readers(), WARM_UP);
            long mishaps = crowd.mishaps();
            CpuTime cpu = CpuTime.of(ProcessHandle.current());
            List<StoreMeter.Reading> readings = new ArrayList<>(List.of(store.read()));
            List<Delays> delays = new ArrayList<>();
            while (delays.size() < rounds) {
                delays.add(crowd.work(size.readers(), ROUND));
                readings.add(store.read());
            }
            double membersCpu = 1e3
                    * CpuTime.of(ProcessHandle.current()).since(cpu)
                    / (readings.get(rounds).nanos() - readings.get(0).nanos());
            mishaps = crowd.mishaps() - mishaps;
            if (store.members(database) != size.members()) {
                throw new IOException("only " + store.members(database) + " of " + size.members() + " members joined");
            }
            List<Map<Figure, Double>> rates = IntStream.range(0, rounds)
                    .mapToObj(round -> store.between(readings.get(round), readings.get(round + 1)))
                    .toList();
            return new Measured(size, rates, delays, store.meanDocumentBytes(database), membersCpu, mishaps);
        }
    }

    private static void printDelays(List<Measured> fleets) {
        System.out.println("\n"
                + heading(
                        "Members (with fenced reads)",
                        "A lone fence's bound is behind, s",
                        "The fleet's, s",
                        "Added, s",
                        "A member's document, bytes",
                        "CPU of all members, ms/s",
                        "Failed exchanges and lapsed leases"));
        for (Measured each : fleets) {
            Samples alone = Samples.of(each.delays(), Delays::alone);
            Samples fleet = Samples.of(each.delays(), Delays::fleet);
            System.out.println(row(
                    each.size().label(),
                    alone.format("%.2f"),
                    fleet.format("%.2f"),
                    fleet.minus(alone).format("%.2f"),
                    Long.toString(Math.round(each.documentBytes())),
                    Long.toString(Math.round(each.membersCpu())),
                    Long.toString(each.mishaps())));
        }
    }

    /**
     * The idle store, a share for each member, and a share for their reading. Two fleets that differ only in their
     * readers give the last, and the largest fleet then gives the second.
     */
    private static double estimate(
            Size size, Figure figure, Measured none, Measured fewRead, Measured allRead, Measured large) {
        double idle = none.of(figure).median();
        double byReading =
                Math.max(0, allRead.of(figure).median() - fewRead.of(figure).median())
                        / (allRead.size().reading(figure) - fewRead.size().reading(figure));
        double byMember = Math.max(
                        0,
                        large.of(figure).median()
                                - idle
                                - byReading * large.size().reading(figure))
                / large.size().members();
        return idle + byMember * size.members() + byReading * size.reading(figure);
    }

    private static String[] cells(String first, Function<Figure, String> cell) {
        return Stream.concat(Stream.of(first), Stream.of(Figure.values()).map(cell))
                .toArray(String[]::new);
    }
}
