package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Text;
import dev.oidproxy.config.Address;
import dev.oidproxy.proxy.internal.diagnostics.Descriptors;
import dev.oidproxy.proxy.internal.diagnostics.Failures;
import dev.oidproxy.proxy.internal.events.EventStream;
import dev.oidproxy.proxy.internal.net.Destination;
import dev.oidproxy.proxy.internal.net.Dialer;
import dev.oidproxy.proxy.internal.net.Ends;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One mongod or mongos, and what it last said of itself. */
public final class Member implements Destination {
    private static final Logger LOG = LoggerFactory.getLogger(Member.class);

    /** A smaller change of a server's clock is not worth a line in the log. */
    private static final long NOTABLE_OFFSET_MICROS = 1_000_000;

    private final Address address;
    private final Dialer dialer;
    private final EventStream events;
    private final ServerClock clock = new ServerClock(System::nanoTime);
    private volatile Address target;
    private volatile boolean mongos;
    private volatile boolean inReplicaSet;
    private volatile boolean primary;
    private volatile int wireVersion;
    private volatile long clockOffsetMicros;
    private Event.@Nullable Server logged;
    private boolean down;
    private boolean mute;

    public Member(Address address, Dialer dialer, EventStream events) {
        this.dialer = dialer;
        this.events = events;
        this.address = address;
        this.target = address;
    }

    public Address address() {
        return address;
    }

    @Override
    public CompletableFuture<SocketChannel> dial(EventLoop loop, @Nullable Ends client) {
        return dialer.dial(target, loop, client).whenComplete((channel, failure) -> {
            if (Dialer.refusal(failure) == null && (failure == null || !Descriptors.ranOut(failure))) {
                dialed(failure);
            }
        });
    }

    void dialAs(Address name) {
        target = name;
    }

    public boolean isMongos() {
        return mongos;
    }

    public boolean isInReplicaSet() {
        return inReplicaSet;
    }

    public boolean isPrimary() {
        return primary;
    }

    public int wireVersion() {
        return wireVersion;
    }

    public long clockOffsetMicros() {
        return clockOffsetMicros;
    }

    /** Its time now, whatever the proxy's own clock does; {@link Long#MAX_VALUE} if it has not told. */
    public long clockMillis() {
        return clock.millis();
    }

    /** False for a standalone server, once it has answered. */
    public boolean mayHaveTransactions() {
        return mongos || inReplicaSet || wireVersion == 0;
    }

    public synchronized void heard(Hello hello) {
        long now = events.now();
        mute = false;
        mongos = hello.mongos();
        inReplicaSet = hello.setName() != null;
        if (inReplicaSet && logged != null && primary != hello.primary()) {
            events.primaryChanged();
        }
        primary = hello.primary();
        if (hello.localTime() != 0) {
            clock.read(hello.localTime());
        }
        wireVersion = hello.wireVersion();
        clockOffsetMicros = hello.localTime() == 0 ? 0 : hello.localTime() * 1000 - now;
        Event.Server server = new Event.Server(now, target.toString(), mongos, hello.generator(), clockOffsetMicros);
        if (logged == null
                || !Objects.equals(logged.generator(), server.generator())
                || Math.abs(logged.clockOffset() - server.clockOffset()) > NOTABLE_OFFSET_MICROS) {
            logged = server;
            events.publishNow(server);
        }
    }

    /** Logs only changes, so an outage is one line however many clients knock. */
    private synchronized void dialed(@Nullable Throwable failure) {
        if (failure != null && !down) {
            LOG.warn(
                    "cannot reach MongoDB at {}: {}. Its clients are turned away until it answers.",
                    this,
                    Failures.describe(failure));
        } else if (failure == null && down) {
            LOG.info("MongoDB at {} answers again", this);
        }
        down = failure != null;
    }

    /** The connection opened and the proxy's own {@code hello} got no answer, which a client's will not either. */
    synchronized void ignoredGreeting(Throwable failure) {
        if (!mute) {
            LOG.warn(
                    "MongoDB at {} does not answer hello: {}. Check that it is MongoDB, and the TLS options in upstream.",
                    this,
                    Failures.describe(failure));
        }
        mute = true;
    }

    @Override
    public String toString() {
        return Text.printable(address.toString());
    }
}
