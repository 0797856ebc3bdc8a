package dev.oidproxy.bench.faults;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** From one moment to another, inclusive, in the log's microseconds. The proxy runs on the same clock. */
record Period(long from, long to) {
    static long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    static Period since(long from) {
        return new Period(from, now());
    }

    boolean overlaps(Period other) {
        return from <= other.to && other.from <= to;
    }

    @Override
    public String toString() {
        return Instant.EPOCH.plus(from, ChronoUnit.MICROS) + " to " + Instant.EPOCH.plus(to, ChronoUnit.MICROS);
    }
}
