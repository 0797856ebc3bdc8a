package dev.oidproxy.codec;

import static dev.oidproxy.codec.UnreadableException.malformed;

import dev.oidproxy.codec.UnreadableException.Problem;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;

/**
 * OP_COMPRESSED. Messages are expanded with a rebuilt header, which is what a checksum inside covers. Buffers must be
 * direct.
 *
 * <pre>
 * 0 header   16 original opcode   20 expanded size, less the header   24 compressor   25 data
 * </pre>
 */
public final class Compression {
    private static final int OPCODE = 16;
    private static final int SIZE = 20;
    private static final int COMPRESSOR = 24;
    private static final int DATA = 25;

    private Compression() {}

    /** The names of the compressors that do not work in this process. A message that uses one cannot be read. */
    public static List<String> unavailable() {
        return Compressor.UNAVAILABLE.stream()
                .map(each -> each.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    /** Whether the message is long enough to be expanded at all. */
    public static boolean hasData(ByteBuffer head) {
        return head.limit() > DATA;
    }

    /** The length that the message claims to expand to. Its first {@link Message#HEAD_SIZE} bytes are enough. */
    public static int expandedLength(ByteBuffer head) {
        if (!hasData(head)) {
            throw malformed("a compressed message has no data");
        }
        long length = Header.SIZE + Integer.toUnsignedLong(head.getInt(SIZE));
        if (length > Header.MAX_LENGTH) {
            throw new UnreadableException(
                    Problem.OVERSIZED,
                    "a compressed message claims " + length + " bytes; the limit is " + Header.MAX_LENGTH);
        }
        return (int) length;
    }

    /** Fills {@code out}, whose limit is {@link #expandedLength}. */
    public static void expand(ByteBuffer message, ByteBuffer out) {
        int size = out.limit() - Header.SIZE;
        int yielded = Compressor.withId(message.get(COMPRESSOR))
                .expand(message.slice(DATA, message.limit() - DATA), out.slice(Header.SIZE, size));
        if (yielded != size) {
            throw malformed("a compressed message yields less than it claims");
        }
        Header outer = Header.of(message);
        new Header(out.limit(), outer.requestId(), outer.responseTo(), message.getInt(OPCODE)).writeTo(out);
    }

    /** The most that a message of this length can take once compressed; snappy's worst case is the largest. */
    public static int bound(int length) {
        return DATA + length + length / 6 + 128;
    }

    /**
     * Compresses {@code plain} the way {@code model} was compressed, since a server replies with its request's
     * compressor.
     *
     * @return the length of the message in {@code out}, which has room for {@link #bound}
     */
    public static int compressLike(ByteBuffer model, ByteBuffer plain, ByteBuffer out) {
        Compressor compressor = Compressor.withId(model.get(COMPRESSOR));
        int size = plain.limit() - Header.SIZE;
        int length = DATA + compressor.compress(plain.slice(Header.SIZE, size), out.slice(DATA, out.limit() - DATA));
        Header inner = Header.of(plain);
        new Header(length, inner.requestId(), inner.responseTo(), Header.OP_COMPRESSED).writeTo(out);
        out.putInt(OPCODE, inner.opcode()).putInt(SIZE, size).put(COMPRESSOR, compressor.id);
        return length;
    }
}
