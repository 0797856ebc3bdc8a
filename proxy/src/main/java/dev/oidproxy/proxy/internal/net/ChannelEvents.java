package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.io.IOException;

/** Hands the events of one channel, the client's or the server's, to its reader and its connection. */
final class ChannelEvents extends ChannelInboundHandlerAdapter {
    private final FrameReader reader;
    private final Runnable onWritabilityChange;
    private final Runnable onEnd;
    private final String peer;
    private final PeerWarnings warnings;

    ChannelEvents(
            FrameReader reader, Runnable onWritabilityChange, Runnable onEnd, String peer, PeerWarnings warnings) {
        this.onEnd = onEnd;
        this.reader = reader;
        this.onWritabilityChange = onWritabilityChange;
        this.peer = peer;
        this.warnings = warnings;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        reader.receive((ByteBuf) bytes);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        onWritabilityChange.run();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            channelInactive(context);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        reader.endOfInput();
        onEnd.run();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // A reset is how many clients say goodbye.
        if (!(cause instanceof IOException)) {
            warnings.about("closed the connection with " + peer, cause);
        }
        context.close();
    }
}
