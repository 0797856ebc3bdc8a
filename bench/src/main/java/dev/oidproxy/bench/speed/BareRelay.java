package dev.oidproxy.bench.speed;

import dev.oidproxy.lab.server.ServerProcess;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * The least that an auditing proxy on Netty can cost: it looks at no byte, and writes one ready-made line before each
 * reply. It takes a read for a reply, and knows no back-pressure, so it serves only the benchmark's inserts.
 */
public final class BareRelay {
    /** As long as the record of a single insert. */
    private static final byte[] LINE = new byte[290];

    private BareRelay() {}

    /** The arguments are its port, the server's port, the number of threads and the file to write. */
    public static void main(String[] arguments) throws IOException {
        int serverPort = Integer.parseInt(arguments[1]);
        try (OutputStream log = new FileOutputStream(arguments[3])) {
            new ServerBootstrap()
                    .group(new MultiThreadIoEventLoopGroup(Integer.parseInt(arguments[2]), EpollIoHandler.newFactory()))
                    .channel(EpollServerSocketChannel.class)
                    .childOption(ChannelOption.AUTO_READ, false)
                    .childHandler(new ChannelInitializer<Channel>() {
                        @Override
                        protected void initChannel(Channel client) {
                            connect(client, serverPort, log);
                        }
                    })
                    .bind(ServerProcess.HOST, Integer.parseInt(arguments[0]))
                    .syncUninterruptibly()
                    .channel()
                    .closeFuture()
                    .syncUninterruptibly();
        }
    }

    private static void connect(Channel client, int serverPort, OutputStream log) {
        ChannelFuture server = new Bootstrap()
                .group(client.eventLoop())
                .channel(EpollSocketChannel.class)
                .handler(new Forward(client) {
                    @Override
                    public void channelRead(ChannelHandlerContext context, Object bytes) throws IOException {
                        log.write(LINE);
                        super.channelRead(context, bytes);
                    }
                })
                .connect(ServerProcess.HOST, serverPort);
        client.pipeline().addLast(new Forward(server.channel()));
        server.addListener(connected -> client.config().setAutoRead(true));
    }

    private static class Forward extends ChannelInboundHandlerAdapter {
        private final Channel to;

        Forward(Channel to) {
            this.to = to;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) throws IOException {
            to.writeAndFlush(bytes, to.voidPromise());
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            to.close();
        }
    }
}
