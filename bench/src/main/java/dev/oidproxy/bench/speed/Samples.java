package dev.oidproxy.bench.speed;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One figure from each round. */
final class Samples {
    private final double[] byRound;

    Samples(double[] byRound) {
        this.byRound = byRound;
    }

    static <T> Samples of(List<T> rounds, ToDoubleFunction<T> figure) {
        return new Samples(rounds.stream().mapToDouble(figure).toArray());
    }

    /** Round by round, so that a slow spell of the machine weighs on both. */
    Samples over(Samples other) {
        return new Samples(IntStream.range(0, byRound.length)
                .mapToDouble(i -> byRound[i] / other.byRound[i])
                .toArray());
    }

    /** Round by round too. */
    Samples minus(Samples other) {
        return new Samples(IntStream.range(0, byRound.length)
                .mapToDouble(i -> byRound[i] - other.byRound[i])
                .toArray());
    }

    double median() {
        return Arrays.stream(byRound).sorted().toArray()[byRound.length / 2];
    }

    /** The median, then the lower and upper quartiles. */
    String format(String number) {
        double[] sorted = Arrays.stream(byRound).sorted().toArray();
        String pattern = number + " (" + number + " to " + number + ")";
        int quarter = sorted.length / 4;
        return String.format(
                Locale.ROOT, pattern, sorted[sorted.length / 2], sorted[quarter], sorted[sorted.length - 1 - quarter]);
    }
}
