package dev.oidproxy.audit.log;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/**
 * Microseconds since 1970 to and from {@code 2026-01-01T00:00:00.000000Z}. Neighbouring lines share their second, so
 * an instance remembers the last one and does only the fraction itself.
 */
public final class Timestamps {
    static final int MICROS = 1_000_000;
    static final int FRACTION_DIGITS = 6;

    private static final DateTimeFormatter SECOND =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.", Locale.ROOT).withZone(ZoneOffset.UTC);

    private long second;
    private String prefix = SECOND.format(Instant.EPOCH);

    static long micros(Instant time) {
        return Math.addExact(Math.multiplyExact(time.getEpochSecond(), MICROS), time.getNano() / 1000);
    }

    static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    /** The text up to and including the decimal point. */
    String prefix(long micros) {
        long wanted = Math.floorDiv(micros, MICROS);
        if (wanted != second) {
            second = wanted;
            prefix = SECOND.format(Instant.ofEpochSecond(wanted));
        }
        return prefix;
    }

    public String format(long micros) {
        return prefix(micros)
                + Integer.toString(MICROS + Math.floorMod(micros, MICROS)).substring(1) + "Z";
    }

    long parse(String text) {
        int fraction = prefix.length();
        if (text.length() == fraction + FRACTION_DIGITS + 1 && text.startsWith(prefix) && text.endsWith("Z")) {
            return second * MICROS + Integer.parseUnsignedInt(text, fraction, fraction + FRACTION_DIGITS, 10);
        }
        long micros = micros(Instant.parse(text));
        prefix(micros);
        return micros;
    }
}
