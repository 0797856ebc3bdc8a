package dev.oidproxy.audit.internal.focus;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.RecentMap;
import java.time.Instant;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** What arrived at or after one time and before another, in microseconds since 1970. */
public record Window(long from, long to) implements Focus {
    private static final int SESSIONS = 10_000;

    /** Null if neither end is given. */
    public static @Nullable Window of(@Nullable Instant from, @Nullable Instant to) {
        return from == null && to == null
                ? null
                : new Window(
                        from == null ? Long.MIN_VALUE : Micros.of(from), to == null ? Long.MAX_VALUE : Micros.of(to));
    }

    /** Keeps each session's last write before the window, since its first within may be a retry of that. */
    @Override
    public Lookout lookout(IntConsumer keep) {
        RecentMap<Long, Integer> lastLines = new RecentMap<>(SESSIONS);
        return new Lookout() {
            @Override
            public void see(int line, Event event) {
                if (event instanceof Event.Write write && write.session() != null && write.time() < from) {
                    Integer forgotten = lastLines.put(write.session().hash(), line);
                    if (forgotten != null) {
                        keep.accept(forgotten);
                    }
                }
            }

            @Override
            public void finish() {
                lastLines.values().forEach(keep::accept);
            }
        };
    }

    @Override
    public boolean isAbout(Event.Write write) {
        return write.time() >= from && write.time() < to;
    }

    @Override
    public boolean needs(Block block) {
        return block.latest() >= from && block.earliest() < to;
    }
}
