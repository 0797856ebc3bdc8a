package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.codec.Compression;
import dev.oidproxy.codec.Edit;
import dev.oidproxy.codec.Header;
import dev.oidproxy.proxy.internal.net.Budget.Lease;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** One whole message, and the owner of its memory until {@link #take} or {@link #release}. */
public final class Frame {
    private final Header header;
    private final @Nullable Lease lease;
    private ByteBuf wire;
    private @Nullable ByteBuf expanded;
    private @Nullable ByteBuffer plain;
    private boolean owned = true;

    Frame(Header header, ByteBuf wire, @Nullable Lease lease) {
        this.header = header;
        this.wire = wire;
        this.lease = lease;
    }

    /** The first bytes of a buffer, as the codec takes them. */
    public static ByteBuffer view(ByteBuf buffer, int length) {
        return buffer.nioBuffer(buffer.readerIndex(), length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** As it arrived: the opcode may be OP_COMPRESSED. */
    public Header header() {
        return header;
    }

    boolean isCompressed() {
        return header.opcode() == Header.OP_COMPRESSED;
    }

    @Nullable
    Lease lease() {
        return lease;
    }

    /** The message, expanded if need be. It is valid until the frame is edited or given up. */
    public ByteBuffer plain() {
        if (plain == null) {
            plain = isCompressed() ? expand() : view(wire, header.length());
        }
        return plain;
    }

    private ByteBuffer expand() {
        if (!wire.isDirect()) {
            // TLS delivers heap buffers, which the native compressors cannot read.
            replaceWire(wire.alloc().directBuffer(header.length()).writeBytes(wire));
        }
        ByteBuffer compressed = view(wire, header.length());
        int length = Compression.expandedLength(compressed);
        dropExpanded();
        expanded = allocate(length);
        ByteBuffer out = view(expanded, length);
        Compression.expand(compressed, out);
        return out;
    }

    /** Returns false, and keeps the message as it came, if the result would be longer than a server accepts. */
    public boolean apply(Edit edit) {
        if (edit.length() > Header.MAX_LENGTH) {
            return false;
        }
        ByteBuf edited = allocate(edit.length());
        try {
            edit.writer().accept(view(edited, edit.length()));
            dropExpanded();
            if (isCompressed()) {
                return compress(view(edited, edit.length()));
            }
            replaceWire(edited.retain());
            return true;
        } finally {
            edited.release();
        }
    }

    private boolean compress(ByteBuffer edited) {
        int room = Compression.bound(edited.limit());
        ByteBuf compressed = allocate(room);
        try {
            int length = Compression.compressLike(view(wire, header.length()), edited, view(compressed, room));
            if (length > Header.MAX_LENGTH) {
                return false;
            }
            replaceWire(compressed.writerIndex(length).retain());
            return true;
        } finally {
            compressed.release();
        }
    }

    /** Hands over the bytes to send. The caller releases the lease once they are sent. */
    ByteBuf take() {
        owned = false;
        dropExpanded();
        return wire;
    }

    /** Does nothing once the frame has been given up. */
    void release() {
        if (owned) {
            take().release();
            if (lease != null) {
                lease.release();
            }
        }
    }

    private ByteBuf allocate(int length) {
        return wire.alloc().directBuffer(length, length).writerIndex(length);
    }

    private void replaceWire(ByteBuf replacement) {
        wire.release();
        wire = replacement;
    }

    private void dropExpanded() {
        plain = null;
        if (expanded != null) {
            expanded.release();
            expanded = null;
        }
    }
}
