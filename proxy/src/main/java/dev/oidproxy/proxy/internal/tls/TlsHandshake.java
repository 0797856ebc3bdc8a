package dev.oidproxy.proxy.internal.tls;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.CompletableFuture;

/** Sees a channel through its TLS handshake. A failure is reported once, by the future, and closes the channel. */
public final class TlsHandshake extends ChannelInboundHandlerAdapter {
    private TlsHandshake() {}

    public static CompletableFuture<SocketChannel> run(SocketChannel channel, SslHandler tls) {
        CompletableFuture<SocketChannel> done = new CompletableFuture<>();
        TlsHandshake watch = new TlsHandshake();
        channel.pipeline()
                .addFirst(tls)
                .addAfter(channel.pipeline().context(tls).name(), null, watch);
        tls.handshakeFuture().addListener(result -> {
            if (result.isSuccess()) {
                channel.pipeline().remove(watch);
                done.complete(channel);
            } else {
                channel.close();
                done.completeExceptionally(result.cause());
            }
        });
        channel.read();
        return done;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }
}
