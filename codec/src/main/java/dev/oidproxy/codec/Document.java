package dev.oidproxy.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A BSON document or array, in place. Its own size has been checked; its fields are checked as they are walked. */
public final class Document {
    /** Direct, as messages are: code that has met one kind of buffer only is compiled without a test for the other. */
    public static final Document EMPTY = new Document(
            ByteBuffer.allocateDirect(Bson.EMPTY_DOCUMENT_SIZE)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(0, Bson.EMPTY_DOCUMENT_SIZE),
            0);

    final ByteBuffer bytes;
    final int start;

    Document(ByteBuffer bytes, int start) {
        this.bytes = bytes;
        this.start = start;
    }

    public static Document of(byte[] bson) {
        return at(ByteBuffer.wrap(bson).order(ByteOrder.LITTLE_ENDIAN), 0, bson.length);
    }

    static Document at(ByteBuffer bytes, int start, int limit) {
        Bson.documentEnd(bytes, start, limit);
        return new Document(bytes, start);
    }

    public int size() {
        return bytes.getInt(start);
    }

    /** A cursor that stands before the first field. */
    public Field fields() {
        return new Field(bytes).open(start);
    }

    /** The first field; absent if there is none. */
    public Field first() {
        Field field = fields();
        field.next();
        return field;
    }

    /** The first field of this name; absent if there is none. */
    public Field get(String name) {
        Field field = fields();
        field.seek(name);
        return field;
    }

    /** A 64-bit FNV-1a hash of the bytes. Logs hold it, so it must stay the same between releases. */
    public long fingerprint() {
        long hash = 0xcbf29ce484222325L;
        int end = start + size();
        for (int i = start; i < end; i++) {
            hash = (hash ^ (bytes.get(i) & 0xff)) * 0x100000001b3L;
        }
        return hash;
    }

    public byte[] toByteArray() {
        byte[] copy = new byte[size()];
        bytes.get(start, copy);
        return copy;
    }
}
