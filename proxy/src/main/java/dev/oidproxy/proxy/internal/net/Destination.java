package dev.oidproxy.proxy.internal.net;

import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import java.util.concurrent.CompletableFuture;

/** Where a client's connection leads. Its text names it in log lines. */
public interface Destination {
    /** As {@link Dialer#dial}. */
    CompletableFuture<SocketChannel> dial(EventLoop loop);
}
