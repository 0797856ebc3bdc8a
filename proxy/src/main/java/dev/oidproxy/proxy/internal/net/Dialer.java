package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.proxy.internal.diagnostics.Descriptors;
import dev.oidproxy.proxy.internal.tls.Tls;
import dev.oidproxy.proxy.internal.tls.TlsHandshake;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Opens connections to servers. A name is looked up for each, off the event loops, so a server may move. */
public final class Dialer implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MILLIS = 5_000;

    public interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    private final Transport transport;
    private final Tls tls;
    private final Resolver resolver;
    private final DialGuard guard;
    private final Descriptors descriptors;
    private final boolean namesClients;

    /** A server has one lookup at a time, on a thread of its own, so a name that hangs holds up no other. */
    private final Map<Address, CompletableFuture<List<InetAddress>>> underWay = new ConcurrentHashMap<>();

    private final ExecutorService lookups =
            Executors.newCachedThreadPool(new DefaultThreadFactory("oidproxy-dns", true));

    /** With {@code namesClients}, each connection begins with a header of the PROXY protocol. */
    public Dialer(
            Transport transport,
            Tls tls,
            Resolver resolver,
            DialGuard guard,
            Descriptors descriptors,
            boolean namesClients) {
        this.descriptors = descriptors;
        this.namesClients = namesClients;
        this.transport = transport;
        this.tls = tls;
        this.resolver = resolver;
        this.guard = guard;
    }

    /**
     * Completes with any TLS handshake done and the channel not yet reading. It fails with a
     * {@link SettingsException} for a server that must not be dialled.
     *
     * @param client null if the connection is the proxy's own
     */
    public CompletableFuture<SocketChannel> dial(Address address, EventLoop loop, @Nullable Ends client) {
        return underWay.computeIfAbsent(address, name -> CompletableFuture.supplyAsync(() -> resolve(name), lookups))
                .thenComposeAsync(hosts -> connect(address, hosts, loop), loop)
                .thenComposeAsync(channel -> introduce(channel, address, client), loop)
                .whenComplete((channel, failure) -> {
                    if (failure != null && client != null && Descriptors.ranOut(failure)) {
                        descriptors.failed("turned a client away");
                    }
                });
    }

    /** What made a dial fail, if that is the settings and no outage. The caller of {@link #dial} reports it. */
    public static @Nullable SettingsException refusal(@Nullable Throwable failure) {
        return failure != null && failure.getCause() instanceof SettingsException refused ? refused : null;
    }

    private List<InetAddress> resolve(Address address) {
        try {
            List<InetAddress> hosts = List.of(resolver.resolve(address.host()));
            for (InetAddress host : hosts) {
                guard.check(address, host);
            }
            return hosts;
        } catch (IOException e) {
            throw new CompletionException(e);
        } finally {
            underWay.remove(address);
        }
    }

    /** Tries each of a name's addresses: {@code localhost} has two, and a server may listen on either. */
    private CompletableFuture<SocketChannel> connect(Address address, List<InetAddress> hosts, EventLoop loop) {
        Bootstrap socket = new Bootstrap();
        transport.keepaliveTimes().forEach(socket::option);
        ChannelFuture connecting = socket.group(loop)
                .channelFactory(transport.sockets())
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MILLIS)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .option(ChannelOption.AUTO_READ, false)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(new InetSocketAddress(hosts.get(0), address.port()));
        CompletableFuture<ChannelFuture> finished = new CompletableFuture<>();
        connecting.addListener(done -> finished.complete(connecting));
        return finished.thenCompose(attempt -> {
            if (attempt.isSuccess()) {
                return CompletableFuture.completedFuture((SocketChannel) attempt.channel());
            }
            return hosts.size() > 1
                    ? connect(address, hosts.subList(1, hosts.size()), loop)
                    : CompletableFuture.failedFuture(attempt.cause());
        });
    }

    private CompletableFuture<SocketChannel> introduce(SocketChannel channel, Address address, @Nullable Ends client) {
        Intake.install(channel);
        if (namesClients) {
            ProxyProtocol.announce(
                    channel, client != null ? client : new Ends(channel.localAddress(), channel.remoteAddress()));
        }
        SslHandler handler = tls.handlerFor(address, channel.alloc());
        return handler == null ? CompletableFuture.completedFuture(channel) : TlsHandshake.run(channel, handler);
    }

    @Override
    public void close() {
        lookups.shutdownNow();
    }
}
