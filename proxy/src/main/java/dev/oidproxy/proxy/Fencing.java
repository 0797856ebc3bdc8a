package dev.oidproxy.proxy;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.proxy.internal.events.EventStream;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FenceFile;
import dev.oidproxy.proxy.internal.fleet.Fleet;
import dev.oidproxy.proxy.internal.fleet.Identity;
import dev.oidproxy.proxy.internal.fleet.Store;
import dev.oidproxy.proxy.internal.fleet.StoreClock;
import dev.oidproxy.proxy.internal.net.Connections;
import dev.oidproxy.proxy.internal.topology.Member;
import dev.oidproxy.proxy.internal.topology.Topology;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fence, with what carries it beyond this run: a fleet, or else a file for the next run. */
final class Fencing implements AutoCloseable {
    /** What a proxy has if it is to be in a fleet. */
    private record Membership(Store store, StoreClock clock, Duration lease) {}

    final Fence fence;

    private final Settings settings;
    private final InstantSource ownClock;
    private final @Nullable Membership membership;
    private final Supplier<Topology> topology;
    private @Nullable Fleet fleet;
    private @Nullable FenceFile file;

    /** @param topology is not asked before {@link #start} */
    Fencing(Settings settings, InstantSource ownClock, Supplier<Topology> topology) {
        this.settings = settings;
        this.ownClock = ownClock;
        this.topology = topology;
        Settings.Fleet wanted = settings.fleet();
        this.membership = wanted == null
                ? null
                : new Membership(Store.of(wanted), new StoreClock(ownClock.millis(), System::nanoTime), wanted.lease());
        this.fence = new Fence(settings.fence(), clock(), this::slowestServerOffset, membership != null);
    }

    /** Call it before the clock is first read. */
    void connect() {
        if (membership != null) {
            refuseOwnAddress(membership.store().hosts());
            membership.store().set(membership.clock());
        }
    }

    void disconnect() {
        if (membership != null) {
            membership.store().close();
        }
    }

    /**
     * In a fleet it is the store's. The proxy's ids go by it, so that none is made below a bound that another member has
     * given out, and so does its log, so that the members' logs can be read as one.
     */
    InstantSource clock() {
        return membership == null ? ownClock : membership.clock();
    }

    private long slowestServerOffset() {
        if (membership == null) {
            return topology.get().slowestClockOffsetMillis();
        }
        long now = membership.clock().millis();
        long slowest = now;
        for (Member member : topology.get().members()) {
            slowest = Math.min(slowest, member.clockMillis());
        }
        return slowest - now;
    }

    private boolean hasTransactions() {
        List<Member> members = topology.get().members();
        return members.isEmpty() || members.stream().anyMatch(Member::mayHaveTransactions);
    }

    /** Call it before any write is taken. */
    void start(Event.Start run, EventStream events, LiveAnalysis analysis, Connections connections, AuditLog log)
            throws IOException {
        Address listen = settings.network().listen();
        if (membership != null) {
            Identity who = new Identity(run.proxy(), Hosts.ownAddress(listen), run.version());
            fleet = new Fleet(
                    membership.store(),
                    membership.lease(),
                    who,
                    fence,
                    membership.clock(),
                    ownClock,
                    link(events, analysis, connections, log));
            fleet.join();
        }
        file = new FenceFile(
                settings.audit().directory().resolve(".fence-" + listen.port()), fence, this::hasTransactions);
        if (fleet == null) {
            file.start();
        } else {
            file.takeOver();
        }
    }

    /** Its own traffic would then be audited, and it could not register before it takes writes. */
    private void refuseOwnAddress(List<String> hosts) {
        Settings.Network network = settings.network();
        List<String> names = Stream.of(network.listen().host(), network.advertise())
                .filter(Objects::nonNull)
                .flatMap(name -> name.equals("0.0.0.0") || name.equals("127.0.0.1")
                        ? Stream.of("127.0.0.1", "localhost")
                        : Stream.of(name))
                .toList();
        for (String host : hosts) {
            Address store = Address.parse(host, Address.MONGODB_PORT);
            if (store.port() == network.listen().port() && names.contains(store.host())) {
                throw new SettingsException("fleet: " + store + " is this proxy's own address; name MongoDB itself");
            }
        }
    }

    private Fleet.Proxy link(EventStream events, LiveAnalysis analysis, Connections connections, AuditLog log) {
        return new Fleet.Proxy() {
            @Override
            public boolean hasTransactions() {
                return Fencing.this.hasTransactions();
            }

            @Override
            public Optional<String> trouble() {
                if (connections.isDraining()) {
                    return Optional.of("stopping");
                }
                return log.healthy() ? Optional.empty() : Optional.of("the audit log cannot be written");
            }

            @Override
            public boolean hasHadClients() {
                return connections.accepted() > 0;
            }

            @Override
            public void log(Event event) {
                events.publishNow(event);
            }

            @Override
            public byte[] digest() {
                return analysis.digest();
            }

            @Override
            public void compare(Map<String, byte[]> digestsByMember) {
                analysis.compare(digestsByMember);
            }
        };
    }

    /** Null if the proxy works alone, or before {@link #start}. */
    @Nullable
    Fleet fleet() {
        return fleet;
    }

    /** Call it when no more writes can come. */
    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
        if (fleet != null) {
            fleet.close();
        }
    }
}
