package dev.oidproxy.bench.faults;

import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stretch of network that can be made to fail: from ports of another loopback address to the same of 127.0.0.1. */
public final class Relay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
    private static final Set<String> WRITES = Set.of("insert", "update", "bulkWrite", "commitTransaction");

    enum Direction {
        REQUEST,
        REPLY
    }

    /** Runs in place of passing a message on. */
    interface Mishap {
        void befall(Message message, RawConnection from, RawConnection to) throws IOException;
    }

    private record Trap(Direction direction, Mishap mishap, CompletableFuture<Boolean> sprung) {}

    /** Of the writes that have passed. A driver that cannot use a compressor goes without, and does not say so. */
    final Set<Compressor> compressors = ConcurrentHashMap.newKeySet();

    private final List<MockServer> listeners = new ArrayList<>();
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Trap> trap = new AtomicReference<>();
    private final UnaryOperator<Message> editReply;
    private volatile boolean severed;
    private volatile CompletableFuture<Boolean> flowing = CompletableFuture.completedFuture(true);

    Relay(String host, List<Integer> ports) throws IOException {
        this(host, ports, UnaryOperator.identity());
    }

    public Relay(String host, List<Integer> ports, UnaryOperator<Message> editReply) throws IOException {
        this.editReply = editReply;
        for (int port : ports) {
            ServerSocket socket = new ServerSocket(port, 128, InetAddress.getByName(host));
            listeners.add(new MockServer(socket, client -> serve(client, port)));
        }
    }

    /** Completes once the mishap has befallen the next write, or the next reply to one. */
    CompletableFuture<Boolean> atNext(Direction direction, Mishap mishap) {
        Trap next = new Trap(direction, mishap, new CompletableFuture<>());
        trap.set(next);
        return next.sprung();
    }

    /** Resets every connection, and each new one until {@link #mend}. */
    public void sever() {
        severed = true;
        links.forEach(Link::reset);
    }

    /** Holds every message until {@link #mend}, and then delivers it, however stale. */
    public void stall() {
        flowing = new CompletableFuture<>();
    }

    public void mend() {
        severed = false;
        flowing.complete(true);
    }

    private void serve(RawConnection client, int port) throws IOException {
        if (severed) {
            return;
        }
        try (RawConnection server = RawConnection.open(ServerProcess.HOST, port)) {
            server.socket().setSoTimeout(0);
            Link link = new Link(client, server);
            links.add(link);
            try {
                if (!severed) {
                    link.run();
                }
            } finally {
                links.remove(link);
            }
        }
    }

    @Override
    public void close() {
        listeners.forEach(MockServer::close);
        sever();
        flowing.complete(true);
    }

    private final class Link {
        private final RawConnection client;
        private final RawConnection server;
        private volatile boolean writing;

        Link(RawConnection client, RawConnection server) {
            this.client = client;
            this.server = server;
        }

        void run() throws IOException {
            Thread requests = new Thread(this::passRequests, "relay");
            requests.setDaemon(true);
            requests.start();
            pass(Direction.REPLY, server, client);
        }

        private void passRequests() {
            try {
                pass(Direction.REQUEST, client, server);
                server.halfClose();
            } catch (IOException e) {
                reset();
            }
        }

        private void pass(Direction direction, RawConnection from, RawConnection to) throws IOException {
            for (Optional<Message> next = from.read(); next.isPresent(); next = from.read()) {
                flowing.join();
                if (direction == Direction.REQUEST) {
                    writing = WRITES.contains(next.get().body().getFirstKey());
                    if (writing) {
                        next.get().compressor().ifPresent(compressors::add);
                    }
                }
                Trap set = trap.get();
                if (set == null || set.direction() != direction || !writing || !trap.compareAndSet(set, null)) {
                    to.send(direction == Direction.REPLY ? editReply.apply(next.get()) : next.get());
                    continue;
                }
                try {
                    set.mishap().befall(next.get(), from, to);
                } finally {
                    set.sprung().complete(true);
                }
            }
        }

        void reset() {
            for (RawConnection side : List.of(server, client)) {
                try {
                    side.reset();
                } catch (IOException e) {
                    LOG.debug("It was closed already", e);
                }
            }
        }
    }
}
