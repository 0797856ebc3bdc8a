package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Header;
import dev.oidproxy.codec.Message;
import dev.oidproxy.config.Address;
import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import dev.oidproxy.proxy.internal.diagnostics.ProtocolException;
import dev.oidproxy.proxy.internal.net.Budget.Lease;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One client and its own connection to the server: when each is read, and how they end. Both channels are on one
 * event loop, so nothing that belongs to a connection needs a lock.
 */
public final class Connection {
    /** What all connections have in common. */
    public record Shared(Duration stallTimeout, Budgets budgets, Workers workers, PeerWarnings warnings) {}

    /** How long a server may be silent towards a client that has sent its last byte. */
    private static final long DESERTED_MILLIS = 5000;

    private final Channel client;
    private final long number;
    private final Ends ends;
    private final Address address;
    private final Destination server;
    private final Shared shared;
    private final PeerWarnings warnings;
    private final FrameReader requests;
    private final CompletableFuture<Void> deserted = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    private @Nullable Link link;
    private @Nullable Runnable dropHeld;
    private boolean closeWhenIdle;
    private boolean closing;
    private boolean blocked;
    private boolean serverSpoke;
    private boolean repliesPaused;
    private volatile boolean monitor;

    private record Link(SocketChannel upstream, Outlet toServer, ReplyPath replies, LeaseWatch leases) {}

    Connection(
            SocketChannel client,
            long number,
            Ends ends,
            Destination server,
            Shared shared,
            Function<Connection, RequestHandler> handler) {
        this.client = client;
        this.number = number;
        this.ends = ends;
        this.address = new Address(
                NetUtil.toAddressString(ends.client().getAddress()),
                ends.client().getPort());
        this.server = server;
        this.shared = shared;
        this.warnings = shared.warnings();
        RequestPath path = new RequestPath(this, handler.apply(this), shared.budgets(), warnings);
        this.requests = new FrameReader(client, shared.stallTimeout(), shared.workers(), path);
        requests.hold();
        client.pipeline()
                .addLast(new ChannelEvents(requests, this::clientWritable, this::clientEnded, toString(), warnings));
        client.closeFuture().addListener(done -> {
            // What the client had sent is still delivered and audited; the replies go nowhere.
            clientWritable();
            drain();
        });
    }

    public long number() {
        return number;
    }

    /** The client's. */
    public Address address() {
        return address;
    }

    Destination server() {
        return server;
    }

    /** Completes when both channels are closed and every request has its record. */
    CompletableFuture<Void> closed() {
        return closed;
    }

    /** Completes when the client has sent its last byte, and so has most likely left. */
    CompletableFuture<Void> deserted() {
        return deserted;
    }

    void connect() {
        guarded(() -> server.dial(client.eventLoop(), ends).whenCompleteAsync(this::dialled, client.eventLoop()));
    }

    private void dialled(SocketChannel upstream, @Nullable Throwable failure) {
        if (failure != null) {
            if (Dialer.refusal(failure) != null) {
                warnings.about("turned a client away", failure);
            }
            close();
        } else if (closing) {
            upstream.close();
        } else {
            guarded(() -> attach(upstream));
        }
    }

    private void attach(SocketChannel upstream) {
        ReplyPath replies = new ReplyPath(this, client, upstream, shared);
        link = new Link(
                upstream,
                new Outlet(upstream),
                replies,
                new LeaseWatch(client, upstream, replies::holdsRequest, shared.stallTimeout(), this::evict));
        upstream.pipeline()
                .addLast(new ChannelEvents(replies.reader(), this::throttle, () -> {}, server.toString(), warnings));
        replies.reader().setBlocked(repliesPaused && client.isActive());
        Intake.prefer(client, requests::room);
        Intake.prefer(upstream, replies.reader()::room);
        upstream.config().setAutoRead(true);
        if (upstream.isActive()) {
            requests.resume();
        } else {
            close();
        }
    }

    /** Sends a client's request. Its exchange ends at once if no reply will come. */
    public void forward(Frame frame, boolean expectsReply, boolean mayStream, Exchange exchange) {
        Link open = link();
        if (!exchange.delaysShutdown()) {
            monitor = true;
        }
        if (expectsReply) {
            open.replies().expect(frame.header().requestId(), mayStream, exchange);
        } else {
            exchange.lost();
        }
        write(open.toServer(), frame);
        throttle();
    }

    /** Sends a command of the proxy's own, which takes its place in the order of replies. */
    public void ask(int requestId, Document command, Exchange exchange) {
        Link open = link();
        open.replies().expect(requestId, false, exchange);
        open.upstream().writeAndFlush(Unpooled.wrappedBuffer(Message.encode(Header.OP_MSG, requestId, 0, command)));
        throttle();
    }

    /** @param onClose runs if the connection closes before {@link #resumeRequests} */
    void holdRequests(Runnable onClose) {
        dropHeld = onClose;
        requests.hold();
    }

    void resumeRequests() {
        dropHeld = null;
        requests.resume();
    }

    /** Runs a task on this connection's event loop, unless it has closed by then. */
    public void later(long millis, Runnable task) {
        client.eventLoop().schedule(() -> guarded(task), millis, TimeUnit.MILLISECONDS);
    }

    <T> void offload(Frame frame, Supplier<T> work, Consumer<T> then) {
        shared.workers().run(frame, work, client.eventLoop(), then, this::fail);
    }

    /** A future keeps to itself what its callback throws, and the client would wait for good. */
    private void guarded(Runnable task) {
        try {
            if (!closing) {
                task.run();
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    private void fail(Throwable cause) {
        warnings.about("closed a client", cause);
        close();
    }

    /** By {@link System#nanoTime}; empty while the client is there. */
    public OptionalLong clientLeftAt() {
        return requests.inputEndedAt();
    }

    public boolean isDraining() {
        return closeWhenIdle;
    }

    void write(Outlet to, Frame frame) {
        Lease lease = frame.lease();
        to.write(frame.take(), lease);
        if (lease != null && !lease.isReleased()) {
            watch(lease);
        }
    }

    /** Sees that the connection does not hoard this lease. */
    void watch(Lease lease) {
        link().leases().watch(lease);
    }

    private void evict(String why) {
        warnings.about("closed a client", new ProtocolException(why));
        abort();
    }

    void flushRequests() {
        if (link != null) {
            link.toServer().flush();
        }
        closeIfIdle();
    }

    void repliesMoved() {
        serverSpoke = true;
        throttle();
        closeIfIdle();
    }

    private void throttle() {
        boolean full =
                link != null && (!link.upstream().isWritable() || link.replies().isFull());
        if (full != blocked) {
            blocked = full;
            requests.setBlocked(full);
        }
    }

    private void clientWritable() {
        if (link != null) {
            link.replies().reader().setBlocked(client.isActive() && (repliesPaused || !client.isWritable()));
        }
    }

    /** Whether a driver watches its server over it, and so notices at once when it closes. */
    boolean isMonitor() {
        return monitor;
    }

    /** Requests still go to the server. May be called from any thread. */
    void pauseReplies(boolean paused) {
        client.eventLoop().execute(() -> {
            repliesPaused = paused;
            clientWritable();
        });
    }

    private void clientEnded() {
        if (deserted.complete(null) && !closing) {
            Future<?> looks = client.eventLoop()
                    .scheduleWithFixedDelay(
                            this::giveUpIfSilent, DESERTED_MILLIS, DESERTED_MILLIS, TimeUnit.MILLISECONDS);
            serverSpoke = false;
            closed.thenRun(() -> looks.cancel(false));
        }
    }

    /** A frozen server never closes its side. A write is waited for all the same, so that the log can tell its fate. */
    private void giveUpIfSilent() {
        boolean allSent = link != null && link.upstream().isOutputShutdown();
        boolean slowReader = client.isActive() && !client.isWritable();
        if (allSent && !serverSpoke && !slowReader && !link().replies().outlastsClient()) {
            close();
        }
        serverSpoke = false;
    }

    /** Passes the client's half-close on, behind all that it sent. The server then answers and closes. */
    void requestsEnded() {
        SocketChannel upstream = link().upstream();
        upstream.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> upstream.shutdownOutput());
        closeIfIdle();
    }

    /** Closes as soon as nothing is under way. May be called from any thread. */
    public void drain() {
        client.eventLoop().execute(() -> {
            closeWhenIdle = true;
            closeIfIdle();
        });
    }

    private void closeIfIdle() {
        if (closeWhenIdle && link != null && requests.isIdle() && link.replies().isIdle()) {
            close();
        }
    }

    /** Sends what has been written, then closes: a reset would make the server drop writes that it has not read. */
    public void close() {
        if (closing) {
            return;
        }
        closing = true;
        requests.stop();
        if (dropHeld != null) {
            dropHeld.run();
        }
        Channel upstream = link == null ? client : link.upstream();
        if (link != null) {
            link.replies().stop();
            upstream.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }
        client.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        Future<?> deadline =
                client.eventLoop().schedule(this::abort, shared.stallTimeout().toMillis(), TimeUnit.MILLISECONDS);
        client.closeFuture()
                .addListener(first -> upstream.closeFuture().addListener(second -> {
                    deadline.cancel(false);
                    if (link != null) {
                        link.leases().stop();
                    }
                    closed.complete(null);
                }));
    }

    /** Closes now. May be called from any thread. */
    void abort() {
        client.eventLoop().execute(() -> {
            close();
            client.close();
            if (link != null) {
                link.upstream().close();
            }
        });
    }

    @Override
    public String toString() {
        return "client " + address;
    }

    private Link link() {
        if (link == null) {
            throw new IllegalStateException("requests are held until the server is connected");
        }
        return link;
    }
}
