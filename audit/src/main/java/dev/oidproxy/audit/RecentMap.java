package dev.oidproxy.audit;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A map that forgets its longest unused entry when it is full. */
public final class RecentMap<K, V> {
    private final Map<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final int capacity;

    public RecentMap(int capacity) {
        this.capacity = capacity;
    }

    public @Nullable V get(K key) {
        return entries.get(key);
    }

    public @Nullable V remove(K key) {
        return entries.remove(key);
    }

    /** Returns the value that had to make room, if any. */
    public @Nullable V put(K key, V value) {
        entries.put(key, value);
        return entries.size() > capacity
                ? entries.remove(entries.keySet().iterator().next())
                : null;
    }

    /** The value for the key, made and added if there is none. A value that has to make room goes to the consumer. */
    public V getOrAdd(K key, Supplier<V> create, Consumer<V> dropped) {
        V value = get(key);
        if (value == null) {
            value = create.get();
            V oldest = put(key, value);
            if (oldest != null) {
                dropped.accept(oldest);
            }
        }
        return value;
    }

    /** The longest unused first. */
    public Collection<V> values() {
        return entries.values();
    }
}
