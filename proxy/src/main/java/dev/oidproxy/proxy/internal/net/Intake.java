package dev.oidproxy.proxy.internal.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses the memory that one channel's next read goes into. */
final class Intake extends DefaultMaxMessagesRecvByteBufAllocator {
    /** As Netty's default for sockets. */
    private static final int READS_PER_TURN = 16;

    private static final int GROWTH = 32;

    private final ByteBufAllocator buffers;
    private Supplier<@Nullable ByteBuf> room = () -> null;

    private Intake(ByteBufAllocator buffers) {
        super(READS_PER_TURN);
        this.buffers = buffers;
    }

    /** For a channel that is on its loop and has not been read yet. */
    static void install(Channel channel) {
        if (channel.eventLoop() instanceof Loop loop) {
            channel.config().setRecvByteBufAllocator(new Intake(loop.buffers()));
        }
    }

    /** Has a channel with no TLS read straight into the buffer that {@code room} gives, whenever it gives one. */
    static void prefer(Channel channel, Supplier<@Nullable ByteBuf> room) {
        if (channel.config().getRecvByteBufAllocator() instanceof Intake intake && Outlet.isPlain(channel)) {
            intake.room = room;
        }
    }

    @Override
    @SuppressWarnings("deprecation") // Netty's own method has this return type.
    public Handle newHandle() {
        return new MaxMessageHandle() {
            private int size = Buffers.SMALL;
            private boolean ownBuffer;

            @Override
            public ByteBuf allocate(ByteBufAllocator unused) {
                ByteBuf given = room.get();
                ownBuffer = given == null;
                return given != null ? given : buffers.directBuffer(size, size);
            }

            @Override
            public int guess() {
                return size;
            }

            @Override
            public void lastBytesRead(int bytes) {
                super.lastBytesRead(bytes);
                if (ownBuffer && bytes >= size) {
                    size = Math.min(size * GROWTH, Buffers.MEDIUM);
                } else if (ownBuffer && bytes > 0 && bytes < size / 2) {
                    size = Math.max(size / 2, Buffers.SMALL);
                }
            }
        };
    }
}
