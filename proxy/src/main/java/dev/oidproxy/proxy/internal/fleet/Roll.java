package dev.oidproxy.proxy.internal.fleet;

import dev.oidproxy.config.Setting;
import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.fence.FleetBound;
import dev.oidproxy.proxy.internal.fence.FleetMember.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One reading of the store.
 *
 * @param missingSince the runs that were not in it, and are carried over from an earlier one
 */
record Roll(List<RunDocument> runs, FleetBound bound, Map<String, Long> missingSince) {
    Roll(List<RunDocument> runs, long time) {
        this(runs, time, Map.of());
    }

    private Roll(List<RunDocument> runs, long time, Map<String, Long> missingSince) {
        this(runs, new FleetBound(runs.stream().map(RunDocument::member).toList(), time), missingSince);
    }

    /** A run whose document somebody has removed counts for one more lease, in which it writes again if it lives. */
    Roll followedBy(List<RunDocument> read, long time) {
        Set<String> present = read.stream().map(run -> run.who().run()).collect(Collectors.toSet());
        List<RunDocument> all = new ArrayList<>(read);
        Map<String, Long> missing = new HashMap<>();
        for (RunDocument run : runs) {
            long since = missingSince.getOrDefault(run.who().run(), time);
            if (!present.contains(run.who().run())
                    && !run.isSpentAt(time)
                    && time - since < run.member().lease()) {
                all.add(run);
                missing.put(run.who().run(), since);
            }
        }
        return new Roll(all, time, missing);
    }

    boolean mayHaveAFence() {
        return runs.isEmpty()
                || runs.stream()
                        .anyMatch(run ->
                                !run.member().standing().settings().namespaces().isEmpty());
    }

    long time() {
        return bound.time();
    }

    State stateOf(RunDocument run) {
        return bound.stateOf(run.member());
    }

    Stream<RunDocument> live() {
        return runs.stream().filter(run -> stateOf(run) == State.LIVE);
    }

    long count(State state) {
        return runs.stream().filter(run -> stateOf(run) == state).count();
    }

    Map<String, byte[]> digestsBeside(Identity own) {
        return runs.stream()
                .filter(run -> !run.who().equals(own) && run.digest().length > 0)
                .collect(Collectors.toMap(run -> run.who().run(), RunDocument::digest));
    }

    /** A sentence for each live member whose fence is not like that of this one. */
    List<String> differencesFrom(String run, Settings.Fence settings) {
        List<String> sentences = new ArrayList<>();
        live().filter(other -> !other.who().run().equals(run)).forEach(other -> {
            String name = "Member " + other.who().run() + " on " + other.who().address();
            Settings.Fence theirs = other.member().standing().settings();
            if (!other.readable()) {
                sentences.add(
                        name + " (version " + other.who().version()
                                + ") cannot be understood, so it holds every fence back by fence-max-hold. Stop it, or upgrade.");
            } else if (!theirs.equals(settings) && !valuesOf(theirs).equals(valuesOf(settings))) {
                sentences.add(name + " has " + contrast(theirs, settings) + ", and member " + run + " has "
                        + contrast(settings, theirs) + ". Give all members the same fence settings.");
            }
        });
        return sentences;
    }

    private static String contrast(Settings.Fence one, Settings.Fence other) {
        Map<Setting, String> others = valuesOf(other);
        return valuesOf(one).entrySet().stream()
                .filter(value -> !value.getValue().equals(others.get(value.getKey())))
                .map(value -> value.getKey().key() + " " + value.getValue())
                .collect(Collectors.joining(", "));
    }

    static Map<Setting, String> valuesOf(Settings.Fence fence) {
        return new EnumMap<>(Map.of(
                Setting.FENCE, new TreeSet<>(fence.namespaces()).toString(),
                Setting.FENCE_APP, new TreeSet<>(fence.apps()).toString(),
                Setting.FENCE_LAG, text(fence.lag()),
                Setting.FENCE_GRACE, text(fence.grace()),
                Setting.FENCE_MAX_HOLD, text(fence.maxHold()),
                Setting.FENCE_MAX_WAIT, text(fence.maxWait()),
                Setting.FENCE_HOLD_FUTURE, String.valueOf(fence.holdFuture())));
    }

    private static String text(Duration time) {
        return time.toMillis() % 1000 == 0 ? time.toSeconds() + "s" : time.toMillis() + "ms";
    }
}
