package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.config.Address;
import dev.oidproxy.proxy.internal.net.Ports;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The open ports, and who is behind each. Every member has one of its own.
 *
 * <p>An application never learns of another mongos than those in its connection string, so when one leaves DNS its port
 * is kept and leads to a stand-in. It stays with that one for as long as it can: a cursor or a transaction lives on one
 * mongos, and a driver reaches it over any connection to that address.
 */
final class Listeners {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

    private final Address listen;
    private final PortChoice choice;
    private final Ports ports;
    private final Topology.Clients clients;
    private final Map<Member, Integer> own = new LinkedHashMap<>();
    private final Set<Integer> kept = new TreeSet<>();

    /** Event loops read this, without the topology's lock that guards all else. */
    private final Map<Integer, Member> behind = new ConcurrentHashMap<>();

    Listeners(Address listen, PortChoice choice, Ports ports, Topology.Clients clients) {
        this.listen = listen;
        this.choice = choice;
        this.ports = ports;
        this.clients = clients;
    }

    int portOf(Member member) {
        return Objects.requireNonNull(own.get(member));
    }

    /** In the order in which the members came. */
    List<Integer> ownPorts() {
        return List.copyOf(own.values());
    }

    /** @param servers every name that is known, the newcomer's too */
    void add(Member member, Set<Address> servers) throws IOException {
        int port = openAny(choice.candidates(member.address(), own.values(), behind.keySet(), servers), member);
        lead(port, member);
        own.put(member, port);
        LOG.info("listening on {} for {}", new Address(listen.host(), port), member);
    }

    void remove(Member member) {
        int port = portOf(member);
        own.remove(member);
        if (!kept.contains(port)) {
            close(port);
            LOG.info("{} has left the deployment; port {} is closed", member, port);
        }
    }

    /** Opens a port to {@link #move} the member to. One that is open already stays as it is until then. */
    int open(int port, Member member) throws IOException {
        if (behind.containsKey(port)) {
            return port;
        }
        int opened = ports.open(
                port,
                member,
                client -> clients.accept(
                        client, behind.getOrDefault(client.localAddress().getPort(), member)));
        behind.put(opened, member);
        return opened;
    }

    int openUnclaimed(Member member, Set<Address> servers) throws IOException {
        return openAny(choice.unclaimed(behind.keySet(), servers), member);
    }

    private int openAny(List<Integer> candidates, Member member) throws IOException {
        IOException failure = new IOException("no port after " + listen.port() + " is free for " + member);
        for (int port : candidates) {
            try {
                return open(port, member);
            } catch (IOException e) {
                failure = e;
            }
        }
        throw failure;
    }

    /** All at once, since members may swap. The ports are open, and none stays with another member. */
    void move(Map<Member, Integer> targets) {
        targets.forEach((member, port) -> {
            int before = portOf(member);
            if (before != port) {
                own.put(member, port);
                lead(port, member);
                LOG.info("{} has moved from port {} to {}, to agree with the fleet", member, before, port);
            }
        });
    }

    /** Closes the ports that were opened for a move, or left by one, and that nobody has. */
    void closeUnused() {
        Map.copyOf(behind).forEach((port, member) -> {
            if (!own.containsValue(port) && !kept.contains(port)) {
                close(port);
                // The port may soon lead to another server.
                clients.leave(member);
            }
        });
    }

    private void close(int port) {
        ports.close(port);
        behind.remove(port);
    }

    private void lead(int port, Member member) {
        Member before = behind.put(port, member);
        if (before != null && !before.equals(member)) {
            // Or one driver's pool would lead to two servers.
            clients.leave(before);
        }
    }

    /** From now on the ports that are open never close. */
    void keep() {
        kept.addAll(own.values());
    }

    boolean keepsAny() {
        return !kept.isEmpty();
    }

    /** The lowest kept port that leads to it. */
    @Nullable
    Integer keptPortOf(Member member) {
        return kept.stream()
                .filter(port -> member.equals(behind.get(port)))
                .findFirst()
                .orElse(null);
    }

    /** Who is behind each kept port that is no member's own. It may be a server that has left. */
    Map<Integer, Member> standIns() {
        Map<Integer, Member> standIns = new TreeMap<>(behind);
        standIns.keySet().removeIf(port -> !kept.contains(port) || own.containsValue(port));
        return standIns;
    }

    /**
     * Gives each port whose server has left, or whose stand-in does not answer, to the answering server that has the
     * fewest, and among equals by name, as any other proxy would. Returns the ports that changed hands.
     */
    Set<Integer> fillVacancies(Collection<Member> answering) {
        Comparator<Member> leastUsed = Comparator.comparing(this::keptPortsOf).thenComparing(Member::toString);
        Set<Integer> filled = new HashSet<>();
        standIns().forEach((port, member) -> {
            if (!answering.isEmpty() && !answering.contains(member)) {
                standIn(port, Collections.min(answering, leastUsed));
                filled.add(port);
            }
        });
        return filled;
    }

    /** The port is open, and no member's own. */
    void standIn(int port, Member member) {
        if (kept.add(port) || !member.equals(behind.get(port))) {
            lead(port, member);
            LOG.info("port {} now leads to {}, in place of a server that has left", port, member);
        }
    }

    private long keptPortsOf(Member member) {
        return kept.stream().filter(port -> member.equals(behind.get(port))).count();
    }
}
