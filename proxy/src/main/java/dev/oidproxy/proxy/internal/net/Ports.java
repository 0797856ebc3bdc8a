package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.proxy.internal.diagnostics.Descriptors;
import dev.oidproxy.proxy.internal.diagnostics.Failures;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The listening sockets, by port. Opening and closing block, so they are never called on an event loop. */
public final class Ports {
    private final Transport transport;
    private final DialGuard guard;
    private final Descriptors descriptors;
    private final Map<Integer, Channel> open = new HashMap<>();
    private boolean closed;

    public Ports(Transport transport, DialGuard guard, Descriptors descriptors) {
        this.descriptors = descriptors;
        this.transport = transport;
        this.guard = guard;
    }

    /** Returns the port, which the system picks if it is 0. */
    public synchronized int open(int port, Destination server, Consumer<SocketChannel> accept) throws IOException {
        if (closed) {
            throw new IOException("the proxy is stopping");
        }
        ServerBootstrap listener = new ServerBootstrap();
        transport.keepaliveTimes().forEach(listener::childOption);
        ChannelFuture bound = listener.group(transport.loops())
                .channelFactory(transport.listeners())
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel client) {
                        Intake.install(client);
                        accept.accept(client);
                    }
                })
                .bind(guard.host(), port)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException("cannot listen on " + guard.host().getHostAddress() + ":" + port + " for " + server
                    + ": " + Failures.describe(bound.cause()) + ". Free the port, or choose another with --listen"
                    + " or --member-port.");
        }
        bound.channel().pipeline().addLast(new AcceptFailures());
        int actual = ((InetSocketAddress) bound.channel().localAddress()).getPort();
        open.put(actual, bound.channel());
        guard.opened(actual);
        return actual;
    }

    /** Connections that came through it go on. */
    public synchronized void close(int port) {
        Channel listener = open.remove(port);
        if (listener != null) {
            listener.close().awaitUninterruptibly();
            guard.closed(port);
        }
    }

    public synchronized void closeAll() {
        closed = true;
        List.copyOf(open.keySet()).forEach(this::close);
    }

    /** After such a failure Netty accepts nobody for a second, and clients wait in the system's queue. */
    private final class AcceptFailures extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (Descriptors.ranOut(cause)) {
                descriptors.failed("cannot accept a client");
            } else {
                context.fireExceptionCaught(cause);
            }
        }
    }
}
