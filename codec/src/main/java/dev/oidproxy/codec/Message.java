package dev.oidproxy.codec;

import static dev.oidproxy.codec.UnreadableException.malformed;

import dev.oidproxy.codec.UnreadableException.Problem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * An uncompressed message that carries a command or its answer.
 *
 * <pre>
 * OP_MSG    header, flags, sections, checksum if flagged
 * OP_QUERY  header, flags, namespace, skip, limit, document
 * OP_REPLY  header, flags, cursor id, starting from, count, documents
 * </pre>
 */
public final class Message {
    /** The first bytes of a message, which are enough for {@link #expectsReply} and {@link #continuesStream}. */
    public static final int HEAD_SIZE = 28;

    private static final int FLAGS = Header.SIZE;
    private static final int AFTER_FLAGS = FLAGS + Integer.BYTES;
    private static final int REPLY_COUNT = 32;
    private static final int REPLY_DOCUMENTS = 36;

    private static final int CHECKSUM_PRESENT = 1;
    private static final int MORE_TO_COME = 1 << 1;
    private static final int EXHAUST_ALLOWED = 1 << 16;
    private static final int QUERY_EXHAUST = 1 << 6;

    private static final byte BODY = 0;
    private static final byte SEQUENCE = 1;
    private static final byte TRACING_CONTEXT = 3;

    /** Servers take two. */
    private static final int MAX_SEQUENCES = 16;

    /** A named list of documents outside the body. Its size field is at {@code start}. */
    record Sequence(String name, int start, int documents, int end) {}

    final ByteBuffer bytes;
    final List<Sequence> sequences;
    private final Document body;

    private Message(ByteBuffer bytes, Document body, List<Sequence> sequences) {
        this.bytes = bytes;
        this.body = body;
        this.sequences = sequences;
    }

    /** Finds the sections without walking their documents. */
    public static Message parse(ByteBuffer bytes) {
        int limit = bytes.limit();
        return switch (Header.of(bytes).opcode()) {
            case Header.OP_MSG -> parseSections(bytes);
            case Header.OP_QUERY -> {
                int query = Bson.cstringEnd(bytes, AFTER_FLAGS, limit) + 2 * Integer.BYTES;
                yield new Message(bytes, Document.at(bytes, query, limit), List.of());
            }
            case Header.OP_REPLY -> new Message(bytes, Document.at(bytes, REPLY_DOCUMENTS, limit), List.of());
            default -> throw malformed("the opcode carries no command");
        };
    }

    private static Message parseSections(ByteBuffer bytes) {
        int limit = bytes.limit() - (hasFlag(bytes, Header.OP_MSG, CHECKSUM_PRESENT) ? Integer.BYTES : 0);
        Document body = null;
        List<Sequence> sequences = new ArrayList<>(1);
        int at = AFTER_FLAGS;
        while (at < limit) {
            byte kind = bytes.get(at++);
            if (kind == BODY && body == null) {
                body = Document.at(bytes, at, limit);
                at += body.size();
            } else if (kind == SEQUENCE && sequences.size() < MAX_SEQUENCES) {
                int name = at + Integer.BYTES;
                int end = at + Bson.size(bytes, at, limit, Integer.BYTES);
                int documents = Bson.cstringEnd(bytes, name, end);
                sequences.add(new Sequence(Field.text(bytes, name, documents - 1), at, documents, end));
                at = end;
            } else if (kind == TRACING_CONTEXT) {
                at = Bson.documentEnd(bytes, at, limit);
            } else if (kind == BODY || kind == SEQUENCE) {
                throw malformed("the message has too many sections");
            } else {
                throw new UnreadableException(Problem.UNKNOWN_SECTION, "the message has a section of kind " + kind);
            }
        }
        if (body == null) {
            throw malformed("the message has no body");
        }
        return new Message(bytes, body, sequences);
    }

    /** A new OP_MSG or OP_REPLY with no flags set. */
    public static byte[] encode(int opcode, int requestId, int responseTo, Document body) {
        int start = opcode == Header.OP_REPLY ? REPLY_DOCUMENTS : AFTER_FLAGS + 1;
        ByteBuffer out = ByteBuffer.allocate(start + body.size()).order(ByteOrder.LITTLE_ENDIAN);
        new Header(out.limit(), requestId, responseTo, opcode).writeTo(out);
        if (opcode == Header.OP_REPLY) {
            out.putInt(REPLY_COUNT, 1);
        }
        return out.put(start, body.bytes, body.start, body.size()).array();
    }

    /** Whether a server answers this request. It ignores an unknown opcode, or closes the connection. */
    public static boolean expectsReply(ByteBuffer head) {
        return switch (Header.of(head).opcode()) {
            case Header.OP_MSG -> !hasFlag(head, Header.OP_MSG, MORE_TO_COME);
            case Header.OP_QUERY, Header.OP_GET_MORE, Header.OP_COMPRESSED -> true;
            default -> false;
        };
    }

    /** Whether a server may answer this request with several replies. */
    public static boolean allowsStream(ByteBuffer head) {
        return hasFlag(head, Header.OP_MSG, EXHAUST_ALLOWED) || hasFlag(head, Header.OP_QUERY, QUERY_EXHAUST);
    }

    /** For a reply to a request that allows a stream: whether another reply follows. */
    public static boolean continuesStream(ByteBuffer head) {
        if (Header.of(head).opcode() == Header.OP_REPLY) {
            return head.limit() >= HEAD_SIZE && head.getLong(AFTER_FLAGS) != 0;
        }
        return hasFlag(head, Header.OP_MSG, MORE_TO_COME);
    }

    private static boolean hasFlag(ByteBuffer head, int opcode, int flag) {
        return head.limit() >= AFTER_FLAGS && Header.of(head).opcode() == opcode && (head.getInt(FLAGS) & flag) != 0;
    }

    public Header header() {
        return Header.of(bytes);
    }

    public Document body() {
        return body;
    }

    /**
     * The document whose first field names the command: the body, unless an OP_QUERY wraps it. Empty for an OP_QUERY
     * that reads a collection.
     */
    public Document command() {
        if (header().opcode() != Header.OP_QUERY) {
            return body;
        }
        String namespace = Field.text(bytes, AFTER_FLAGS, body.start - 2 * Integer.BYTES - 1);
        if (!namespace.contains(".$cmd")) {
            return Document.EMPTY;
        }
        Field first = body.first();
        Document command = first.is("$query") || first.is("query") ? first.document() : body;
        if (command.first().name().startsWith("$")) {
            // No command is named so, and servers remove at least $queryOptions before they look for the name.
            throw malformed("the command's name does not come first");
        }
        return command;
    }

    /** True too if there is no checksum. */
    public boolean checksumMatches() {
        return !hasFlag(bytes, Header.OP_MSG, CHECKSUM_PRESENT)
                || bytes.getInt(bytes.limit() - Integer.BYTES) == checksum(bytes);
    }

    /** This message with another body. */
    public Edit withBody(Document replacement) {
        int after = body.start + body.size();
        return new Edit(bytes.limit() - body.size() + replacement.size(), out -> {
            out.put(0, bytes, 0, body.start)
                    .put(body.start, replacement.bytes, replacement.start, replacement.size())
                    .put(body.start + replacement.size(), bytes, after, bytes.limit() - after);
            seal(out);
        });
    }

    /** Sets the length and the checksum of an edited message. */
    static void seal(ByteBuffer message) {
        message.putInt(0, message.limit());
        if (hasFlag(message, Header.OP_MSG, CHECKSUM_PRESENT)) {
            message.putInt(message.limit() - Integer.BYTES, checksum(message));
        }
    }

    private static int checksum(ByteBuffer message) {
        CRC32C crc = new CRC32C();
        crc.update(message.slice(0, message.limit() - Integer.BYTES));
        return (int) crc.getValue();
    }
}
