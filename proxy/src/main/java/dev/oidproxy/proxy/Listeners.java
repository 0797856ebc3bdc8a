package dev.oidproxy.proxy;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The listening sockets, by port. Opening and closing block, so they are never called on an event loop. */
final class Listeners {
    private final Transport transport;
    private final Exposure exposure;
    private final BiConsumer<SocketChannel, Member> accept;
    private final Map<Integer, Channel> open = new HashMap<>();
    private boolean closed;

    Listeners(Transport transport, Exposure exposure, BiConsumer<SocketChannel, Member> accept) {
        this.transport = transport;
        this.exposure = exposure;
        this.accept = accept;
    }

    /** Returns the port, which the system picks if it is 0. */
    synchronized int open(int port, Member member) throws IOException {
        if (closed) {
            throw new IOException("the proxy is stopping");
        }
        ChannelFuture bound = new ServerBootstrap()
                .group(transport.loops())
                .channelFactory(transport.listeners())
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel client) {
                        accept.accept(client, member);
                    }
                })
                .bind(exposure.host(), port)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException("cannot listen on " + exposure.host().getHostAddress() + ":" + port + " for " + member
                    + ": " + Complaints.describe(bound.cause()) + ". Free the port, or choose another with --listen"
                    + " or --member-port.");
        }
        int actual = ((InetSocketAddress) bound.channel().localAddress()).getPort();
        open.put(actual, bound.channel());
        exposure.opened(actual);
        return actual;
    }

    /** Connections that came through it go on. */
    synchronized void close(int port) {
        Channel listener = open.remove(port);
        if (listener != null) {
            listener.close().awaitUninterruptibly();
            exposure.closed(port);
        }
    }

    synchronized void closeAll() {
        closed = true;
        List.copyOf(open.keySet()).forEach(this::close);
    }
}
