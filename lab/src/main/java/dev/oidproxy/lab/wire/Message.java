package dev.oidproxy.lab.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.io.BasicOutputBuffer;

/**
 * One framed message of any opcode.
 *
 * @param payload all that follows the header
 */
@SuppressWarnings("ArrayRecordComponent")
public record Message(int requestId, int responseTo, int opCode, byte[] payload) {
    static final int OP_REPLY = 1;
    private static final int OP_INSERT = 2002;
    private static final int OP_QUERY = 2004;
    public static final int OP_COMPRESSED = 2012;
    public static final int OP_MSG = 2013;
    static final int HEADER_SIZE = 16;

    /** The original opcode, the uncompressed size and the compressor's id. */
    private static final int COMPRESSED_PREFIX = 9;

    /** Flags, cursor id, starting position and document count. */
    private static final int REPLY_PREFIX = 20;

    private static final int AWAIT_CAPABLE = 8;

    /** A command as OP_QUERY. */
    public static Message query(int requestId, String database, BsonDocument command) {
        BasicOutputBuffer out = new BasicOutputBuffer();
        out.writeInt32(0);
        out.writeCString(database + ".$cmd");
        out.writeInt32(0);
        out.writeInt32(-1);
        out.writeBytes(Documents.bytes(command));
        return new Message(requestId, 0, OP_QUERY, out.toByteArray());
    }

    public static Message legacyInsert(int requestId, String namespace, List<? extends BsonDocument> documents) {
        BasicOutputBuffer out = new BasicOutputBuffer();
        out.writeInt32(0);
        out.writeCString(namespace);
        documents.forEach(document -> out.writeBytes(Documents.bytes(document)));
        return new Message(requestId, 0, OP_INSERT, out.toByteArray());
    }

    /** A server's uncompressed answer to this request: OP_REPLY to OP_QUERY, else OP_MSG. */
    public Message answer(int replyId, BsonDocument body) {
        if (expanded().opCode != OP_QUERY) {
            return OpMsg.of(body).encode(replyId, requestId);
        }
        BasicOutputBuffer out = new BasicOutputBuffer();
        out.writeInt32(AWAIT_CAPABLE);
        out.writeInt64(0);
        out.writeInt32(0);
        out.writeInt32(1);
        out.writeBytes(Documents.bytes(body));
        return new Message(replyId, requestId, OP_REPLY, out.toByteArray());
    }

    public int size() {
        return HEADER_SIZE + payload.length;
    }

    public byte[] bytes() {
        return Documents.littleEndian(new byte[size()])
                .putInt(size())
                .putInt(requestId)
                .putInt(responseTo)
                .putInt(opCode)
                .put(payload)
                .array();
    }

    public Message compressed(Compressor compressor) {
        return wrapped(payload.length, compressor.id(), compressor.compress(payload));
    }

    /** OP_COMPRESSED around this message's opcode, with any claims and contents. */
    public Message wrapped(int claimedSize, int compressorId, byte[] packed) {
        byte[] wrapped = new byte[COMPRESSED_PREFIX + packed.length];
        ByteBuffer out = Documents.littleEndian(wrapped);
        out.putInt(opCode).putInt(claimedSize).put((byte) compressorId).put(packed);
        return new Message(requestId, responseTo, OP_COMPRESSED, wrapped);
    }

    public Optional<Compressor> compressor() {
        return opCode == OP_COMPRESSED
                ? Optional.of(Compressor.withId(payload[COMPRESSED_PREFIX - 1]))
                : Optional.empty();
    }

    /** The message inside OP_COMPRESSED; any other message is returned as it is. */
    public Message expanded() {
        if (opCode != OP_COMPRESSED) {
            return this;
        }
        ByteBuffer in = Documents.littleEndian(payload);
        int inner = in.getInt();
        int size = in.getInt();
        byte[] packed = Arrays.copyOfRange(payload, COMPRESSED_PREFIX, payload.length);
        return new Message(
                requestId, responseTo, inner, Compressor.withId(in.get()).expand(packed, size));
    }

    /** The flags of OP_MSG, OP_QUERY or OP_REPLY, compressed or not. */
    public int flags() {
        return Documents.littleEndian(expanded().payload).getInt();
    }

    /** Whether this is an OP_MSG after which its sender goes on without waiting. */
    public boolean moreToCome() {
        Message plain = expanded();
        return plain.opCode == OP_MSG && (plain.flags() & OpMsg.MORE_TO_COME) != 0;
    }

    /** The command or reply of OP_MSG, OP_QUERY or OP_REPLY, compressed or not. */
    public RawBsonDocument body() {
        Message plain = expanded();
        ByteBuffer in = Documents.littleEndian(plain.payload);
        return switch (plain.opCode) {
            case OP_MSG -> OpMsg.decode(plain).body();
            case OP_REPLY -> Documents.read(in.position(REPLY_PREFIX));
            case OP_QUERY -> {
                Documents.readName(in.position(4));
                yield Documents.read(in.position(in.position() + 8));
            }
            default -> throw new IllegalStateException("opcode " + plain.opCode + " has no body");
        };
    }
}
