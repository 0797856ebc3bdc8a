package dev.oidproxy.lab.wire;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.bson.io.BasicOutputBuffer;

/** The contents of OP_MSG. Nothing is validated on the way out, so that a test can send what a driver would not. */
public record OpMsg(int flags, List<Section> sections) {
    public static final int CHECKSUM_PRESENT = 1;
    public static final int MORE_TO_COME = 1 << 1;
    public static final int EXHAUST_ALLOWED = 1 << 16;

    private static final int CHECKSUM_SIZE = 4;
    private static final int TRACING_KIND = 3;

    public static OpMsg of(Section... sections) {
        return new OpMsg(0, List.of(sections));
    }

    public static OpMsg of(BsonDocument body) {
        return of(new Section.Body(body));
    }

    /** The command with {@code $db} added. */
    public static OpMsg command(String database, BsonDocument command) {
        return of(Documents.join(command, new BsonDocument("$db", new BsonString(database))));
    }

    /** An insert with its documents in a sequence. */
    public static OpMsg insert(String database, String collection, List<? extends BsonDocument> documents) {
        return command(database, new BsonDocument("insert", new BsonString(collection)))
                .withSequence("documents", documents);
    }

    public OpMsg with(Section section) {
        return new OpMsg(
                flags, Stream.concat(sections.stream(), Stream.of(section)).toList());
    }

    public OpMsg withSequence(String name, List<? extends BsonDocument> documents) {
        return with(new Section.Sequence(name, documents));
    }

    public OpMsg withFlags(int more) {
        return new OpMsg(flags | more, sections);
    }

    /** Adds the fields to the end of the body. */
    public OpMsg withFields(BsonDocument fields) {
        return new OpMsg(
                flags,
                sections.stream()
                        .map(section -> section instanceof Section.Body body
                                ? new Section.Body(Documents.join(body.document(), fields))
                                : section)
                        .toList());
    }

    public RawBsonDocument body() {
        for (Section section : sections) {
            if (section instanceof Section.Body body) {
                return new RawBsonDocument(Documents.bytes(body.document()));
            }
        }
        throw new IllegalStateException("the message has no body");
    }

    public Message encode(int requestId) {
        return encode(requestId, 0);
    }

    /** Computes the checksum if the flags announce one. */
    public Message encode(int requestId, int responseTo) {
        BasicOutputBuffer out = new BasicOutputBuffer();
        out.writeInt32(flags);
        sections.forEach(section -> write(section, out));
        if ((flags & CHECKSUM_PRESENT) == 0) {
            return new Message(requestId, responseTo, Message.OP_MSG, out.toByteArray());
        }
        out.writeInt32(0);
        Message message = new Message(requestId, responseTo, Message.OP_MSG, out.toByteArray());
        Documents.littleEndian(message.payload()).putInt(out.getSize() - CHECKSUM_SIZE, checksum(message));
        return message;
    }

    private static void write(Section section, BasicOutputBuffer out) {
        if (section instanceof Section.Body body) {
            out.writeByte(0);
            out.writeBytes(Documents.bytes(body.document()));
        } else if (section instanceof Section.Sequence sequence) {
            out.writeByte(1);
            int start = out.getPosition();
            out.writeInt32(0);
            out.writeCString(sequence.name());
            sequence.documents().forEach(document -> out.writeBytes(Documents.bytes(document)));
            out.writeInt32(start, out.getPosition() - start);
        } else if (section instanceof Section.Other other) {
            out.writeByte(other.kind());
            out.writeBytes(other.bytes());
        }
    }

    /**
     * Reads OP_MSG, compressed or not. A section of unknown kind is taken to reach the end of the message.
     *
     * @throws IllegalArgumentException if the checksum is wrong
     */
    public static OpMsg decode(Message message) {
        Message plain = message.expanded();
        ByteBuffer in = Documents.littleEndian(plain.payload());
        int flags = in.getInt();
        if ((flags & CHECKSUM_PRESENT) != 0) {
            int end = in.limit() - CHECKSUM_SIZE;
            if (in.getInt(end) != checksum(plain)) {
                throw new IllegalArgumentException("the message's checksum is wrong");
            }
            in.limit(end);
        }
        List<Section> sections = new ArrayList<>();
        while (in.hasRemaining()) {
            int kind = in.get();
            sections.add(
                    switch (kind) {
                        case 0 -> new Section.Body(Documents.read(in));
                        case 1 -> readSequence(in);
                        case TRACING_KIND -> new Section.Other(kind, Documents.bytes(Documents.read(in)));
                        default -> new Section.Other(kind, Documents.take(in, in.remaining()));
                    });
        }
        return new OpMsg(flags, sections);
    }

    private static Section readSequence(ByteBuffer in) {
        int end = in.position() + in.getInt();
        String name = Documents.readName(in);
        List<BsonDocument> documents = new ArrayList<>();
        while (in.position() < end) {
            documents.add(Documents.read(in));
        }
        return new Section.Sequence(name, documents);
    }

    private static int checksum(Message message) {
        CRC32C crc = new CRC32C();
        crc.update(message.bytes(), 0, message.size() - CHECKSUM_SIZE);
        return (int) crc.getValue();
    }
}
