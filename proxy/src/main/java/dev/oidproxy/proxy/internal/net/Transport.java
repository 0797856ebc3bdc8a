package dev.oidproxy.proxy.internal.net;

import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.channel.kqueue.KQueueServerSocketChannel;
import io.netty.channel.kqueue.KQueueSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import jdk.net.ExtendedSocketOptions;

/** The event loops, and the kind of socket that goes with them: epoll or kqueue, else NIO. */
public record Transport(
        EventLoopGroup loops,
        ChannelFactory<ServerSocketChannel> listeners,
        ChannelFactory<SocketChannel> sockets,
        Map<ChannelOption<Integer>, Integer> keepaliveTimes) {
    // As drivers set them.
    private static final int PROBE_SECONDS = 10;
    private static final int PROBES = 9;

    public static Transport start(int threads, Duration keepalive) {
        int idle = (int) keepalive.toSeconds();
        if (Epoll.isAvailable()) {
            return new Transport(
                    loops(threads, EpollIoHandler.newFactory()),
                    EpollServerSocketChannel::new,
                    EpollSocketChannel::new,
                    Map.of(
                            EpollChannelOption.TCP_KEEPIDLE,
                            idle,
                            EpollChannelOption.TCP_KEEPINTVL,
                            PROBE_SECONDS,
                            EpollChannelOption.TCP_KEEPCNT,
                            PROBES));
        }
        if (KQueue.isAvailable()) {
            return new Transport(
                    loops(threads, KQueueIoHandler.newFactory()),
                    KQueueServerSocketChannel::new,
                    KQueueSocketChannel::new,
                    Map.of());
        }
        return new Transport(
                loops(threads, NioIoHandler.newFactory()),
                NioServerSocketChannel::new,
                NioSocketChannel::new,
                Map.of(
                        NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE),
                        idle,
                        NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPINTERVAL),
                        PROBE_SECONDS,
                        NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT),
                        PROBES));
    }

    private static EventLoopGroup loops(int threads, IoHandlerFactory handlers) {
        ThreadFactory drivers = new DefaultThreadFactory("oidproxy-io");
        return new MultiThreadIoEventLoopGroup(threads, new DefaultThreadFactory("oidproxy-watch"), handlers) {
            @Override
            protected IoEventLoop newChild(Executor watchers, IoHandlerFactory factory, Object... unused) {
                return new Loop(this, watchers, drivers, factory, new Buffers(threads));
            }
        };
    }
}
