package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.fence.Standing.End;
import dev.oidproxy.proxy.internal.fence.Standing.Given;
import dev.oidproxy.proxy.internal.fence.Standing.Held;
import dev.oidproxy.proxy.internal.fence.Standing.Lag;
import dev.oidproxy.proxy.internal.fence.Standing.Why;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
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
        List<Held> kept = new ArrayList<>(fitHolds(holds.stream().filter(hold -> hold.until() > now)));
        kept.addAll(fitHolds(staircase(holds.stream().filter(hold -> hold.until() <= now))));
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

    /** Each reason is folded apart, since it decides how long a hold lasts once its run is over. */
    private static List<Held> fitHolds(Stream<Held> holds) {
        return fit(
                holds.sorted(Comparator.comparingLong(Held::second)).toList(),
                Why.values().length,
                Held::why,
                (one, milder) -> new Held(
                        Standing.EVERY_GATE,
                        one.why(),
                        one.second(),
                        Math.max(one.until(), milder.until()),
                        one.writer(),
                        null));
    }

    private List<Lag> fitLags(long withinFloor) {
        return fit(
                lags.stream()
                        .filter(lag -> lag.millis() > withinFloor)
                        .sorted(Comparator.comparingLong(Lag::millis).reversed())
                        .toList(),
                1,
                lag -> Standing.EVERY_GATE,
                (one, milder) -> new Lag(
                        Standing.EVERY_GATE, one.millis(), Math.max(one.until(), milder.until()), one.writer()));
    }

    /** If there are too many, the mildest are folded into one of each kind. */
    private static <T> List<T> fit(List<T> hardestFirst, int kinds, Function<T, Object> kind, BinaryOperator<T> fold) {
        if (hardestFirst.size() <= MOST) {
            return hardestFirst;
        }
        Map<Object, T> folded = new LinkedHashMap<>();
        hardestFirst.stream().skip(MOST - kinds).forEach(mild -> folded.merge(kind.apply(mild), mild, fold));
        return Stream.concat(hardestFirst.stream().limit(MOST - kinds), folded.values().stream())
                .toList();
    }
}
