package dev.oidproxy.codec;

import static dev.oidproxy.codec.UnreadableException.malformed;

import java.nio.ByteBuffer;

/** BSON's type numbers, and where things end. Every length is checked against its container before it is used. */
public final class Bson {
    public static final byte ABSENT = 0;
    public static final byte DOUBLE = 1;
    public static final byte STRING = 2;
    public static final byte DOCUMENT = 3;
    public static final byte ARRAY = 4;
    public static final byte BINARY = 5;
    public static final byte UNDEFINED = 6;
    public static final byte OBJECT_ID = 7;
    public static final byte BOOLEAN = 8;
    public static final byte DATE = 9;
    public static final byte NULL = 10;
    public static final byte REGEX = 11;
    public static final byte DB_POINTER = 12;
    public static final byte JAVASCRIPT = 13;
    public static final byte SYMBOL = 14;
    public static final byte JAVASCRIPT_WITH_SCOPE = 15;
    public static final byte INT32 = 16;
    public static final byte TIMESTAMP = 17;
    public static final byte INT64 = 18;
    public static final byte DECIMAL = 19;
    public static final byte MAX_KEY = 127;
    public static final byte MIN_KEY = -1;

    static final int EMPTY_DOCUMENT_SIZE = 5;
    static final int OBJECT_ID_SIZE = 12;

    /** Servers refuse a whole command that nests deeper. */
    static final int MAX_DEPTH = 201;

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

    static int valueEnd(ByteBuffer bytes, byte type, int start, int limit) {
        int end = switch (type) {
            case UNDEFINED, NULL, MAX_KEY, MIN_KEY -> start;
            case BOOLEAN -> start + 1;
            case INT32 -> start + 4;
            case DOUBLE, DATE, TIMESTAMP, INT64 -> start + 8;
            case OBJECT_ID -> start + OBJECT_ID_SIZE;
            case DECIMAL -> start + 16;
            case STRING, JAVASCRIPT, SYMBOL -> sizedEnd(bytes, start, limit, 1, 4);
            case DOCUMENT, ARRAY, JAVASCRIPT_WITH_SCOPE -> documentEnd(bytes, start, limit);
            case BINARY -> start + 5 + size(bytes, start, limit, 0);
            case DB_POINTER -> sizedEnd(bytes, start, limit, 1, 4) + OBJECT_ID_SIZE;
            case REGEX -> cstringEnd(bytes, cstringEnd(bytes, start, limit), limit);
            default -> throw malformed("a field has an unknown type");
        };
        if (end > limit) {
            throw malformed("a value runs past its document");
        }
        return end;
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
