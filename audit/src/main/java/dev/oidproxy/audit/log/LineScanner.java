package dev.oidproxy.audit.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.oidproxy.audit.Micros;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads values as {@link JsonBuffer} spells them, eight bytes at a time. Any other spelling makes it fail, after which
 * its answers mean nothing.
 */
final class LineScanner {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long TOP_BITS = EACH_BYTE << 7;
    private static final int MAX_DIGITS = 18;
    private static final int TEXTS = 256;

    /** Up to 16 bytes, as the two words that end where they end. */
    record Literal(int length, long last, long lastMask, long before, long beforeMask) {
        /** An apostrophe stands for a quotation mark. */
        static Literal of(String text) {
            byte[] bytes = new byte[2 * Long.BYTES];
            byte[] mask = new byte[bytes.length];
            int start = bytes.length - text.length();
            System.arraycopy(text.replace('\'', '"').getBytes(ISO_8859_1), 0, bytes, start, text.length());
            Arrays.fill(mask, start, mask.length, (byte) -1);
            return new Literal(
                    text.length(), word(bytes, Long.BYTES), word(mask, Long.BYTES), word(bytes, 0), word(mask, 0));
        }
    }

    /** The last {@code 2026-01-01T00:00} that a field had. */
    static final class Minute {
        private static final int LENGTH = 2 * Long.BYTES;
        private static final byte[] FIRST = "1970-01-01T00:00".getBytes(ISO_8859_1);

        private long head = word(FIRST, 0);
        private long tail = word(FIRST, Long.BYTES);
        private long micros;
    }

    private final @Nullable String[] texts = new String[TEXTS];
    private final byte[][] spellings = new byte[TEXTS][0];
    private byte[] bytes = {};
    private int at;
    private int end;
    private boolean failed;

    /** At least 16 bytes must come before {@code from}, since words are read backward from a literal's end. */
    void begin(byte[] line, int from, int to) {
        bytes = line;
        at = from;
        end = to;
        failed = false;
    }

    /** Whether all of the line was read, and as expected. */
    boolean succeeded() {
        return !failed && at == end;
    }

    void require(boolean holds) {
        failed |= !holds;
    }

    void pass(Literal literal) {
        failed |= !takes(literal);
    }

    /** Moves past the literal if it comes next. */
    boolean takes(Literal literal) {
        int after = at + literal.length;
        if (after > end || differs(literal, after)) {
            return false;
        }
        at = after;
        return true;
    }

    private boolean differs(Literal literal, int after) {
        long last = word(bytes, after - Long.BYTES) & literal.lastMask;
        long before = word(bytes, after - 2 * Long.BYTES) & literal.beforeMask;
        return ((last ^ literal.last) | (before ^ literal.before)) != 0;
    }

    /** One that is not negative. */
    long number() {
        byte[] line = bytes;
        int from = at;
        int to = from;
        int limit = Math.min(end, from + MAX_DIGITS);
        long value = 0;
        for (; to < limit && line[to] >= '0' && line[to] <= '9'; to++) {
            value = 10 * value + (line[to] - '0');
        }
        failed |= to == from || (line[from] == '0' && to > from + 1);
        at = to;
        return value;
    }

    /** Eight digits in lower case. */
    long hex() {
        if (!hasLeft(Long.BYTES)) {
            return 0;
        }
        long word = word(bytes, at);
        at += Long.BYTES;
        failed |= ((within(word, '0', '9') | within(word, 'a', 'f')) & ~word & TOP_BITS) != TOP_BITS;
        long value = (word & 15 * EACH_BYTE) + 9 * (word >>> 6 & EACH_BYTE);
        value = (value | value >>> 4) & 0x00ff00ff00ff00ffL;
        value = (value | value >>> 8) & 0x0000ffff0000ffffL;
        return (value | value >>> 16) & 0xffffffffL;
    }

    /** {@code 2026-01-01T00:00:00.000000Z}, in microseconds. */
    long time(Minute minute) {
        if (!hasLeft(Minute.LENGTH + ":00.000000Z".length())) {
            return 0;
        }
        if (word(bytes, at) != minute.head || word(bytes, at + Long.BYTES) != minute.tail) {
            learn(minute);
        }
        int rest = at + Minute.LENGTH;
        // The two digits of the second, and the six after its point.
        long digits = (word(bytes, rest + 1) & -1L << 48) | (word(bytes, rest + 2) & -1L >>> 16);
        failed |= (within(digits, '0', '9') & ~digits & TOP_BITS) != TOP_BITS;
        failed |= bytes[rest] != ':' || bytes[rest + 1] > '5' || bytes[rest + 3] != '.' || bytes[rest + 10] != 'Z';
        at = rest + 11;
        long value = digits & 15 * EACH_BYTE;
        value = (10 * (value >>> 8) + value) & 0x00ff00ff00ff00ffL;
        value = (100 * (value >>> 16) + value) & 0x0000ffff0000ffffL;
        return minute.micros + 10_000 * (value >>> 32) + (value & 0xffff);
    }

    private void learn(Minute minute) {
        String text = new String(bytes, at, Minute.LENGTH, ISO_8859_1);
        try {
            // It would also take 24:00 and a lower-case t, which are left to the full parser.
            Instant start = Instant.parse(text + ":00Z");
            if (start.toString().startsWith(text)) {
                minute.micros = Micros.of(start);
                minute.head = word(bytes, at);
                minute.tail = word(bytes, at + Long.BYTES);
                return;
            }
            failed = true;
        } catch (DateTimeException e) {
            failed = true;
        }
    }

    /** ASCII with no escapes, up to its closing quotation mark, which is passed. A recent text is not made anew. */
    String text() {
        byte[] line = bytes;
        int from = at;
        int to = from;
        int hash = 0;
        for (; to < end && line[to] != '"'; to++) {
            hash = 31 * hash + line[to];
        }
        if (to == end) {
            failed = true;
            return "";
        }
        at = to + 1;
        int slot = hash & (TEXTS - 1);
        String known = texts[slot];
        return known != null && Arrays.equals(line, from, to, spellings[slot], 0, spellings[slot].length)
                ? known
                : learn(slot, Arrays.copyOfRange(line, from, to));
    }

    private String learn(int slot, byte[] spelling) {
        for (byte each : spelling) {
            if (each < ' ' || each == '\\') {
                failed = true;
                return "";
            }
        }
        String text = new String(spelling, ISO_8859_1);
        spellings[slot] = spelling;
        texts[slot] = text;
        return text;
    }

    private boolean hasLeft(int length) {
        failed |= at + length > end;
        return !failed;
    }

    /** Sets the top bit of each ASCII byte that lies from low to high. */
    private static long within(long word, char low, char high) {
        return (word + (0x80 - low) * EACH_BYTE) & ~(word + (0x7f - high) * EACH_BYTE);
    }

    private static long word(byte[] bytes, int at) {
        return (long) WORDS.get(bytes, at);
    }
}
