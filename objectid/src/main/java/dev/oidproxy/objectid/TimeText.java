package dev.oidproxy.objectid;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A time as people type it. */
public final class TimeText {
    private static final Pattern EPOCH = Pattern.compile("(@?)(-?[0-9]{1,16})(?:\\.([0-9]{1,9}))?");
    private static final Pattern CALENDAR = Pattern.compile("([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})"
            + "(?:(?:T| +)([0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]{1,9})?)?))?"
            + " *(Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)?");

    /** Epoch seconds have had at least so many digits since 1973; fewer are more likely 20260101 or 2026. */
    private static final int EPOCH_DIGITS = 9;

    /** Thousands of years from now as seconds, and 1973 as milliseconds. */
    private static final long LIKE_MILLISECONDS = 100_000_000_000L;

    private TimeText() {}

    /**
     * Reads a date with the year first, a date and time with or without an offset, or epoch seconds.
     *
     * @param zone for text that has no offset
     * @throws IllegalArgumentException with the reason, also for text that could mean two times
     */
    public static Instant parse(String text, ZoneId zone) {
        String plain = text.strip().toUpperCase(Locale.ROOT);
        Matcher epoch = EPOCH.matcher(plain);
        if (epoch.matches()) {
            return epoch(epoch);
        }
        Matcher calendar = CALENDAR.matcher(plain);
        if (!calendar.matches()) {
            throw new IllegalArgumentException("cannot read the time '" + text
                    + "'; write 2026-01-31, 2026-01-31T09:30:00+02:00 or epoch seconds");
        }
        try {
            return calendar(calendar, zone);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "there is no such time as '" + text + "'; the order is year, month, day", e);
        }
    }

    private static Instant epoch(Matcher epoch) {
        String digits = epoch.group(2);
        long seconds = Long.parseLong(digits);
        if (epoch.group(1).isEmpty() && seconds > 0 && digits.length() < EPOCH_DIGITS) {
            throw new IllegalArgumentException("'" + digits
                    + "' could be a date or epoch seconds; write a date as 2026-01-31, seconds as @" + digits);
        }
        if (Math.abs(seconds) >= LIKE_MILLISECONDS) {
            throw new IllegalArgumentException("'" + digits
                    + "' is out of range for epoch seconds; if that was milliseconds, drop the last three digits");
        }
        String fraction = epoch.group(3) == null ? "" : epoch.group(3);
        return Instant.ofEpochSecond(seconds, Long.parseLong((fraction + "000000000").substring(0, 9)));
    }

    private static Instant calendar(Matcher text, ZoneId zone) {
        LocalDate date = LocalDate.of(
                Integer.parseInt(text.group(1)), Integer.parseInt(text.group(2)), Integer.parseInt(text.group(3)));
        ZoneId where = text.group(5) == null ? zone : ZoneId.of(text.group(5));
        if (text.group(4) == null) {
            return date.atStartOfDay(where).toInstant();
        }
        String clock = text.group(4).replace(',', '.');
        LocalDateTime local = date.atTime(LocalTime.parse(clock.charAt(1) == ':' ? "0" + clock : clock));
        List<ZoneOffset> offsets = where.getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
            throw new IllegalArgumentException("in " + where + " the clocks change, so " + local
                    + (offsets.isEmpty() ? " never comes" : " comes twice") + "; give an offset such as +01:00");
        }
        return local.toInstant(offsets.get(0));
    }
}
