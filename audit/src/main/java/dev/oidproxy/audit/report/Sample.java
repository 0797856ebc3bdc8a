package dev.oidproxy.audit.report;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

/** An even sample of a stream of unknown length. Its gaps are random, so that writers taking turns all show. */
final class Sample<T> {
    private final int capacity;
    private final SplittableRandom random;
    private final List<T> kept = new ArrayList<>();
    private long stride = 1;
    private long seen;
    private long next;

    Sample(int capacity, SplittableRandom random) {
        this.capacity = capacity;
        this.random = random;
    }

    /** Offers so many items, of which only those that are kept get made. */
    void offer(int count, IntFunction<T> item) {
        for (; next < seen + count; next += random.nextLong(1, 2 * stride)) {
            kept.add(item.apply((int) (next - seen)));
            if (kept.size() == capacity) {
                for (int i = 0; i < capacity / 2; i++) {
                    kept.set(i, kept.get(2 * i + random.nextInt(2)));
                }
                kept.subList(capacity / 2, capacity).clear();
                stride *= 2;
            }
        }
        seen += count;
    }

    long seen() {
        return seen;
    }

    List<T> kept() {
        return kept;
    }
}
