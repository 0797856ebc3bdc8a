package dev.oidproxy.audit;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Times as events hold them: microseconds since 1970. */
public final class Micros {
    public static final long SECOND = 1_000_000;

    private Micros() {}

    /** @throws ArithmeticException beyond some 290,000 years */
    public static long of(Instant time) {
        return Math.addExact(Math.multiplyExact(time.getEpochSecond(), SECOND), time.getNano() / 1000);
    }

    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
