package dev.oidproxy.codec;

import dev.oidproxy.objectid.Oid;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the fields of a document. Past the last field it is absent. Reading a value of another type gives a
 * default, so look-ups chain without checks; moving onto a malformed field throws {@link UnreadableException}.
 */
public final class Field {
    /** Longer text is cut: every name that a server accepts is shorter. */
    private static final int MAX_TEXT = 256;

    private final ByteBuffer bytes;
    private int terminator;
    private byte type;
    private int start;
    private int value;
    private int end;

    Field(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    /** Moves before the first field of a document whose size has been checked. */
    Field open(int document) {
        terminator = document + bytes.getInt(document) - 1;
        end = document + Integer.BYTES;
        type = Bson.ABSENT;
        return this;
    }

    /** Moves before the field that starts there, so one cursor can go into a document and come back. */
    void skipTo(int field) {
        end = field;
    }

    public boolean next() {
        if (end == terminator) {
            type = Bson.ABSENT;
            return false;
        }
        start = end;
        type = bytes.get(start);
        value = Bson.cstringEnd(bytes, start + 1, terminator);
        end = Bson.valueEnd(bytes, type, value, terminator);
        return true;
    }

    /** Moves onto the next field only if it is an {@code _id} that holds an ObjectId, as drivers send first. */
    boolean nextIfObjectId() {
        if (terminator - end < IdInsertion.FIELD_SIZE
                || bytes.get(end) != Bson.OBJECT_ID
                || bytes.getInt(end + 1) != Bson.ID_NAME) {
            return false;
        }
        type = Bson.OBJECT_ID;
        start = end;
        end += IdInsertion.FIELD_SIZE;
        value = end - Bson.OBJECT_ID_SIZE;
        return true;
    }

    /** Whether no field of this document comes before. */
    boolean isFirstOf(int document) {
        return start == document + Integer.BYTES;
    }

    /** Like {@link #next}, but may pass over fields that are neither {@code _id} nor nested. */
    boolean nextOfNote() {
        end = PlainFields.skip(bytes, end, terminator);
        return next();
    }

    /** Moves on to the next field of this name. */
    public boolean seek(String name) {
        while (next()) {
            if (is(name)) {
                return true;
            }
        }
        return false;
    }

    /** Whether no field follows. */
    boolean isLast() {
        return end == terminator;
    }

    public byte type() {
        return type;
    }

    public boolean exists() {
        return type != Bson.ABSENT;
    }

    /** Whether the field has this name, which must be ASCII. */
    public boolean is(String name) {
        if (!exists() || value - start - 2 != name.length()) {
            return false;
        }
        for (int i = 0; i < name.length(); i++) {
            if (bytes.get(start + 1 + i) != name.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Whether the field's name is this number in decimal, as in an array. */
    boolean isIndex(int index) {
        int digit = value - 2;
        int rest = index;
        do {
            if (digit == start || bytes.get(digit--) != '0' + rest % 10) {
                return false;
            }
            rest /= 10;
        } while (rest > 0);
        return digit == start;
    }

    /** Empty if the field is absent. */
    public String name() {
        return exists() ? text(bytes, start + 1, value - 1) : "";
    }

    /** The value of a string or a symbol. */
    public @Nullable String text() {
        return type == Bson.STRING || type == Bson.SYMBOL ? text(bytes, value + Integer.BYTES, end - 1) : null;
    }

    public String text(String otherwise) {
        String text = text();
        return text == null ? otherwise : text;
    }

    /** The whole part of a number, or the milliseconds of a date. */
    public long number(long otherwise) {
        return switch (type) {
            case Bson.INT32 -> bytes.getInt(value);
            case Bson.INT64, Bson.DATE -> bytes.getLong(value);
            case Bson.DOUBLE -> (long) bytes.getDouble(value);
            default -> otherwise;
        };
    }

    /** The seconds of a BSON timestamp, which is how servers give a cluster time. */
    public long timestampSeconds(long otherwise) {
        return type == Bson.TIMESTAMP ? bytes.getLong(value) >>> Integer.SIZE : otherwise;
    }

    /** A boolean, or a number read as one. */
    public boolean flag(boolean otherwise) {
        return type == Bson.BOOLEAN ? bytes.get(value) != 0 : number(otherwise ? 1 : 0) != 0;
    }

    public @Nullable Oid oid() {
        return type == Bson.OBJECT_ID ? new Oid(oidSeconds(), oidTail()) : null;
    }

    /** Whether the value is a string of 24 hex digits. */
    boolean isHexId() {
        return type == Bson.STRING && bytes.getInt(value) == 25 && Oid.isHex(text(""));
    }

    /** The value of a document or an array; else an empty one. */
    public Document document() {
        return hasFields() ? new Document(bytes, value) : Document.EMPTY;
    }

    boolean hasFields() {
        return type == Bson.DOCUMENT || type == Bson.ARRAY;
    }

    long oidSeconds() {
        return Integer.toUnsignedLong(Integer.reverseBytes(bytes.getInt(value)));
    }

    long oidTail() {
        return Long.reverseBytes(bytes.getLong(value + Integer.BYTES));
    }

    int valueStart() {
        return value;
    }

    int size() {
        return end - start;
    }

    int hash() {
        int hash = 0;
        for (int i = start; i < end; i++) {
            hash = 31 * hash + bytes.get(i);
        }
        return hash;
    }

    /** Whether {@link #toByteArray} would give these. */
    boolean hasBytes(byte[] expected) {
        boolean same = expected.length == size();
        for (int i = 0; same && i < expected.length; i++) {
            same = bytes.get(start + i) == expected[i];
        }
        return same;
    }

    /** The type, the name and the value. */
    byte[] toByteArray() {
        byte[] copy = new byte[end - start];
        bytes.get(start, copy);
        return copy;
    }

    static String text(ByteBuffer bytes, int from, int to) {
        byte[] utf8 = new byte[Math.min(to - from, MAX_TEXT)];
        bytes.get(from, utf8);
        return new String(utf8, StandardCharsets.UTF_8);
    }
}
