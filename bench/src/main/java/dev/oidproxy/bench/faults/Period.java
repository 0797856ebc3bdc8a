package dev.oidproxy.bench.faults;

import dev.oidproxy.audit.Micros;
import java.time.Instant;

/** From one moment to another, inclusive, in the log's microseconds. The proxy runs on the same clock. */
public record Period(long from, long to) {
    public static long now() {
        return Micros.of(Instant.now());
    }

    public static Period since(long from) {
        return new Period(from, now());
    }

    public boolean overlaps(Period other) {
        return from <= other.to && other.from <= to;
    }

    @Override
    public String toString() {
        return Micros.instant(from) + " to " + Micros.instant(to);
    }
}
