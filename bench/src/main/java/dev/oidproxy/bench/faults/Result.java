package dev.oidproxy.bench.faults;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Text;
import dev.oidproxy.bench.faults.Vitals.Sample;
import dev.oidproxy.lab.wire.Compressor;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What a campaign did and found. */
record Result(
        long seed,
        Duration took,
        Map<Fault, Integer> faults,
        Set<Compressor> compressors,
        List<Integer> drained,
        Evidence evidence,
        Checker checker,
        List<Sample> samples,
        List<Violation> violations) {
    private static final int VIOLATIONS_SHOWN = 50;

    void print(PrintStream out) {
        List<Operation> operations = evidence.operations();
        LogAccount log = checker.log;
        int total = faults.values().stream().mapToInt(Integer::intValue).sum();
        out.printf("seed          %d%n", seed);
        out.printf("faults        %d in %d s: %s%n", total, took.toSeconds(), counts(faults));
        out.printf("operations    %d, with %d retries in the log%n", operations.size(), log.retries);
        out.printf(
                "documents     %d acknowledged, %d in the database%n",
                operations.stream().mapToLong(Operation::acknowledged).sum(),
                evidence.documents().size());
        out.printf(
                "compressors   %s%n",
                compressors.stream().sorted().map(Compressor::wireName).collect(Collectors.joining(", ")));
        out.printf("log origins   %s%n", counts(log.byOrigin));
        out.printf("log outcomes  %s%n", counts(log.byOutcome));
        out.printf(
                "log gaps      %d, with %d documents%n",
                log.gaps.size(),
                log.gaps.stream().mapToLong(Event.Gap::documents).sum());
        out.printf(
                "spools        %d kills left %d records there alone%n",
                drained.size(), drained.stream().mapToInt(Integer::intValue).sum());
        out.printf("excused       %s%n", counts(checker.excused));
        printSamples(out);
        out.printf("violations    %d%n", violations.size());
        violations.stream().limit(VIOLATIONS_SHOWN).forEach(out::println);
    }

    private void printSamples(PrintStream out) {
        if (samples.size() < MemoryTrend.QUARTERS) {
            return;
        }
        for (int quarter = 0; quarter < MemoryTrend.QUARTERS; quarter++) {
            out.printf(
                    "quarter %d     %d KB resident, %d KB live heap, %d descriptors, %d threads%n",
                    quarter + 1,
                    MemoryTrend.median(samples, quarter, Sample::residentKb),
                    MemoryTrend.median(samples, quarter, Sample::liveHeapKb),
                    MemoryTrend.median(samples, quarter, Sample::descriptors),
                    MemoryTrend.median(samples, quarter, Sample::threads));
        }
    }

    private static String counts(Map<? extends Enum<?>, ? extends Number> counts) {
        return counts.entrySet().stream()
                .map(count -> count.getValue() + " " + Text.label(count.getKey()))
                .collect(Collectors.joining(", "));
    }
}
