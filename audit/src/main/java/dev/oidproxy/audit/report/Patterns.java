package dev.oidproxy.audit.report;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/** The patterns of one option. It remembers which have matched, since a mistyped one would otherwise hide every fault. */
final class Patterns {
    private static final int REMEMBERED = 10_000;
    private static final int NAMED = 8;

    private final String option;
    private final String noun;
    private final List<String> patterns;
    private final List<String> unmatched;
    private final Map<String, Boolean> names = new HashMap<>();

    Patterns(String option, String noun, List<String> patterns) {
        this.option = option;
        this.noun = noun;
        this.patterns = patterns;
        this.unmatched = new ArrayList<>(patterns);
    }

    boolean match(String name) {
        if (patterns.isEmpty()) {
            return true;
        }
        Boolean matches = names.get(name);
        if (matches == null) {
            unmatched.removeIf(pattern -> FilenameUtils.wildcardMatch(name, pattern));
            matches = patterns.stream().anyMatch(pattern -> FilenameUtils.wildcardMatch(name, pattern));
            if (names.size() < REMEMBERED) {
                names.put(name, matches);
            }
        }
        return matches;
    }

    Stream<Finding> unmatched() {
        return unmatched.stream().distinct().map(this::finding);
    }

    /** It is of no time, and so has the first that there is. */
    private Finding finding(String pattern) {
        TreeSet<String> known = new TreeSet<>(names.keySet());
        known.removeAll(List.of("", Arrival.NO_NAMESPACE));
        String there = known.isEmpty()
                ? ""
                : " Seen there: "
                        + String.join(", ", known.stream().limit(NAMED).toList())
                        + (known.size() > NAMED ? " and more." : ".");
        Finding.Kind kind = Finding.Kind.UNMATCHED_FILTER;
        return new Finding(
                kind,
                kind.severity(),
                pattern,
                1,
                Instant.EPOCH,
                Instant.EPOCH,
                List.of(),
                List.of(),
                option + " '" + pattern + "' matches no " + noun + " in the source." + there,
                kind.advice(),
                Map.of("option", option));
    }
}
