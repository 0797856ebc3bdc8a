package dev.oidproxy.audit.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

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

    /** False if the line begins otherwise, or may not be whole. */
    boolean read(Lines line) {
        if (line.isTorn() || line.isTooLong()) {
            return false;
        }
        boolean sameProcess = upToNumber.length > 0 && line.startsWith(upToNumber);
        return (sameProcess || readProxy(line)) && readNumber(line);
    }

    private boolean readProxy(Lines line) {
        int length = Math.min(line.length(), MAX_LENGTH);
        Matcher prefix = UP_TO_NUMBER.matcher(new String(line.bytes(), line.start(), length, ISO_8859_1));
        if (!prefix.lookingAt()) {
            return false;
        }
        upToNumber = prefix.group().getBytes(ISO_8859_1);
        proxy = prefix.group(1);
        return true;
    }

    private boolean readNumber(Lines line) {
        byte[] bytes = line.bytes();
        int at = line.start() + upToNumber.length;
        int limit = Math.min(line.start() + line.length(), at + MAX_DIGITS);
        n = 0;
        while (at < limit && bytes[at] >= '0' && bytes[at] <= '9') {
            n = 10 * n + bytes[at++] - '0';
        }
        return n > 0 && at < limit && bytes[at] == ',';
    }

    String proxy() {
        return proxy;
    }

    long n() {
        return n;
    }
}
