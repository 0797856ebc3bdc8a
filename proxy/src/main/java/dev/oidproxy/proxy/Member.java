package dev.oidproxy.proxy;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Text;
import dev.oidproxy.config.Address;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One mongod or mongos, and what it last said of itself. */
final class Member {
    private static final Logger LOG = LoggerFactory.getLogger(Member.class);

    /** A smaller change of a server's clock is not worth a line in the log. */
    private static final long NOTABLE_OFFSET_MICROS = 1_000_000;

    private final Address address;
    private volatile Address target;
    private volatile boolean mongos;
    private volatile boolean inReplicaSet;
    private volatile boolean primary;
    private volatile int wireVersion;
    private volatile long clockOffsetMicros;
    private Event.@Nullable Server logged;
    private boolean down;
    private boolean mute;

    Member(Address address) {
        this.address = address;
        this.target = address;
    }

    Address address() {
        return address;
    }

    /** Where to dial it. */
    Address target() {
        return target;
    }

    void dialAs(Address name) {
        target = name;
    }

    boolean isMongos() {
        return mongos;
    }

    boolean isInReplicaSet() {
        return inReplicaSet;
    }

    boolean isPrimary() {
        return primary;
    }

    int wireVersion() {
        return wireVersion;
    }

    long clockOffsetMicros() {
        return clockOffsetMicros;
    }

    synchronized void heard(Hello hello, Journal journal) {
        long now = journal.now();
        mute = false;
        mongos = hello.mongos();
        inReplicaSet = hello.setName() != null;
        primary = hello.primary();
        wireVersion = hello.wireVersion();
        clockOffsetMicros = hello.localTime() == 0 ? 0 : hello.localTime() * 1000 - now;
        Event.Server server = new Event.Server(now, target.toString(), mongos, hello.generator(), clockOffsetMicros);
        if (logged == null
                || !Objects.equals(logged.generator(), server.generator())
                || Math.abs(logged.clockOffset() - server.clockOffset()) > NOTABLE_OFFSET_MICROS) {
            logged = server;
            journal.server(server);
        }
    }

    /** Logs only changes, so an outage is one line however many clients knock. */
    synchronized void dialed(@Nullable Throwable failure) {
        if (failure != null && !down) {
            LOG.warn(
                    "cannot reach MongoDB at {}: {}. Its clients are turned away until it answers.",
                    this,
                    Complaints.describe(failure));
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
                    Complaints.describe(failure));
        }
        mute = true;
    }

    @Override
    public String toString() {
        return Text.printable(address.toString());
    }
}
