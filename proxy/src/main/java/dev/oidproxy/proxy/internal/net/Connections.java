package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import dev.oidproxy.proxy.internal.diagnostics.ProtocolException;
import dev.oidproxy.proxy.internal.tls.TlsHandshake;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.NetUtil;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The open connections: admits new ones up to the limit, and ends them all at a shutdown. */
public final class Connections {
    private static final Duration ABORT_PATIENCE = Duration.ofSeconds(5);

    private final Settings.Limits limits;
    private final @Nullable SslContext tls;
    private final Connection.Shared shared;
    private final PeerWarnings warnings;
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();
    private long accepted;
    private long refused;
    private boolean draining;

    public Connections(Settings.Limits limits, @Nullable SslContext tls, Connection.Shared shared) {
        this.shared = shared;
        this.warnings = shared.warnings();
        this.limits = limits;
        this.tls = tls;
    }

    /** Called on the client's event loop. */
    public void accept(SocketChannel client, Destination server, Function<Connection, RequestHandler> handler) {
        Connection connection = admit(client, server, handler);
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
        TlsHandshake.run(client, tls.newHandler(client.alloc())).whenComplete((secured, failure) -> {
            if (failure == null) {
                connection.connect();
                return;
            }
            if (!(failure instanceof ClosedChannelException)) {
                warnings.about("the TLS handshake with " + peer + " failed", failure);
            }
            connection.close();
        });
    }

    private synchronized @Nullable Connection admit(
            SocketChannel client, Destination server, Function<Connection, RequestHandler> handler) {
        if (draining || client.remoteAddress() == null) {
            return null;
        }
        if (open.size() >= limits.maxConnections()) {
            refused++;
            warnings.about(
                    "turned a client away", new ProtocolException("max-connections is " + limits.maxConnections()));
            return null;
        }
        Connection connection = new Connection(client, ++accepted, server, shared, handler);
        open.add(connection);
        return connection;
    }

    public int open() {
        return open.size();
    }

    public synchronized long accepted() {
        return accepted;
    }

    public synchronized long refused() {
        return refused;
    }

    public synchronized boolean isDraining() {
        return draining;
    }

    /** Blocks until all are closed. Returns how many had to be cut at the deadline. */
    public int drain() {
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
