package dev.oidproxy.proxy.internal.net;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.SettingsException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Where the proxy listens, and so which servers it must not dial. Checked at each dial, since names can change. */
public final class DialGuard {
    private final InetAddress host;
    private final boolean allowRemoteClients;
    private final Set<Integer> ports = ConcurrentHashMap.newKeySet();

    public DialGuard(InetAddress host, boolean allowRemoteClients) {
        this.host = host;
        this.allowRemoteClients = allowRemoteClients;
    }

    public InetAddress host() {
        return host;
    }

    public void opened(int port) {
        ports.add(port);
    }

    void closed(int port) {
        ports.remove(port);
    }

    void check(Address server, InetAddress resolved) throws SocketException {
        boolean loopback = resolved.isLoopbackAddress() || resolved.isAnyLocalAddress();
        if (ports.contains(server.port()) && reachesListener(resolved, loopback)) {
            throw new SettingsException("upstream " + server + " is this proxy itself; point it at MongoDB");
        }
        if (loopback && !host.isLoopbackAddress() && !allowRemoteClients) {
            throw new SettingsException("listening on " + host.getHostAddress() + " would let other machines reach "
                    + server + " as if they were local, past its localhost exception and address restrictions."
                    + " Listen on 127.0.0.1, or allow it with --allow-remote-clients.");
        }
    }

    private boolean reachesListener(InetAddress resolved, boolean loopback) throws SocketException {
        if (host.isAnyLocalAddress()) {
            return loopback || NetworkInterface.getByInetAddress(resolved) != null;
        }
        return resolved.equals(host) || (resolved.isAnyLocalAddress() && host.isLoopbackAddress());
    }
}
