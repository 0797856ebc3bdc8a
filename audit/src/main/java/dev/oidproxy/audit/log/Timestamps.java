package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Micros;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/**
 * Microseconds since 1970 to and from {@code 2026-01-01T00:00:00.000000Z}. Neighbouring lines share their second, so
 * an instance remembers the last one and does only the fraction itself.
 */
public final class Timestamps {
    private static final int FRACTION_DIGITS = 6;

    private static final DateTimeFormatter TO_THE_SECOND =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final StringBuilder text = new StringBuilder();
    private long second;
    private String prefix = TO_THE_SECOND.format(Instant.EPOCH);

    /** The text up to and including the decimal point. */
    private String prefix(long micros) {
        long wanted = Math.floorDiv(micros, Micros.SECOND);
        if (wanted != second) {
            second = wanted;
            prefix = TO_THE_SECOND.format(Instant.ofEpochSecond(wanted));
        }
        return prefix;
    }

    public String format(long micros) {
        text.setLength(0);
        String start = prefix(micros);
        // The leading 1 keeps the fraction's zeros, and then gives way to the decimal point.
        text.append(start, 0, start.length() - 1).append(Micros.SECOND + Math.floorMod(micros, Micros.SECOND));
        text.setCharAt(start.length() - 1, '.');
        return text.append('Z').toString();
    }

    long parse(String time) {
        int fraction = prefix.length();
        if (time.length() == fraction + FRACTION_DIGITS + 1 && time.startsWith(prefix) && time.endsWith("Z")) {
            return second * Micros.SECOND + Integer.parseUnsignedInt(time, fraction, fraction + FRACTION_DIGITS, 10);
        }
        long micros = Micros.of(Instant.parse(time));
        prefix(micros);
        return micros;
    }
}
