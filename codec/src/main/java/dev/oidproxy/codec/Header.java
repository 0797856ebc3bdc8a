package dev.oidproxy.codec;

import java.nio.ByteBuffer;

/**
 * The first 16 bytes of every message.
 *
 * <pre>
 * 0 length   4 requestID   8 responseTo   12 opcode
 * </pre>
 */
public record Header(int length, int requestId, int responseTo, int opcode) {
    public static final int SIZE = 16;

    /** The longest message that a server accepts, before and after decompression. */
    public static final int MAX_LENGTH = 48_000_000;

    public static final int OP_REPLY = 1;
    public static final int OP_UPDATE = 2001;
    public static final int OP_INSERT = 2002;
    public static final int OP_QUERY = 2004;
    public static final int OP_GET_MORE = 2005;
    public static final int OP_DELETE = 2006;
    public static final int OP_KILL_CURSORS = 2007;
    public static final int OP_COMPRESSED = 2012;
    public static final int OP_MSG = 2013;

    public static Header of(ByteBuffer message) {
        return new Header(message.getInt(0), message.getInt(4), message.getInt(8), message.getInt(12));
    }

    void writeTo(ByteBuffer message) {
        message.putInt(0, length).putInt(4, requestId).putInt(8, responseTo).putInt(12, opcode);
    }
}
