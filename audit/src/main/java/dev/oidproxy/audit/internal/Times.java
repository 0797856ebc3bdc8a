package dev.oidproxy.audit.internal;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Moments and periods as findings and reports write them, in UTC. */
public final class Times {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    private Times() {}

    public static String time(Instant time) {
        return TIME.format(time);
    }

    public static String period(Instant from, Instant to) {
        String start = time(from);
        String end = time(to);
        if (start.equals(end)) {
            return start;
        }
        int date = start.indexOf(' ') + 1;
        return start + " to " + (start.regionMatches(0, end, 0, date) ? end.substring(date) : end);
    }
}
