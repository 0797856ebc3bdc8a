package dev.oidproxy.proxy;

import dev.oidproxy.config.Settings;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.NetUtil;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The open connections: admits new ones up to the limit, and ends them all at a shutdown. */
final class Connections {
    private static final Duration ABORT_PATIENCE = Duration.ofSeconds(5);

    private final Settings.Limits limits;
    private final @Nullable SslContext tls;
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();
    private long accepted;
    private long refused;
    private boolean draining;

    Connections(Settings.Limits limits, @Nullable SslContext tls) {
        this.limits = limits;
        this.tls = tls;
    }

    /** Called on the client's event loop. */
    void accept(SocketChannel client, Member member, Services services) {
        Connection connection = admit(client, member, services);
        if (connection == null) {
            client.close();
            return;
        }
        connection.closed().thenRun(() -> open.remove(connection));
        if (tls == null) {
            connection.connect();
            return;
        }
        String peer = NetUtil.toSocketAddressString(client.remoteAddress());
        // The server is dialled only for a client that has passed the handshake.
        Handshake.run(client, tls.newHandler(client.alloc())).whenComplete((secured, failure) -> {
            if (failure == null) {
                connection.connect();
                return;
            }
            if (!(failure instanceof ClosedChannelException)) {
                services.complaints().about("the TLS handshake with " + peer + " failed", failure);
            }
            connection.close();
        });
    }

    private synchronized @Nullable Connection admit(SocketChannel client, Member member, Services services) {
        if (draining || client.remoteAddress() == null) {
            return null;
        }
        if (open.size() >= limits.maxConnections()) {
            refused++;
            services.complaints()
                    .about(
                            "turned a client away",
                            new ProtocolException("max-connections is " + limits.maxConnections()));
            return null;
        }
        Connection connection = new Connection(client, ++accepted, member, services);
        open.add(connection);
        return connection;
    }

    int open() {
        return open.size();
    }

    synchronized long accepted() {
        return accepted;
    }

    synchronized long refused() {
        return refused;
    }

    synchronized boolean isDraining() {
        return draining;
    }

    /** Blocks until all are closed. Returns how many had to be cut at the deadline. */
    int drain() {
        synchronized (this) {
            draining = true;
        }
        open.forEach(Connection::drain);
        awaitClosed(limits.drainTimeout());
        int cut = (int) open.stream().filter(each -> !each.closed().isDone()).count();
        open.forEach(Connection::abort);
        awaitClosed(ABORT_PATIENCE);
        return cut;
    }

    private void awaitClosed(Duration patience) {
        CompletableFuture.allOf(open.stream().map(Connection::closed).toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
