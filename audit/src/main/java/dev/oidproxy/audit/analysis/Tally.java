package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Text;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Counts by the constants of an enum, without boxing. */
@SuppressWarnings("EnumOrdinal")
final class Tally<E extends Enum<E>> {
    private final Class<E> type;
    private final long[] counts;

    Tally(Class<E> type) {
        this.type = type;
        this.counts = new long[type.getEnumConstants().length];
    }

    void add(E constant, long count) {
        counts[constant.ordinal()] += count;
    }

    long get(E constant) {
        return counts[constant.ordinal()];
    }

    long total() {
        return Arrays.stream(counts).sum();
    }

    /** Has every constant, so that a script need not test for one. */
    Map<E, Long> toMap() {
        Map<E, Long> map = new EnumMap<>(type);
        for (E constant : type.getEnumConstants()) {
            map.put(constant, get(constant));
        }
        return map;
    }

    Map<String, Long> byLabel() {
        Map<String, Long> map = new LinkedHashMap<>();
        toMap().forEach((constant, count) -> map.put(Text.label(constant), count));
        map.values().removeIf(count -> count == 0);
        return map;
    }
}
