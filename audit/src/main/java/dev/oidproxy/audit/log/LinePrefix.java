package dev.oidproxy.audit.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a line's process and number without parsing it, if it begins as {@link LineEncoder} begins every line. */
final class LinePrefix {
    private static final Pattern UP_TO_NUMBER =
            Pattern.compile("\\{\"v\":" + LineEncoder.FORMAT + ",\"proxy\":\"([\\w.-]+)\",\"n\":");
    private static final int MAX_LENGTH = 128;
    private static final int MAX_DIGITS = 18;

    private byte[] upToNumber = {};
    private String proxy = "";
    private long n;
    private int end;
    private boolean leadingZero;

    /** False if the line begins otherwise, or may not be whole. */
    boolean read(Lines line) {
        return !line.isTorn() && !line.isTooLong() && read(line.bytes(), line.start(), line.length());
    }

    boolean read(byte[] bytes, int start, int length) {
        int known = upToNumber.length;
        boolean sameProcess =
                known > 0 && length >= known && Arrays.equals(bytes, start, start + known, upToNumber, 0, known);
        return (sameProcess || readProxy(bytes, start, length))
                && readNumber(bytes, start + upToNumber.length, start + length);
    }

    private boolean readProxy(byte[] bytes, int start, int length) {
        Matcher prefix = UP_TO_NUMBER.matcher(new String(bytes, start, Math.min(length, MAX_LENGTH), ISO_8859_1));
        if (!prefix.lookingAt()) {
            return false;
        }
        upToNumber = prefix.group().getBytes(ISO_8859_1);
        proxy = prefix.group(1);
        return true;
    }

    private boolean readNumber(byte[] bytes, int from, int lineEnd) {
        int limit = Math.min(lineEnd, from + MAX_DIGITS);
        int at = from;
        long number = 0;
        while (at < limit && bytes[at] >= '0' && bytes[at] <= '9') {
            number = 10 * number + bytes[at++] - '0';
        }
        n = number;
        end = at;
        leadingZero = number > 0 && bytes[from] == '0';
        return number > 0 && at < limit && bytes[at] == ',';
    }

    /** Where the comma after the number is. */
    int end() {
        return end;
    }

    /** Whether a parser would take the number as it is spelt. */
    boolean isJson() {
        return !leadingZero;
    }

    String proxy() {
        return proxy;
    }

    long n() {
        return n;
    }
}
