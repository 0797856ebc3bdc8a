package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import dev.oidproxy.proxy.internal.diagnostics.ProtocolException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.haproxy.HAProxyCommand;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyMessageEncoder;
import io.netty.handler.codec.haproxy.HAProxyProtocolVersion;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol;
import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** HAProxy's PROXY protocol, by which a balancer names the real client before the first byte of the connection. */
public final class ProxyProtocol {
    /** A balancer sends the header as it connects. A client that sends none is still waiting for its first reply. */
    private static final int PATIENCE_SECONDS = 5;

    private final List<IpSubnetFilterRule> balancers;
    private final PeerWarnings warnings;

    /** Each subnet is written as {@code address/bits}. */
    public ProxyProtocol(List<String> subnets, PeerWarnings warnings) {
        this.balancers = subnets.stream()
                .map(subnet -> new IpSubnetFilterRule(subnet, IpFilterRuleType.ACCEPT))
                .toList();
        this.warnings = warnings;
    }

    /** A balancer must send the header and nobody else is believed, so neither can choose whom the log names. */
    void findEnds(SocketChannel client, Consumer<Ends> then) {
        InetSocketAddress peer = client.remoteAddress();
        if (peer == null) {
            client.close();
            return;
        }
        Ends socket = new Ends(peer, client.localAddress());
        if (balancers.stream().anyMatch(subnet -> subnet.matches(peer))) {
            client.pipeline().addLast(new HAProxyMessageDecoder(), new HeaderReader(client, socket, then));
        } else {
            then.accept(socket);
        }
    }

    /** Writes the header, in version 2. */
    static void announce(SocketChannel server, Ends ends) {
        boolean four = ends.client().getAddress() instanceof Inet4Address
                && ends.dialled().getAddress() instanceof Inet4Address;
        server.pipeline().addLast(HAProxyMessageEncoder.INSTANCE);
        server.writeAndFlush(new HAProxyMessage(
                HAProxyProtocolVersion.V2,
                HAProxyCommand.PROXY,
                four ? HAProxyProxiedProtocol.TCP4 : HAProxyProxiedProtocol.TCP6,
                host(ends.client(), four),
                host(ends.dialled(), four),
                ends.client().getPort(),
                ends.dialled().getPort()));
        server.pipeline().remove(HAProxyMessageEncoder.INSTANCE);
    }

    private static String host(InetSocketAddress address, boolean four) {
        boolean mapped = !four && address.getAddress() instanceof Inet4Address;
        return (mapped ? "::ffff:" : "") + NetUtil.toAddressString(address.getAddress());
    }

    private final class HeaderReader extends ChannelInboundHandlerAdapter {
        private final Ends socket;
        private final Consumer<Ends> then;
        private final Future<?> deadline;
        private final List<ByteBuf> afterHeader = new ArrayList<>(1);
        private @Nullable Ends named;
        private boolean refused;

        HeaderReader(SocketChannel client, Ends socket, Consumer<Ends> then) {
            this.socket = socket;
            this.then = then;
            this.deadline = client.eventLoop()
                    .schedule(() -> refuse(client.pipeline().context(this)), PATIENCE_SECONDS, TimeUnit.SECONDS);
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof HAProxyMessage header) {
                named = endsIn(header);
                header.release();
            } else {
                afterHeader.add((ByteBuf) message);
            }
        }

        /** A balancer's own health check names nobody. */
        private Ends endsIn(HAProxyMessage header) {
            HAProxyProxiedProtocol kind = header.proxiedProtocol();
            if (kind != HAProxyProxiedProtocol.TCP4 && kind != HAProxyProxiedProtocol.TCP6) {
                return socket;
            }
            return new Ends(
                    address(header.sourceAddress(), header.sourcePort()),
                    address(header.destinationAddress(), header.destinationPort()));
        }

        private static InetSocketAddress address(String literal, int port) {
            return new InetSocketAddress(NetUtil.createInetAddressFromIpAddressString(literal), port);
        }

        /** The decoder has left the pipeline by now, so what followed the header can go in at the head again. */
        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            if (named != null) {
                List<ByteBuf> early = List.copyOf(afterHeader);
                afterHeader.clear();
                context.pipeline().remove(this);
                then.accept(named);
                early.forEach(context.pipeline()::fireChannelRead);
                context.pipeline().fireChannelReadComplete();
            }
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof ChannelInputShutdownEvent) {
                context.close();
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause instanceof IOException) {
                context.close();
            } else {
                refuse(context);
            }
        }

        /** The decoder's own words quote the bytes, which may be a document or a login. */
        private void refuse(ChannelHandlerContext context) {
            if (!refused) {
                refused = true;
                warnings.about(
                        "closed the connection with " + NetUtil.toSocketAddressString(socket.client()),
                        new ProtocolException("it is in proxy-protocol-from, and sent no PROXY protocol header"));
            }
            context.close();
        }

        @Override
        public void handlerRemoved(ChannelHandlerContext context) {
            deadline.cancel(false);
            afterHeader.forEach(ByteBuf::release);
        }
    }
}
