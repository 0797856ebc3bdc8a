package dev.oidproxy.sources.internal.verify;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of seconds, kept as spans. */
final class Seconds {
    private final NavigableMap<Long, Long> spans = new TreeMap<>();

    /** Both ends are included. */
    void add(long first, long last) {
        if (first > last) {
            return;
        }
        Map.Entry<Long, Long> before = spans.floorEntry(first);
        long from = before != null && before.getValue() >= first ? before.getKey() : first;
        Map<Long, Long> joined = spans.subMap(from, true, last, true);
        long to = joined.values().stream().reduce(last, Math::max);
        joined.clear();
        spans.put(from, to);
    }

    void addAll(Seconds other) {
        other.spans.forEach(this::add);
    }

    boolean contains(long second) {
        Map.Entry<Long, Long> span = spans.floorEntry(second);
        return span != null && second <= span.getValue();
    }
}
