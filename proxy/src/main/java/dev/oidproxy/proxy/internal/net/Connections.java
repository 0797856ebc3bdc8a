package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.proxy.internal.diagnostics.Descriptors;
import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import dev.oidproxy.proxy.internal.diagnostics.ProtocolException;
import dev.oidproxy.proxy.internal.tls.Tls;
import dev.oidproxy.proxy.internal.tls.TlsHandshake;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The open connections: admits new ones up to the limits, and ends them all at a shutdown. */
public final class Connections {
    private static final Duration ABORT_PATIENCE = Duration.ofSeconds(5);
    private static final Duration LONGEST_HAND_OVER = Duration.ofSeconds(2);

    private final Slots slots;
    private final ProxyProtocol balancers;
    private final Tls tls;
    private final Connection.Shared shared;
    private final PeerWarnings warnings;
    private final Descriptors descriptors;
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();

    /** Those that only wait for their server, oldest first. They give way to a client that is there. */
    private final Set<Connection> deserted = new LinkedHashSet<>();

    private long accepted;
    private long refused;
    private boolean draining;
    private boolean repliesPaused;

    public Connections(
            Slots slots, ProxyProtocol balancers, Tls tls, Connection.Shared shared, Descriptors descriptors) {
        this.slots = slots;
        this.balancers = balancers;
        this.tls = tls;
        this.shared = shared;
        this.warnings = shared.warnings();
        this.descriptors = descriptors;
    }

    /** Called on the client's event loop. */
    public void accept(SocketChannel client, Destination server, Function<Connection, RequestHandler> handler) {
        balancers.findEnds(client, ends -> {
            Connection connection = admit(client, ends, server, handler);
            if (connection == null) {
                client.close();
            } else {
                connection.deserted().thenRun(() -> desert(connection));
                connection.closed().thenRun(() -> remove(connection));
                secure(client, connection);
            }
        });
    }

    private void secure(SocketChannel client, Connection connection) {
        SslHandler handler = tls.handlerForClient(client.alloc());
        if (handler == null) {
            connection.connect();
            return;
        }
        // The server is dialled only for a client that has passed the handshake.
        TlsHandshake.run(client, handler).whenComplete((secured, failure) -> {
            if (failure == null) {
                connection.connect();
                return;
            }
            if (!(failure instanceof ClosedChannelException)) {
                warnings.about("the TLS handshake with " + connection.address() + " failed", failure);
            }
            connection.close();
        });
    }

    private synchronized @Nullable Connection admit(
            SocketChannel client, Ends ends, Destination server, Function<Connection, RequestHandler> handler) {
        if (draining) {
            return null;
        }
        String address = NetUtil.toAddressString(ends.client().getAddress());
        String obstacle = slots.obstacle(address, server);
        while (obstacle != null && makeRoom(address, server)) {
            obstacle = slots.obstacle(address, server);
        }
        if (obstacle != null) {
            refused++;
            if (slots.isBoundByDescriptors()) {
                descriptors.countRefusal();
            }
            warnings.about("turned a client away", new ProtocolException(obstacle));
            return null;
        }
        Connection connection = new Connection(client, ++accepted, ends, server, shared, handler);
        slots.take(address, server);
        open.add(connection);
        if (repliesPaused) {
            connection.pauseReplies(true);
        }
        return connection;
    }

    /** Ends the oldest deserted connection that stands in this client's way. Returns whether there was one. */
    private boolean makeRoom(String address, Destination server) {
        boolean ownOnly = slots.isOverItsShare(address);
        boolean anyHelps = slots.isFull() || !slots.isCrowdedWithout(deserted.size());
        for (Connection other : deserted) {
            if (ownOnly
                    ? other.address().host().equals(address)
                    : anyHelps || other.server().equals(server)) {
                remove(other);
                other.abort();
                return true;
            }
        }
        return false;
    }

    private synchronized void desert(Connection connection) {
        if (open.contains(connection)) {
            deserted.add(connection);
        }
    }

    private synchronized void remove(Connection connection) {
        deserted.remove(connection);
        if (open.remove(connection)) {
            slots.free(connection.address().host(), connection.server());
        }
    }

    public int open() {
        return open.size();
    }

    public synchronized long accepted() {
        return accepted;
    }

    public synchronized long refused() {
        return refused + descriptors.failures();
    }

    public synchronized boolean isDraining() {
        return draining;
    }

    /** Whether any client at all would be turned away. */
    public synchronized boolean isFull() {
        return slots.isFull() && deserted.isEmpty();
    }

    /** Ends the connections to a server, each as soon as nothing is under way on it. */
    public void leave(Destination server) {
        open.stream().filter(each -> each.server().equals(server)).forEach(Connection::drain);
    }

    /**
     * Has drivers move to another proxy behind the same balancer, with no failed request. It blocks for a fifth of the
     * drain timeout, and two seconds at most.
     *
     * <p>Merely closing a connection fails the next request on it, and no driver retries a {@code getMore}. A driver
     * whose monitor is closed drops that server's connections by itself, each once its request is answered. But until
     * the monitor is back it fails every {@code getMore}, so meanwhile its threads are kept waiting for their replies.
     */
    public void handOver(Runnable stopListening, Duration drainTimeout) {
        if (open.stream().noneMatch(Connection::isMonitor)) {
            return;
        }
        Duration quarter = Collections.min(List.of(drainTimeout.dividedBy(5), LONGEST_HAND_OVER))
                .dividedBy(4);
        pauseReplies(true);
        // Each busy thread sends its next request.
        awaitClosed(quarter);
        // Not earlier, or a thread would go on over a new connection to another proxy.
        stopListening.run();
        synchronized (this) {
            draining = true;
        }
        open.stream().filter(Connection::isMonitor).forEach(Connection::abort);
        // Some drivers wait half a second before they connect again.
        awaitClosed(quarter.multipliedBy(2));
        pauseReplies(false);
        // A connection that was still logging in is used once more.
        awaitClosed(quarter);
    }

    private synchronized void pauseReplies(boolean paused) {
        repliesPaused = paused;
        open.forEach(connection -> connection.pauseReplies(paused));
    }

    /** Blocks until all are closed. Returns how many had to be cut at the deadline. */
    public int drain(Duration patience) {
        synchronized (this) {
            draining = true;
        }
        open.forEach(Connection::drain);
        awaitClosed(patience);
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
