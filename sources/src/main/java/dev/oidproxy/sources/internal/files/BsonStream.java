package dev.oidproxy.sources.internal.files;

import dev.oidproxy.audit.internal.lists.BadFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.commons.io.function.IORunnable;
import org.bson.BSONException;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** BSON documents back to back, as mongodump writes them. */
final class BsonStream {
    /** How many bytes {@link #begins} needs. */
    static final int SIGNATURE = 5;

    private static final int EMPTY_DOCUMENT = 5;

    /** MongoDB's largest document, with the room that it allows an oplog entry beyond that. */
    private static final int LARGEST_DOCUMENT = (16 << 20) + (16 << 10);

    /** Stands in an archive where a document's length would. */
    private static final int TERMINATOR = -1;

    private final InputStream in;
    private final String name;
    private long start;
    private long position;

    /** @param position how many bytes of the file came before */
    BsonStream(InputStream in, String name, long position) {
        this.in = in;
        this.name = name;
        this.position = position;
    }

    /** No text begins so: the fourth byte of a length that BSON allows is 0 or 1. */
    static boolean begins(byte[] first) {
        return first.length == SIGNATURE
                && isLength(length(first))
                && BsonType.findByValue(first[4]) != null
                && (first[4] == 0) == (length(first) == EMPTY_DOCUMENT);
    }

    /** Does the work, and gives the place if a document turns out to be damaged when it is looked into. */
    void reading(IORunnable work) throws IOException {
        try {
            work.run();
        } catch (BSONException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw bad("the document that begins here is damaged");
        }
    }

    /** Null at the end of the file. */
    @Nullable
    RawBsonDocument next() throws IOException {
        byte[] prefix = prefix();
        return prefix.length == 0 ? null : body(prefix);
    }

    /** Null at the terminator that ends a block of an archive. */
    @Nullable
    RawBsonDocument nextInBlock() throws IOException {
        byte[] prefix = prefix();
        return prefix.length == Integer.BYTES && length(prefix) == TERMINATOR ? null : body(prefix);
    }

    /** Blames the document that was read last. */
    BadFile bad(String reason) {
        return BadFile.atByte(name, start, reason);
    }

    private byte[] prefix() throws IOException {
        start = position;
        byte[] prefix = in.readNBytes(Integer.BYTES);
        position += prefix.length;
        return prefix;
    }

    private RawBsonDocument body(byte[] prefix) throws IOException {
        if (prefix.length < Integer.BYTES) {
            throw bad("the file is cut short here");
        }
        int length = length(prefix);
        if (!isLength(length)) {
            throw bad("no BSON document begins here");
        }
        byte[] document = Arrays.copyOf(prefix, length);
        position += in.readNBytes(document, Integer.BYTES, length - Integer.BYTES);
        if (position < start + length) {
            throw bad("the file is cut short in the document that begins here");
        }
        return new RawBsonDocument(document);
    }

    private static int length(byte[] prefix) {
        return ByteBuffer.wrap(prefix).order(ByteOrder.LITTLE_ENDIAN).getInt();
    }

    private static boolean isLength(int length) {
        return length >= EMPTY_DOCUMENT && length <= LARGEST_DOCUMENT;
    }
}
