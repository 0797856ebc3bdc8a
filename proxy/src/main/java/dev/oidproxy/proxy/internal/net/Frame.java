package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.codec.Compression;
import dev.oidproxy.codec.Edit;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import dev.oidproxy.codec.UnreadableException;
import dev.oidproxy.proxy.internal.net.Budget.Lease;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** One whole message, and the owner of its memory until {@link #take} or {@link #release}. */
public final class Frame {
    // Copying the one, or expanding and compressing the other with zlib, takes a millisecond or two.
    private static final int HEAVY = 1 << 20;
    private static final int HEAVY_IF_COMPRESSED = 128 << 10;

    private final Header header;
    private final @Nullable Lease lease;
    private ByteBuf wire;
    private @Nullable ByteBuf expanded;
    private @Nullable ByteBuffer plain;
    private @Nullable UnreadableException unreadable;
    private boolean owned = true;
    private boolean lent;
    private boolean unwanted;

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

    /** Whether work on its bytes is for a {@linkplain Workers worker}. */
    public boolean isHeavy() {
        if (lease == null || header.length() < Message.HEAD_SIZE) {
            return false;
        }
        return isCompressed()
                ? Math.max(header.length(), Compression.expandedLength(view(wire, Message.HEAD_SIZE)))
                        >= HEAVY_IF_COMPRESSED
                : header.length() >= HEAVY;
    }

    /** Does the work of {@link #plain} ahead of time. That then returns, or throws, at once. */
    Frame prepare() {
        try {
            plain();
        } catch (UnreadableException e) {
            unreadable = e;
        }
        return this;
    }

    /** The message, expanded if need be. It is valid until the frame is edited or given up. */
    public ByteBuffer plain() {
        if (unreadable != null) {
            throw unreadable;
        }
        if (plain == null) {
            // TLS delivers heap buffers, which the native compressors cannot read.
            if (wire.nioBufferCount() > 1 || (isCompressed() && !wire.isDirect())) {
                replaceWire(wire.alloc()
                        .directBuffer(header.length(), header.length())
                        .writeBytes(wire));
            }
            plain = isCompressed() ? expand() : view(wire, header.length());
        }
        return plain;
    }

    private ByteBuffer expand() {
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

    /** A worker has it, and its memory must stay until {@link #takeBack}. */
    void lend() {
        lent = true;
    }

    /** Returns false if it was released meanwhile. */
    boolean takeBack() {
        lent = false;
        if (unwanted) {
            release();
        }
        return !unwanted;
    }

    /** Does nothing once the frame has been given up. */
    void release() {
        unwanted = true;
        if (owned && !lent) {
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
