package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.codec.Header;
import dev.oidproxy.proxy.internal.net.Budget.Lease;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects one message under a lease. It takes memory piece by piece, as the sender shows that it will fill it. */
final class Collector {
    /** A new piece is at most this many times what has come. */
    private static final int GROWTH = 4;

    /** Above the size that Netty pools, so that the pieces of a large message go back to the system. */
    private static final int LARGEST_PIECE = 2 << 20;

    private final Header header;
    private final Lease lease;
    private final boolean atOnce;
    private final Runnable granted;
    private final List<ByteBuf> pieces = new ArrayList<>(1);
    private @Nullable ByteBuf lent;
    private int received;
    private int nextPiece;
    private boolean waits;

    /**
     * @param atOnce whether to take the whole claim before the first byte, which spares putting pieces together
     * @param granted runs on any thread when a {@linkplain #waitsForMemory wait} is over
     */
    Collector(Header header, Lease lease, boolean atOnce, Runnable granted) {
        this.header = header;
        this.lease = lease;
        this.atOnce = atOnce;
        this.granted = granted;
    }

    /** Takes what it can from the input. Returns the frame, which takes over all memory, once that is whole. */
    @Nullable
    Frame collect(ByteBuf input) {
        waits = false;
        while (received < header.length()) {
            ByteBuf piece = input.isReadable() ? pieceWithRoom(input) : null;
            if (piece == null) {
                return null;
            }
            int length = Math.min(piece.writableBytes(), input.readableBytes());
            piece.writeBytes(input, length);
            received += length;
        }
        if (!take(Long.MAX_VALUE)) {
            return null;
        }
        ByteBuf whole = pieces.size() == 1
                ? pieces.get(0)
                : pieces.get(0).alloc().compositeDirectBuffer(pieces.size()).addComponents(true, pieces);
        return new Frame(header, whole, lease);
    }

    /** The unfilled part of the last piece, for the caller to fill or release; null if input waits before it. */
    @Nullable
    ByteBuf room(ByteBuf input) {
        ByteBuf last = lastPiece();
        lent = last.isWritable() && !input.isReadable()
                ? last.retainedSlice(last.writerIndex(), last.writableBytes()).clear()
                : null;
        return lent;
    }

    /** If these bytes were read into the last {@link #room}, takes them over and returns true. */
    @SuppressWarnings("ReferenceEquality")
    boolean filled(ByteBuf bytes) {
        if (bytes != lent) {
            return false;
        }
        lent = null;
        ByteBuf last = lastPiece();
        last.writerIndex(last.writerIndex() + bytes.readableBytes());
        received += bytes.readableBytes();
        bytes.release();
        return true;
    }

    private ByteBuf lastPiece() {
        return pieces.isEmpty() ? Unpooled.EMPTY_BUFFER : pieces.get(pieces.size() - 1);
    }

    /** Whether the last {@link #collect} stopped for want of memory. It must not be called until that is granted. */
    boolean waitsForMemory() {
        return waits;
    }

    private @Nullable ByteBuf pieceWithRoom(ByteBuf input) {
        ByteBuf last = lastPiece();
        if (last.isWritable()) {
            return last;
        }
        if (nextPiece == 0) {
            long earned = Math.min(GROWTH * ((long) received + input.readableBytes()), LARGEST_PIECE);
            nextPiece = (int) Math.min(header.length() - received, atOnce ? Long.MAX_VALUE : earned);
            if (!take(atOnce ? Long.MAX_VALUE : nextPiece)) {
                return null;
            }
        }
        ByteBuf piece = input.alloc().directBuffer(nextPiece, nextPiece);
        pieces.add(piece);
        nextPiece = 0;
        return piece;
    }

    private boolean take(long bytes) {
        waits = !lease.take(bytes, granted);
        return !waits;
    }

    /** Gives up a message that is not whole. */
    void release() {
        pieces.forEach(ByteBuf::release);
        lease.release();
    }
}
