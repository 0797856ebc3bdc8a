package dev.oidproxy.sources.internal.live;

import dev.oidproxy.objectid.Oid;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.bson.BsonBinaryReader;
import org.jspecify.annotations.Nullable;

/**
 * As a server sends them to us, the inserts of a batch are the same bytes but for the ObjectId that ends each. Comparing
 * those takes a fraction of the time that reading their fields does.
 */
final class BatchPattern {
    private static final byte[] ID_FIELD = {7, '_', 'i', 'd', 0};

    /** The id, and the ends of its document and of the operation. */
    private static final int TAIL = 14;

    private final byte[] bytes;
    private final ByteBuffer view;
    private @Nullable Ids model;
    private int start;
    private int length;

    /** @param bytes those in which a reader's positions lie */
    BatchPattern(byte[] bytes) {
        this.bytes = bytes;
        this.view = ByteBuffer.wrap(bytes);
    }

    /** Takes note of an operation that was read field by field. */
    void learn(@Nullable Ids id, int from, int to) {
        int idAt = to - TAIL;
        boolean endsInId = id != null
                && id.first() != null
                && Arrays.equals(bytes, idAt - ID_FIELD.length, idAt, ID_FIELD, 0, ID_FIELD.length)
                && oidAt(idAt).equals(id.first());
        model = endsInId ? id : null;
        start = from;
        length = idAt - from;
    }

    /** Takes the operation before which the reader stands, if it is like the last. */
    @Nullable
    Ids match(BsonBinaryReader reader) {
        int at = reader.getBsonInput().getPosition();
        if (model == null
                || at + length + TAIL > bytes.length
                || !Arrays.equals(bytes, at, at + length, bytes, start, start + length)) {
            return null;
        }
        reader.skipValue();
        return new Ids(model.ns(), model.type(), oidAt(at + length), 1);
    }

    private Oid oidAt(int at) {
        return new Oid(Integer.toUnsignedLong(view.getInt(at)), view.getLong(at + Integer.BYTES));
    }
}
