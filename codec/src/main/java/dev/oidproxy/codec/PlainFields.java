package dev.oidproxy.codec;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * Hurries past the fields that tell nothing of a document's id, which is most of the work on a batch. It never
 * judges: at anything in doubt it stops, and a {@link Field} takes that one step.
 */
final class PlainFields {
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = LOW_BITS << 7;
    private static final int DOUBT = Integer.MAX_VALUE;
    private static final int[] SIZES =
            IntStream.range(0, 256).map(type -> Bson.fixedSize((byte) type)).toArray();

    private PlainFields() {}

    /** Returns the start of a field, or the terminator. Those before it are sound, flat and not called {@code _id}. */
    static int skip(ByteBuffer bytes, int start, int terminator) {
        int lastWord = bytes.limit() - Long.BYTES;
        int field = start;
        while (field < terminator && field <= lastWord) {
            // One read gives the type and the first seven letters of the name.
            long word = bytes.getLong(field);
            byte type = (byte) word;
            if ((int) (word >>> Byte.SIZE) == Bson.ID_NAME) {
                break;
            }
            int at = field;
            while (zeros(word) == 0) {
                at += Long.BYTES;
                if (at > lastWord) {
                    return field;
                }
                word = bytes.getLong(at);
            }
            int value = at + (Long.numberOfTrailingZeros(zeros(word)) >>> 3) + 1;
            int size = SIZES[type & 0xff];
            int end = size == Bson.VARIES ? sizedEnd(bytes, type, value, terminator) : value + size;
            if (end > terminator) {
                break;
            }
            field = end;
        }
        return field;
    }

    /** The lowest bit that is set lies in the word's first zero byte. */
    private static long zeros(long word) {
        return (word - LOW_BITS) & ~word & HIGH_BITS;
    }

    private static int sizedEnd(ByteBuffer bytes, byte type, int value, int terminator) {
        int room = terminator - value - Integer.BYTES;
        int size = room < 1 ? 0 : bytes.getInt(value);
        if (size < 1 || size > room) {
            return DOUBT;
        }
        int end = value + Integer.BYTES + size;
        if (type == Bson.BINARY) {
            // Its size leaves out the subtype.
            return end + 1;
        }
        return type == Bson.STRING && bytes.get(end - 1) == 0 ? end : DOUBT;
    }
}
