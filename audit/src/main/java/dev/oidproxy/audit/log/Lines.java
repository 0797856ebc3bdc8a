package dev.oidproxy.audit.log;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A stream's lines as bytes, in place. Unlike {@code BufferedReader} it is bounded, and tells a torn last line. A line
 * comes without its line end, and without a byte-order mark or zero bytes before it.
 */
final class Lines {
    private static final int MAX_LENGTH = 1 << 20;
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;

    private final InputStream in;
    private byte[] bytes = new byte[64 * 1024];
    private long dropped;
    private int filled;
    private int start;
    private int end = -1;
    private int length;
    private long number;
    private boolean tooLong;
    private boolean torn;

    Lines(InputStream in) {
        this.in = in;
    }

    /** Moves to the next line. The rest of a line that is too long is passed over only now. */
    boolean next() throws IOException {
        while (tooLong) {
            advance();
        }
        number++;
        if (torn || !advance()) {
            return false;
        }
        trim();
        return true;
    }

    /** Makes the next line the one that an earlier reading found at this {@link #offset}, which lies ahead. */
    void skipTo(long offset, long itsNumber) throws IOException {
        number = itsNumber - 1;
        tooLong = false;
        if (offset > dropped + filled) {
            try {
                in.skipNBytes(offset - dropped - filled);
            } catch (EOFException cutMeanwhile) {
                torn = true;
            }
            dropped = offset;
            filled = 0;
        }
        end = (int) Math.max(-1, offset - dropped - 1);
    }

    private boolean advance() throws IOException {
        start = tooLong ? end : end + 1;
        tooLong = false;
        end = start;
        while (true) {
            // A file that was truncated under its writer, as logrotate's copytruncate does, begins with a hole.
            while (start < filled && bytes[start] == 0) {
                end = ++start;
            }
            end = newlineFrom(end);
            if (end < filled) {
                return true;
            }
            if (end - start > MAX_LENGTH) {
                tooLong = true;
                return true;
            }
            if (!fill()) {
                torn = true;
                return end > start;
            }
        }
    }

    /** Eight bytes at a time, since every byte of a log passes here twice. Gives {@code filled} if there is none. */
    private int newlineFrom(int from) {
        int at = from;
        for (; at <= filled - Long.BYTES; at += Long.BYTES) {
            long zeroAtNewline = (long) WORDS.get(bytes, at) ^ ('\n' * EACH_BYTE);
            long found = (zeroAtNewline - EACH_BYTE) & ~zeroAtNewline & (EACH_BYTE << 7);
            if (found != 0) {
                return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        while (at < filled && bytes[at] != '\n') {
            at++;
        }
        return at;
    }

    private boolean fill() throws IOException {
        System.arraycopy(bytes, start, bytes, 0, filled - start);
        dropped += start;
        filled -= start;
        end -= start;
        start = 0;
        if (filled == bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.min(2 * filled, MAX_LENGTH + 1));
        }
        int read = in.read(bytes, filled, bytes.length - filled);
        filled += Math.max(read, 0);
        return read >= 0;
    }

    /** Any line may have a mark, since files may have been joined. */
    private void trim() {
        length = end - start;
        if (startsWith(BYTE_ORDER_MARK)) {
            start += BYTE_ORDER_MARK.length;
            length -= BYTE_ORDER_MARK.length;
        }
        while (length > 0 && bytes[start + length - 1] == '\r') {
            length--;
        }
    }

    private boolean startsWith(byte[] prefix) {
        return length >= prefix.length && Arrays.equals(bytes, start, start + prefix.length, prefix, 0, prefix.length);
    }

    byte[] bytes() {
        return bytes;
    }

    int start() {
        return start;
    }

    int length() {
        return length;
    }

    /** Where in the stream it begins. */
    long offset() {
        return dropped + start;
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
        for (int i = start; i < start + length; i++) {
            if (!Character.isWhitespace(bytes[i])) {
                return false;
            }
        }
        return true;
    }
}
