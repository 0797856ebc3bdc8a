package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.proxy.internal.net.Budget.Lease;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.unix.Socket;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Writes to one channel. Nearly always there is one message, nothing waits before it and the socket takes all of it, so
 * it goes there directly. Netty's queue gets whatever is left, and with it back-pressure, gathering and errors.
 */
final class Outlet {
    private final Channel channel;
    private final @Nullable Socket socket;

    private boolean written;
    private boolean queued;

    /** The channel's TLS, if any, must be in place. */
    Outlet(Channel channel) {
        this.channel = channel;
        this.socket =
                channel instanceof EpollSocketChannel epoll && isPlain(channel) && epoll.fd() instanceof Socket own
                        ? own
                        : null;
    }

    /** Whether the bytes in the socket are those of the messages. */
    static boolean isPlain(Channel channel) {
        return channel.pipeline().get(SslHandler.class) == null;
    }

    /** Takes over the bytes. They may wait for {@link #flush}. */
    void write(ByteBuf bytes) {
        write(bytes, null);
    }

    /** Also releases the lease once the bytes have gone. */
    void write(ByteBuf bytes, @Nullable Lease lease) {
        boolean first = !written;
        written = true;
        if (first && sendAll(bytes)) {
            bytes.release();
            if (lease != null) {
                lease.release();
            }
            return;
        }
        queued = true;
        ChannelFuture sent = channel.write(bytes);
        if (lease != null) {
            sent.addListener(done -> lease.release());
        }
    }

    void flush() {
        written = false;
        if (queued) {
            queued = false;
            channel.flush();
        }
    }

    /** Skips what the socket took. */
    private boolean sendAll(ByteBuf bytes) {
        // A closed channel's descriptor may already be another's.
        if (socket == null || !channel.isActive() || !bytes.hasMemoryAddress()) {
            return false;
        }
        ChannelOutboundBuffer queue = channel.unsafe().outboundBuffer();
        if (queue == null || queue.totalPendingWriteBytes() > 0) {
            return false;
        }
        try {
            bytes.skipBytes(socket.sendAddress(bytes.memoryAddress(), bytes.readerIndex(), bytes.writerIndex()));
        } catch (IOException broken) {
            // Netty's own attempt fails too, and closes the channel.
            return false;
        }
        return !bytes.isReadable();
    }
}
