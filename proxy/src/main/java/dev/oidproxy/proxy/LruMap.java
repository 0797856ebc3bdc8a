package dev.oidproxy.proxy;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A map that, when full, drops the entry that has gone unused the longest. Not thread-safe. */
@SuppressWarnings("serial")
final class LruMap<K, V> extends LinkedHashMap<K, V> {
    private final int capacity;
    private final Consumer<V> onDrop;

    LruMap(int capacity) {
        this(capacity, dropped -> {});
    }

    LruMap(int capacity, Consumer<V> onDrop) {
        super(16, 0.75f, true);
        this.capacity = capacity;
        this.onDrop = onDrop;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        if (size() <= capacity) {
            return false;
        }
        onDrop.accept(eldest.getValue());
        return true;
    }
}
