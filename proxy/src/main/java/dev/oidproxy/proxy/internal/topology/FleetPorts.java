package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.audit.Text;
import dev.oidproxy.config.Address;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This proxy's side of the fleet's table: what it has to tell, and moving its listeners to match. The table only says
 * where a server that is known here listens; no name is dialled for being in it. The topology's lock guards it all.
 */
final class FleetPorts {
    private static final Logger LOG = LoggerFactory.getLogger(FleetPorts.class);

    private final Map<Address, Member> names;
    private final PortChoice choice;
    private final Listeners listeners;

    /** The names that mean the same to every proxy. A seed's may be an alias, or lead elsewhere from another host. */
    private final Set<Address> listed = new HashSet<>();

    /** The table's names at the start, which may have left while no proxy ran. */
    private final Set<Address> inherited = new HashSet<>();

    private final Set<Address> retired = new HashSet<>();
    private final Set<Integer> refilled = new HashSet<>();
    private final Map<Address, Long> processes = new HashMap<>();
    private Set<String> warned = Set.of();
    private boolean news;

    FleetPorts(Map<Address, Member> names, PortChoice choice, Listeners listeners) {
        this.names = names;
        this.choice = choice;
        this.listeners = listeners;
    }

    void inherit(PortTable table) {
        choice.agree(table);
        inherited.addAll(table.servers());
    }

    void list(Set<Address> servers) {
        news |= listed.addAll(servers);
        retired.removeAll(servers);
    }

    /** @param complete whether these are all that any proxy can know, as a primary's list is and a seed list is not */
    void listOnly(Set<Address> servers, boolean complete) {
        Set<Address> gone = new HashSet<>(listed);
        if (complete) {
            gone.addAll(inherited);
            inherited.clear();
        }
        gone.removeAll(servers);
        listed.removeAll(gone);
        processes.keySet().removeAll(gone);
        // Bounded, also while the store is away.
        gone.stream().limit(PortTable.MAX_ROWS - retired.size()).forEach(retired::add);
        choice.agree(choice.agreed().without(gone));
        news |= !gone.isEmpty();
        list(servers);
    }

    void heard(Address server, @Nullable Long process) {
        if (process != null && listed.contains(server)) {
            processes.put(server, process);
        }
    }

    void refilled(Set<Integer> ports) {
        news |= refilled.addAll(ports);
    }

    /** Whether there has been anything new to tell since this was last asked. */
    boolean takeNews() {
        boolean any = news;
        news = false;
        return any;
    }

    Claims claims() {
        List<Claims.Server> servers = new ArrayList<>();
        names.forEach((name, member) -> {
            if (listed.contains(name)) {
                servers.add(
                        new Claims.Server(name, listeners.portOf(member), fixed(member) != null, processes.get(name)));
            }
        });
        Map<Integer, Address> standIns = new HashMap<>();
        listeners.standIns().forEach((port, member) -> {
            if (!choice.isFixed(port)) {
                namesOf(member).stream()
                        .filter(listed::contains)
                        .findFirst()
                        .ifPresent(name -> standIns.put(port, name));
            }
        });
        return new Claims(servers, Set.copyOf(retired), standIns, Set.copyOf(refilled), choice.usable(names.keySet()));
    }

    /** The table has taken these claims in. */
    void agree(PortTable table, Claims told) {
        retired.removeAll(told.retired());
        refilled.removeAll(told.refilled());
        told.servers().forEach(server -> processes.remove(server.name(), server.process()));
        choice.agree(table);
    }

    /** Moves the listeners to where the table last had them. What stands in the way is warned of once. */
    void follow() {
        Set<String> obstacles = new HashSet<>();
        try {
            Map<Member, Integer> targets = openTargets(obstacles);
            for (Member member : Set.copyOf(names.values())) {
                int port = listeners.portOf(member);
                if (!targets.containsKey(member) && (choice.agreed().has(port) || targets.containsValue(port))) {
                    targets.put(member, listeners.openUnclaimed(member, names.keySet()));
                }
            }
            listeners.move(targets);
            followStandIns(obstacles);
        } catch (IOException e) {
            obstacles.add("cannot move to the fleet's ports: " + e.getMessage());
        }
        listeners.closeUnused();
        obstacles.stream().filter(words -> !warned.contains(words)).forEach(words -> LOG.warn("{}", words));
        warned = obstacles;
    }

    private Map<Member, Integer> openTargets(Set<String> obstacles) {
        Map<Member, Integer> targets = new LinkedHashMap<>();
        List<Member> members = names.values().stream()
                .distinct()
                .sorted(Comparator.comparing(member -> !isListed(member)))
                .toList();
        for (Member member : members) {
            Integer port = target(member, obstacles);
            if (port != null && !targets.containsValue(port) && opens(port, member, obstacles)) {
                targets.put(member, port);
            }
        }
        return targets;
    }

    private @Nullable Integer target(Member member, Set<String> obstacles) {
        PortTable table = choice.agreed();
        Integer fixed = fixed(member);
        boolean known = isListed(member);
        Integer agreed = firstOf(
                namesOf(member).stream()
                        .filter(name -> !known || listed.contains(name))
                        .toList(),
                table::portOf);
        if (fixed != null && agreed != null && !fixed.equals(agreed)) {
            obstacles.add(disagreement(member + " stays on port " + fixed + " here, but has " + agreed));
        } else if (fixed != null && agreed == null && known) {
            table.serverAt(fixed)
                    .ifPresent(other -> obstacles.add(disagreement(member + " stays on port " + fixed
                            + " here, which stands for " + Text.printable(other.toString()))));
        } else if (fixed == null && agreed != null && choice.isFixed(agreed)) {
            obstacles.add(
                    disagreement("port " + agreed + " is fixed to another server here, but stands for " + member));
            return null;
        }
        return fixed == null ? agreed : fixed;
    }

    private static String disagreement(String what) {
        return what + " in the fleet. Before one balancer fronts them, give all proxies the same --member-port and"
                + " --upstream.";
    }

    private void followStandIns(Set<String> obstacles) {
        for (PortTable.Row row : choice.agreed().rows()) {
            Member member = names.get(row.server());
            int port = row.port();
            boolean decidedHere = choice.isFixed(port)
                    || refilled.contains(port)
                    || listeners.ownPorts().contains(port);
            if (row.standIn() && member != null && !decidedHere && opens(port, member, obstacles)) {
                listeners.standIn(port, member);
            }
        }
    }

    private boolean opens(int port, Member member, Set<String> obstacles) {
        try {
            listeners.open(port, member);
            return true;
        } catch (IOException e) {
            obstacles.add("port " + port + " stands for " + member + " in the fleet, but cannot be opened here."
                    + " Free it; until then a balancer cannot reach that server through this proxy.");
            return false;
        }
    }

    private boolean isListed(Member member) {
        return namesOf(member).stream().anyMatch(listed::contains);
    }

    private @Nullable Integer fixed(Member member) {
        return firstOf(namesOf(member), choice::fixed);
    }

    private List<Address> namesOf(Member member) {
        return names.keySet().stream()
                .filter(name -> member.equals(names.get(name)))
                .toList();
    }

    private static @Nullable Integer firstOf(Collection<Address> servers, Function<Address, @Nullable Integer> port) {
        return servers.stream().map(port).filter(Objects::nonNull).findFirst().orElse(null);
    }
}
