package dev.oidproxy.codec;

import static dev.oidproxy.codec.UnreadableException.malformed;

import java.nio.ByteBuffer;

/** BSON's type numbers, and where things end. Every length is checked against its container before it is used. */
public final class Bson {
    public static final byte ABSENT = 0;
    static final byte DOUBLE = 1;
    static final byte STRING = 2;
    public static final byte DOCUMENT = 3;
    public static final byte ARRAY = 4;
    static final byte BINARY = 5;
    static final byte UNDEFINED = 6;
    public static final byte OBJECT_ID = 7;
    static final byte BOOLEAN = 8;
    public static final byte DATE = 9;
    static final byte NULL = 10;
    static final byte REGEX = 11;
    static final byte DB_POINTER = 12;
    static final byte JAVASCRIPT = 13;
    static final byte SYMBOL = 14;
    static final byte JAVASCRIPT_WITH_SCOPE = 15;
    static final byte INT32 = 16;
    static final byte TIMESTAMP = 17;
    static final byte INT64 = 18;
    static final byte DECIMAL = 19;
    public static final byte MAX_KEY = 127;
    public static final byte MIN_KEY = -1;

    static final int EMPTY_DOCUMENT_SIZE = 5;
    static final int OBJECT_ID_SIZE = 12;
    static final int VARIES = -1;

    /** Servers refuse a whole command that nests deeper. */
    static final int MAX_DEPTH = 201;

    /** The name {@code _id} with its zero, as a little-endian number. */
    static final int ID_NAME = '_' | 'i' << 8 | 'd' << 16;

    private Bson() {}

    /** The index after the document that starts at {@code start} and must end by {@code limit}. */
    static int documentEnd(ByteBuffer bytes, int start, int limit) {
        return sizedEnd(bytes, start, limit, EMPTY_DOCUMENT_SIZE, 0);
    }

    /** The index after the zero that ends a name. */
    static int cstringEnd(ByteBuffer bytes, int start, int limit) {
        for (int i = start; i < limit; i++) {
            if (bytes.get(i) == 0) {
                return i + 1;
            }
        }
        throw malformed("a name has no end");
    }

    /** The size of every value of this type, or {@link #VARIES}. */
    static int fixedSize(byte type) {
        return switch (type) {
            case UNDEFINED, NULL, MAX_KEY, MIN_KEY -> 0;
            case BOOLEAN -> 1;
            case INT32 -> 4;
            case DOUBLE, DATE, TIMESTAMP, INT64 -> 8;
            case OBJECT_ID -> OBJECT_ID_SIZE;
            case DECIMAL -> 16;
            default -> VARIES;
        };
    }

    static int valueEnd(ByteBuffer bytes, byte type, int start, int limit) {
        int size = fixedSize(type);
        int end = size == VARIES ? variableEnd(bytes, type, start, limit) : start + size;
        if (end > limit) {
            throw malformed("a value runs past its document");
        }
        return end;
    }

    private static int variableEnd(ByteBuffer bytes, byte type, int start, int limit) {
        return switch (type) {
            case STRING, JAVASCRIPT, SYMBOL -> sizedEnd(bytes, start, limit, 1, 4);
            case DOCUMENT, ARRAY, JAVASCRIPT_WITH_SCOPE -> documentEnd(bytes, start, limit);
            case BINARY -> start + 5 + size(bytes, start, limit, 0);
            case DB_POINTER -> sizedEnd(bytes, start, limit, 1, 4) + OBJECT_ID_SIZE;
            case REGEX -> cstringEnd(bytes, cstringEnd(bytes, start, limit), limit);
            default -> throw malformed("a field has an unknown type");
        };
    }

    /** For strings and documents, which start with their size and end in a zero. */
    private static int sizedEnd(ByteBuffer bytes, int start, int limit, int minimum, int uncounted) {
        int end = start + uncounted + size(bytes, start, limit, minimum);
        if (end > limit || bytes.get(end - 1) != 0) {
            throw malformed("a string or document does not end where its size says");
        }
        return end;
    }

    static int size(ByteBuffer bytes, int at, int limit, int minimum) {
        int size = limit - at < Integer.BYTES ? -1 : bytes.getInt(at);
        if (size < minimum || size > limit - at) {
            throw malformed("a size does not fit its container");
        }
        return size;
    }
}
