package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Text;
import dev.oidproxy.objectid.Oid;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** JSON lines on their way to a file. It runs on an event loop for every insert, so plain ASCII makes no garbage. */
final class JsonBuffer {
    /** Longer text is cut, which bounds the length of a line. */
    static final int MAX_TEXT = 512;

    private static final int LONGEST_NUMBER = 20;

    private final Timestamps timestamps = new Timestamps();
    private byte[] bytes = new byte[8192];
    private int size;

    byte[] bytes() {
        return bytes;
    }

    int size() {
        return size;
    }

    void clear() {
        size = 0;
    }

    /** Begins an object that is a line or an array's element. */
    JsonBuffer begin() {
        if (size > 0 && bytes[size - 1] == '}') {
            put(',');
        }
        return put('{');
    }

    JsonBuffer name(String name) {
        if (bytes[size - 1] != '{') {
            put(',');
        }
        return put('"').ascii(name).put('"').put(':');
    }

    JsonBuffer number(String name, long value) {
        name(name);
        if (value < 0) {
            return ascii(Long.toString(value));
        }
        int digits = 1;
        for (long rest = value; rest >= 10; rest /= 10) {
            digits++;
        }
        return decimal(value, digits);
    }

    JsonBuffer numberUnlessZero(String name, long value) {
        return value == 0 ? this : number(name, value);
    }

    /** Left out when false. */
    JsonBuffer flag(String name, boolean value) {
        return value ? name(name).ascii("true") : this;
    }

    /** Left out when null. */
    JsonBuffer text(String name, @Nullable String value) {
        if (value == null) {
            return this;
        }
        name(name).put('"');
        int length = Math.min(value.length(), MAX_TEXT);
        reserve(length);
        for (int i = 0; i < length; i++) {
            char c = value.charAt(i);
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                return escaped(value.substring(0, length)).put('"');
            }
            bytes[size + i] = (byte) c;
        }
        size += length;
        return put('"');
    }

    JsonBuffer time(String name, long micros) {
        name(name).put('"').ascii(timestamps.prefix(micros));
        return decimal(Math.floorMod(micros, Micros.SECOND), Timestamps.FRACTION_DIGITS)
                .put('Z')
                .put('"');
    }

    JsonBuffer hex(String name, long value, int digits) {
        return name(name).put('"').hex(value, digits).put('"');
    }

    /** Left out when null. */
    JsonBuffer id(String name, @Nullable Oid id) {
        return id == null
                ? this
                : name(name).put('"').hex(id.seconds(), 8).hex(id.tail(), 16).put('"');
    }

    JsonBuffer put(char c) {
        reserve(1);
        bytes[size++] = (byte) c;
        return this;
    }

    private JsonBuffer escaped(String value) {
        // Strict parsers refuse half a surrogate pair, which a cut can leave; the round trip makes it a question mark.
        String whole = new String(value.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
        byte[] encoded = Text.printable(whole.replace("\\", "\\\\").replace("\"", "\\\""))
                .getBytes(StandardCharsets.UTF_8);
        reserve(encoded.length);
        System.arraycopy(encoded, 0, bytes, size, encoded.length);
        size += encoded.length;
        return this;
    }

    @SuppressWarnings("deprecation") // It keeps the low byte of each character: right for ASCII, and a plain copy.
    private JsonBuffer ascii(String text) {
        reserve(text.length());
        text.getBytes(0, text.length(), bytes, size);
        size += text.length();
        return this;
    }

    private JsonBuffer decimal(long value, int digits) {
        reserve(LONGEST_NUMBER);
        long rest = value;
        for (int i = size + digits - 1; i >= size; i--) {
            bytes[i] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        size += digits;
        return this;
    }

    private JsonBuffer hex(long value, int digits) {
        reserve(LONGEST_NUMBER);
        for (int shift = 4 * (digits - 1); shift >= 0; shift -= 4) {
            bytes[size++] = (byte) "0123456789abcdef".charAt((int) (value >>> shift) & 0xf);
        }
        return this;
    }

    private void reserve(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (size + more));
        }
    }
}
