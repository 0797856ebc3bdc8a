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
        return prefix(micros)
                + Long.toString(Micros.SECOND + Math.floorMod(micros, Micros.SECOND))
                        .substring(1) + "Z";
    }

    long parse(String text) {
        int fraction = prefix.length();
        if (text.length() == fraction + FRACTION_DIGITS + 1 && text.startsWith(prefix) && text.endsWith("Z")) {
            return second * Micros.SECOND + Integer.parseUnsignedInt(text, fraction, fraction + FRACTION_DIGITS, 10);
        }
        long micros = Micros.of(Instant.parse(text));
        prefix(micros);
        return micros;
    }
}
