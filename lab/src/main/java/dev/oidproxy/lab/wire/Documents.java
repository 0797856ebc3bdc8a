package dev.oidproxy.lab.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.bson.BsonBinary;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;

/** Documents as exact bytes. A {@link RawBsonDocument} is sent as it is, however malformed. */
public final class Documents {
    private static final BsonDocumentCodec CODEC = new BsonDocumentCodec();

    private Documents() {}

    /** Parses Extended JSON, after filling in the arguments as {@link String#format} does. */
    @SuppressWarnings("AnnotateFormatMethod")
    public static BsonDocument json(String format, Object... arguments) {
        return BsonDocument.parse(format.formatted(arguments));
    }

    public static byte[] bytes(BsonDocument document) {
        if (document instanceof RawBsonDocument raw) {
            ByteBuffer view = raw.getByteBuffer().asNIO();
            return take(view, view.remaining());
        }
        BasicOutputBuffer out = new BasicOutputBuffer(128);
        try (BsonBinaryWriter writer = new BsonBinaryWriter(out)) {
            CODEC.encode(writer, document, EncoderContext.builder().build());
        }
        return Arrays.copyOf(out.getInternalBuffer(), out.getSize());
    }

    /** The fields of all the parts in one document, which is the way to repeat a name. */
    public static RawBsonDocument join(BsonDocument... parts) {
        BasicOutputBuffer out = new BasicOutputBuffer();
        out.writeInt32(0);
        for (BsonDocument part : parts) {
            byte[] bytes = bytes(part);
            out.writeBytes(bytes, 4, bytes.length - 5);
        }
        out.writeByte(0);
        out.writeInt32(0, out.getSize());
        return new RawBsonDocument(out.getInternalBuffer(), 0, out.getSize());
    }

    /** The document with one more field, {@code pad}, that brings it to exactly {@code size} bytes. */
    public static RawBsonDocument padded(BsonDocument document, int size) {
        int unpadded = bytes(join(document, pad(0))).length;
        return join(document, pad(size - unpadded));
    }

    private static BsonDocument pad(int length) {
        return new BsonDocument("pad", new BsonBinary(new byte[length]));
    }

    static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static RawBsonDocument read(ByteBuffer in) {
        return new RawBsonDocument(take(in, in.getInt(in.position())));
    }

    static String readName(ByteBuffer in) {
        int length = 0;
        while (in.get(in.position() + length) != 0) {
            length++;
        }
        return new String(take(in, length + 1), 0, length, StandardCharsets.UTF_8);
    }

    static byte[] take(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
