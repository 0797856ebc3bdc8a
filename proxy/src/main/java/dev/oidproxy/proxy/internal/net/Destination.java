package dev.oidproxy.proxy.internal.net;

import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where a client's connection leads. Its text names it in log lines. */
public interface Destination {
    /** As {@link Dialer#dial}. */
    CompletableFuture<SocketChannel> dial(EventLoop loop, @Nullable Ends client);
}
