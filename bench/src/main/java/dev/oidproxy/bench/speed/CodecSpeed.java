package dev.oidproxy.bench.speed;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmarks: {@link AddIdsBenchmark} in rounds, so that its methods are compared at like moments. */
final class CodecSpeed {
    private static final int ROUNDS = 5;

    private record Round(double copy, double walk, double add, double decode, double bytesAllocated) {}

    private CodecSpeed() {}

    static void print(List<String> jvmOptions) throws RunnerException {
        List<Round> rounds = new ArrayList<>();
        while (rounds.size() < ROUNDS) {
            RunResult add = run(AddIdsBenchmark.class, "walkAndAddIds", jvmOptions);
            rounds.add(new Round(
                    score(run(AddIdsBenchmark.class, "copy", jvmOptions)),
                    score(run(AddIdsBenchmark.class, "walk", jvmOptions)),
                    score(add),
                    score(run(AddIdsBenchmark.class, "decodeAndEncode", jvmOptions)),
                    allocated(add)));
        }
        Samples copy = Samples.of(rounds, Round::copy);
        Samples add = Samples.of(rounds, Round::add);
        Samples decode = Samples.of(rounds, Round::decode);
        System.out.printf(
                "%nNanoseconds a document: copy %s; walk %s; walk and add ids %s; decode and encode %s%n"
                        + "Walking and adding takes %s times a copy, is %s times faster than decoding and encoding,"
                        + " and allocates %s bytes a batch%n",
                copy.format("%.1f"),
                Samples.of(rounds, Round::walk).format("%.1f"),
                add.format("%.1f"),
                decode.format("%.0f"),
                add.over(copy).format("%.1f"),
                decode.over(add).format("%.1f"),
                Samples.of(rounds, round -> round.bytesAllocated() * AddIdsBenchmark.DOCUMENTS)
                        .format("%.0f"));
    }

    static void printWholePath(List<String> jvmOptions) throws RunnerException {
        for (String command : List.of("insert", "pointRead")) {
            RunResult result = run(WholePathBenchmark.class, command, jvmOptions);
            System.out.printf(
                    "Whole path, %s: %.0f bytes allocated, %.1f microseconds a round trip%n",
                    command, allocated(result), score(result));
        }
    }

    private static double allocated(RunResult result) {
        return Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
    }

    private static RunResult run(Class<?> benchmark, String method, List<String> jvmOptions) throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .include(benchmark.getName() + "." + method + "$")
                        .jvmArgs(jvmOptions.toArray(String[]::new))
                        .addProfiler(GCProfiler.class)
                        .verbosity(VerboseMode.SILENT)
                        .shouldFailOnError(true)
                        .build())
                .runSingle();
    }

    private static double score(RunResult result) {
        return result.getPrimaryResult().getScore();
    }
}
