package dev.oidproxy.audit.log;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** A stream's lines as bytes, in place. Unlike {@code BufferedReader} it is bounded, and tells a torn last line. */
final class Lines {
    private final InputStream in;
    private final int maxLength;
    private byte[] bytes = new byte[16 * 1024];
    private int filled;
    private int start;
    private int end = -1;
    private long number;
    private boolean tooLong;
    private boolean torn;

    Lines(InputStream in, int maxLength) {
        this.in = in;
        this.maxLength = maxLength;
    }

    /** Moves to the next line. The rest of a line that is too long is passed over only now. */
    boolean next() throws IOException {
        while (tooLong) {
            advance();
        }
        number++;
        return !torn && advance();
    }

    private boolean advance() throws IOException {
        start = tooLong ? end : end + 1;
        tooLong = false;
        end = start;
        while (true) {
            int at = end;
            while (at < filled && bytes[at] != '\n') {
                at++;
            }
            end = at;
            if (end < filled) {
                return true;
            }
            if (length() > maxLength) {
                tooLong = true;
                return true;
            }
            if (!fill()) {
                torn = true;
                return length() > 0;
            }
        }
    }

    private boolean fill() throws IOException {
        System.arraycopy(bytes, start, bytes, 0, filled - start);
        filled -= start;
        end -= start;
        start = 0;
        if (filled == bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.min(2 * filled, maxLength + 1));
        }
        int read = in.read(bytes, filled, bytes.length - filled);
        filled += Math.max(read, 0);
        return read >= 0;
    }

    byte[] bytes() {
        return bytes;
    }

    int start() {
        return start;
    }

    int length() {
        return end - start;
    }

    /** Counts from 1. */
    long number() {
        return number;
    }

    boolean isTooLong() {
        return tooLong;
    }

    /** Whether the stream ended before the line did. */
    boolean isTorn() {
        return torn;
    }

    boolean isBlank() {
        for (int i = start; i < end; i++) {
            if (!Character.isWhitespace(bytes[i])) {
                return false;
            }
        }
        return true;
    }
}
