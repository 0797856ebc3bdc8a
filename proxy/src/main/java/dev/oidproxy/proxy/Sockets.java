package dev.oidproxy.proxy;

import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.diagnostics.Descriptors;
import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import dev.oidproxy.proxy.internal.net.Budgets;
import dev.oidproxy.proxy.internal.net.Connection;
import dev.oidproxy.proxy.internal.net.Connections;
import dev.oidproxy.proxy.internal.net.DialGuard;
import dev.oidproxy.proxy.internal.net.Dialer;
import dev.oidproxy.proxy.internal.net.Ports;
import dev.oidproxy.proxy.internal.net.ProxyProtocol;
import dev.oidproxy.proxy.internal.net.Slots;
import dev.oidproxy.proxy.internal.net.Transport;
import dev.oidproxy.proxy.internal.net.Workers;
import dev.oidproxy.proxy.internal.tls.Tls;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/** Builds the parts that deal in sockets and memory and know no command. Nothing listens or is dialled yet. */
final class Sockets implements AutoCloseable {
    final Budgets budgets;
    final DialGuard guard;
    final PeerWarnings warnings;
    final Descriptors descriptors;
    final Transport transport;
    final Dialer dialer;
    final Ports ports;
    final Connections connections;
    private final Workers workers = new Workers();

    /** @param servers how many there are at the moment */
    Sockets(Settings settings, Environment environment, Tls tls, IntSupplier servers) throws IOException {
        Settings.Network network = settings.network();
        Settings.Limits limits = settings.limits();
        Capacity capacity = Capacity.ofThisProcess();
        budgets = Budgets.of(capacity.buffered(limits));
        guard = new DialGuard(Hosts.listening(network), settings.security().allowRemoteClients());
        guard.opened(network.listen().port());
        warnings = new PeerWarnings(environment.clock());
        descriptors = new Descriptors(warnings);
        connections = new Connections(
                new Slots(limits, capacity.connections(limits), servers),
                new ProxyProtocol(network.proxyProtocolFrom(), warnings),
                tls,
                new Connection.Shared(limits.stallTimeout(), budgets, workers, warnings),
                descriptors);
        transport = Transport.start(network.threads(), network.keepalive());
        dialer =
                new Dialer(transport, tls, environment.resolver(), guard, descriptors, network.proxyProtocolUpstream());
        ports = new Ports(transport, guard, descriptors);
    }

    /** Safe to repeat. */
    @Override
    public void close() {
        dialer.close();
        workers.close();
        transport.loops().shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
