package dev.oidproxy.bench.fleet;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Text;
import dev.oidproxy.bench.fleet.Checker.Account;
import dev.oidproxy.bench.fleet.Evidence.Call;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What a campaign did and found.
 *
 * @param metCurrentReaders how many faults began while the readers were not held back by earlier ones
 */
record Result(
        Campaign.Plan plan,
        Duration took,
        int metCurrentReaders,
        List<Reader> readers,
        Evidence evidence,
        Logs logs,
        Checker checker,
        List<Violation> violations) {
    private static final int SHOWN_OF_EACH_KIND = 5;

    void print(PrintStream out) {
        List<Strike> strikes = evidence.strikes();
        Collection<Call> calls = evidence.calls().values();
        out.printf("seed          %d, %s --fleet%n", plan.seed(), plan.fleet() ? "with" : "without");
        out.printf("faults        %d in %d s: %s%n", strikes.size(), took.toSeconds(), counts(strikes, Strike::fault));
        out.printf(
                "              %d outlasted the lease; %d met readers that had caught up%n",
                strikes.stream().filter(Strike::outlastedLease).count(), metCurrentReaders);
        out.printf(
                "calls         %d, of which %d ended in an error%n",
                calls.size(),
                calls.stream().filter(call -> call.acknowledged() == 0).count());
        out.printf(
                "              %d transactions and %d retried inserts passed several proxies%n",
                logs.transactionsAcrossProxies(), logs.retriesAcrossProxies());
        out.printf(
                "documents     %d acknowledged, %d in the database%n",
                calls.stream().mapToLong(Call::acknowledged).sum(),
                evidence.documents().size());
        readers.forEach(reader -> print(reader, out));
        out.printf("unfenced      %s%n", logs.unfenced.isEmpty() ? "no read" : logs.unfenced);
        printUncovered(out);
        out.printf(
                "losses        %d; export --missed has %d rows%n",
                checker.losses.size(), evidence.named().size());
        out.printf("violations    %d %s%n", violations.size(), counts(violations, Violation::kind));
        for (Violation.Kind kind : Violation.Kind.values()) {
            violations.stream()
                    .filter(violation -> violation.kind() == kind)
                    .limit(SHOWN_OF_EACH_KIND)
                    .forEach(out::println);
        }
    }

    private void print(Reader reader, PrintStream out) {
        Account account = checker.readers.get(reader.name);
        if (account != null) {
            out.printf(
                    "%-13s %d reads, %d errors, %d lost; delay %.1f s at the median, %.1f s at worst%n",
                    reader.name,
                    reader.reads.get(),
                    reader.errors.get(),
                    account.lost(),
                    (double) account.medianDelay() / Micros.SECOND,
                    (double) account.worstDelay() / Micros.SECOND);
        }
    }

    private void printUncovered(PrintStream out) {
        List<Long> lengths = evidence.uncovered().values().stream()
                .flatMap(List::stream)
                .map(period -> period.to() - period.from())
                .toList();
        out.printf(
                "not covered   %d periods, %d s in all; report counts %d%n",
                lengths.size(),
                lengths.stream().mapToLong(Long::longValue).sum() / Micros.SECOND,
                evidence.reportedPeriods());
    }

    private static <T, K extends Enum<K>> String counts(List<T> items, Function<T, K> kind) {
        Map<K, Long> counts = items.stream().collect(Collectors.groupingBy(kind, TreeMap::new, Collectors.counting()));
        return counts.entrySet().stream()
                .map(count -> count.getValue() + " " + Text.label(count.getKey()))
                .collect(Collectors.joining(", "));
    }
}
