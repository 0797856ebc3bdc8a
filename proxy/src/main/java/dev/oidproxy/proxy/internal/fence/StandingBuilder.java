package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.fence.Standing.End;
import dev.oidproxy.proxy.internal.fence.Standing.Given;
import dev.oidproxy.proxy.internal.fence.Standing.Held;
import dev.oidproxy.proxy.internal.fence.Standing.Lag;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Keeps a {@link Standing} small. What does not fit comes to count for every gate, which can only delay more. */
final class StandingBuilder {
    static final int MOST = 500;

    final List<Held> holds = new ArrayList<>();
    final List<Lag> lags = new ArrayList<>();
    final List<Given> given = new ArrayList<>();
    final List<End> ends = new ArrayList<>();
    final List<String> weakWrites = new ArrayList<>();

    Standing build(long now, long floor, boolean transactions, long transactionLimit, Settings.Fence settings) {
        List<Held> kept = new ArrayList<>(fit(holds.stream().filter(hold -> hold.until() > now)));
        kept.addAll(fit(staircase(holds.stream().filter(hold -> hold.until() <= now))));
        return new Standing(
                now,
                floor,
                transactions,
                transactionLimit,
                settings,
                kept,
                fitLags(settings.lag().toMillis()),
                given.stream()
                        .sorted(Comparator.comparingLong(Given::time).reversed())
                        .limit(MOST)
                        .toList(),
                ends,
                weakWrites.size() > MOST ? List.of(Standing.EVERY_GATE) : weakWrites);
    }

    /** Leaves out each hold that another on its gate outdoes in both reach and length. */
    private static Stream<Held> staircase(Stream<Held> holds) {
        Map<String, Long> longest = new HashMap<>();
        List<Held> steps = new ArrayList<>();
        for (Held hold : holds.sorted(Comparator.comparingLong(Held::second).thenComparingLong(hold -> -hold.until()))
                .toList()) {
            if (hold.until() > longest.getOrDefault(hold.gate(), Long.MIN_VALUE)) {
                longest.put(hold.gate(), hold.until());
                // Without its session, since the end of that must not release those that it stands for.
                steps.add(new Held(hold.gate(), hold.why(), hold.second(), hold.until(), hold.writer(), null));
            }
        }
        return steps.stream();
    }

    private static List<Held> fit(Stream<Held> holds) {
        List<Held> all = new ArrayList<>(
                holds.sorted(Comparator.comparingLong(Held::second)).toList());
        if (all.size() > MOST) {
            List<Held> mildest = all.subList(MOST - 1, all.size());
            Held first = mildest.get(0);
            long until = mildest.stream().mapToLong(Held::until).max().orElseThrow();
            mildest.clear();
            all.add(new Held(Standing.EVERY_GATE, first.why(), first.second(), until, first.writer(), null));
        }
        return all;
    }

    private List<Lag> fitLags(long withinFloor) {
        List<Lag> all = new ArrayList<>(lags.stream()
                .filter(lag -> lag.millis() > withinFloor)
                .sorted(Comparator.comparingLong(Lag::millis).reversed())
                .toList());
        if (all.size() > MOST) {
            List<Lag> mildest = all.subList(MOST - 1, all.size());
            Lag first = mildest.get(0);
            long until = mildest.stream().mapToLong(Lag::until).max().orElseThrow();
            mildest.clear();
            all.add(new Lag(Standing.EVERY_GATE, first.millis(), until, first.writer()));
        }
        return all;
    }
}
