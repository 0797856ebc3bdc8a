package dev.oidproxy.bench.faults;

import dev.oidproxy.bench.faults.Vitals.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Memory is flat if the last quarter of a soak needs no more than the second did. The first is for warming up. */
final class MemoryTrend {
    static final int QUARTERS = 4;

    /** The compiler is still at work long after the start. */
    private static final long RESIDENT_SLACK_KB = 8 * 1024;

    private static final long HEAP_SLACK_KB = 1024;

    private MemoryTrend() {}

    static List<Violation> check(List<Sample> samples) {
        List<Violation> violations = new ArrayList<>();
        compare("resident memory", samples, Sample::residentKb, RESIDENT_SLACK_KB, violations);
        compare("the live heap", samples, Sample::liveHeapKb, HEAP_SLACK_KB, violations);
        return violations;
    }

    /** The median in one quarter, counted from 0. */
    static long median(List<Sample> samples, int quarter, ToLongFunction<Sample> figure) {
        long[] sorted =
                samples.subList(samples.size() * quarter / QUARTERS, samples.size() * (quarter + 1) / QUARTERS).stream()
                        .mapToLong(figure)
                        .sorted()
                        .toArray();
        return sorted[sorted.length / 2];
    }

    private static void compare(
            String name, List<Sample> samples, ToLongFunction<Sample> figure, long slack, List<Violation> violations) {
        long growth = median(samples, QUARTERS - 1, figure) - median(samples, 1, figure);
        if (growth > slack) {
            violations.add(new Violation(Violation.Kind.GROWING_MEMORY, name + " grew by " + growth + " KB"));
        }
    }
}
