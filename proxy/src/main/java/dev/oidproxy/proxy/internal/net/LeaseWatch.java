package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.proxy.internal.net.Budget.Lease;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Notices that a connection keeps memory from others because its client or its server has stopped reading. */
final class LeaseWatch {
    private static final int LOOKS_PER_TIMEOUT = 4;

    private record Watched(Lease lease, long since) {}

    private final Channel client;
    private final Channel server;
    private final BooleanSupplier questionOpen;
    private final Duration timeout;
    private final Consumer<String> evict;
    private final List<Watched> watched = new ArrayList<>(2);
    private @Nullable Future<?> looks;
    private long unsent;
    private long serverReadAt;

    /**
     * @param questionOpen whether a request is held until the server answers a question of the proxy's
     * @param evict is given the reason
     */
    LeaseWatch(Channel client, Channel server, BooleanSupplier questionOpen, Duration timeout, Consumer<String> evict) {
        this.questionOpen = questionOpen;
        this.client = client;
        this.server = server;
        this.timeout = timeout;
        this.evict = evict;
    }

    /** Until it is released. One timer serves all of a connection's leases. */
    void watch(Lease lease) {
        watched.removeIf(each -> each.lease().isReleased());
        watched.add(new Watched(lease, System.nanoTime()));
        if (looks == null) {
            serverReadAt = System.nanoTime();
            long nanos = timeout.toNanos() / LOOKS_PER_TIMEOUT;
            looks = client.eventLoop().scheduleWithFixedDelay(this::look, nanos, nanos, TimeUnit.NANOSECONDS);
        }
    }

    private void look() {
        watched.removeIf(each -> each.lease().isReleased());
        if (watched.isEmpty()) {
            stop();
            return;
        }
        long now = System.nanoTime();
        long before = unsent;
        unsent = unsentTo(server);
        if (unsent != before || (unsent == 0 && !questionOpen.getAsBoolean())) {
            serverReadAt = now;
        }
        boolean wanted = watched.stream()
                .anyMatch(each ->
                        now - each.since() >= timeout.toNanos() && each.lease().othersWait());
        // A client that reads no replies stops its own requests too, and would keep their memory for good.
        if (wanted && !client.isWritable()) {
            evict.accept("it holds memory and reads no replies");
        } else if (wanted && now - serverReadAt >= timeout.toNanos()) {
            evict.accept("it holds memory, and its server reads nothing");
        }
    }

    private static long unsentTo(Channel channel) {
        ChannelOutboundBuffer queue = channel.unsafe().outboundBuffer();
        return queue == null ? 0 : queue.totalPendingWriteBytes() - queue.currentProgress();
    }

    void stop() {
        if (looks != null) {
            looks.cancel(false);
            looks = null;
        }
    }
}
