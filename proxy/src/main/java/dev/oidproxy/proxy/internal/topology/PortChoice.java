package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which port a server should get: by the settings, else by the fleet, else as before a restart, else the next. */
final class PortChoice {
    /** A replica set has at most 50 members. This also bounds the search for a free port. */
    static final int MAX_MEMBERS = 256;

    private final Map<Address, Integer> settings;
    private final int first;
    private final List<String> localHosts;
    private final Map<Address, Integer> remembered;
    private PortTable agreed = PortTable.EMPTY;
    private @Nullable Address pinned;

    PortChoice(Settings.Network network, String advertised, Map<Address, Integer> saved) {
        settings = network.memberPorts();
        first = network.listen().port();
        localHosts = List.of("localhost", "127.0.0.1", "::1", advertised);
        remembered = new LinkedHashMap<>(saved);
        // A port that the settings give away, and a member that they place, are no longer as remembered.
        remembered.values().removeAll(settings.values());
        remembered.putAll(settings);
    }

    PortTable agreed() {
        return agreed;
    }

    void agree(PortTable table) {
        agreed = table;
    }

    /** Fixes the listening port to this server, unless the settings give it away. */
    void pin(@Nullable Address server) {
        pinned = settings.containsValue(first) || (server != null && isInSettings(server)) ? null : server;
    }

    boolean isInSettings(Address server) {
        return settings.containsKey(server);
    }

    /** The port that it has whatever the fleet says. */
    @Nullable
    Integer fixed(Address server) {
        return server.equals(pinned) ? Integer.valueOf(first) : settings.get(server);
    }

    boolean isFixed(int port) {
        return settings.containsValue(port) || (pinned != null && port == first);
    }

    /** From before a restart, and from the settings. */
    List<Address> remembered() {
        return List.copyOf(remembered.keySet());
    }

    boolean sharedAPort(Address known, Address other) {
        Integer port = remembered.get(known);
        return port != null && port.equals(remembered.get(other));
    }

    void forget(Predicate<Address> gone) {
        remembered.keySet().removeIf(name -> gone.test(name) && !isInSettings(name));
    }

    /**
     * The ports to try, in order. There is no other beside a fixed port or the listening port: if that is busy, the
     * user must hear of it.
     *
     * @param owned the ports that other servers have
     * @param open those, and the ports of stand-ins
     */
    List<Integer> candidates(Address server, Collection<Integer> owned, Set<Integer> open, Set<Address> servers) {
        Integer fixed = fixed(server);
        if (fixed != null) {
            return List.of(fixed);
        }
        List<Integer> ports = new ArrayList<>();
        Integer known = known(server);
        if (known != null && !owned.contains(known) && !isFixed(known)) {
            ports.add(known);
        }
        if (first == 0 || ports.contains(first) || (ports.isEmpty() && isUnclaimed(first, open))) {
            return List.of(first);
        }
        ports.addAll(unclaimed(open, servers));
        return ports;
    }

    private @Nullable Integer known(Address server) {
        Integer port = agreed.portOf(server);
        if (port != null) {
            return port;
        }
        Integer before = remembered.get(server);
        return before == null || agreed.has(before) ? null : before;
    }

    /** The ports after the listening port that no server has or had. */
    List<Integer> unclaimed(Set<Integer> open, Set<Address> servers) {
        return usable(servers).stream()
                .filter(port -> port != first && isUnclaimed(port, open))
                .toList();
    }

    private boolean isUnclaimed(int port, Set<Integer> open) {
        return !open.contains(port) && !remembered.containsValue(port) && !agreed.has(port) && !isFixed(port);
    }

    /** A server on this machine may be down just now, and will want its own port back. */
    List<Integer> usable(Set<Address> servers) {
        return IntStream.rangeClosed(first, Math.min(first + MAX_MEMBERS, 65_535))
                .filter(port -> !isFixed(port))
                .filter(port -> servers.stream()
                        .noneMatch(server -> server.port() == port && localHosts.contains(server.host())))
                .boxed()
                .toList();
    }
}
