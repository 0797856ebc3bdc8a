package dev.oidproxy.proxy.internal.fence;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The gate of each namespace and database. {@link Fence} guards it. */
final class Gates {
    /** Further namespaces share one gate, which can only delay them more. */
    private static final int MAX_GATES = 10_000;

    private final Coverage coverage;
    private final Map<String, Gate> namespaces = new HashMap<>();
    private final Map<String, Gate> databases = new HashMap<>();
    private final Gate shared;
    private long maxHold;
    private long floorTold;

    /** What an earlier run left for every gate, and so for those that are still to be made. */
    private final List<Consumer<Gate>> inheritance = new ArrayList<>();

    Gates(Coverage coverage, long maxHold) {
        this.coverage = coverage;
        this.maxHold = maxHold;
        this.shared = newGate(Standing.EVERY_GATE);
    }

    /** After the coverage has changed. Gates stay, so what is held now goes on being held. */
    void change(long newMaxHold) {
        maxHold = newMaxHold;
        all().forEach(gate -> gate.holdAtMost(newMaxHold));
        namespaces.keySet().forEach(coverage::met);
    }

    private Stream<Gate> all() {
        return Stream.concat(ofNamespaces(), databases.values().stream());
    }

    void tell(StandingBuilder standing, long now, long latest) {
        floorTold = Math.max(floorTold, Math.floorDiv(latest, 1000));
        all().forEach(gate -> gate.tell(standing, now, latest));
    }

    /** All of an earlier run's standing but its holds. */
    void restore(Standing earlier, long now) {
        earlier.lags().forEach(lag -> restore(lag.gate(), gate -> gate.restore(lag, now)));
        earlier.given().stream()
                .sorted(Comparator.comparingLong(Standing.Given::second))
                .forEach(given -> named(given.gate()).announce(given.second(), given.time()));
        earlier.weakWrites().forEach(name -> restore(name, gate -> gate.sawWeakWrite(earlier.time())));
    }

    private void restore(String name, Consumer<Gate> memory) {
        if (name.equals(Standing.EVERY_GATE)) {
            all().forEach(memory);
            inheritance.add(memory);
        } else {
            memory.accept(named(name));
        }
    }

    /** By its name in a {@link Standing}. */
    Gate named(String name) {
        if (name.equals(Standing.EVERY_GATE)) {
            return shared;
        }
        return name.contains(".") ? of(name, false) : gate(databases, name);
    }

    /** The name under which other members know it, whether or not there is room for it here. */
    static String nameOf(String namespace, boolean view) {
        return view ? databaseOf(namespace) : namespace;
    }

    Stream<Gate> ofNamespaces() {
        return Stream.concat(Stream.of(shared), namespaces.values().stream());
    }

    /** Without making one. */
    Gate existing(String namespace) {
        return namespaces.getOrDefault(namespace, shared);
    }

    /** A view can show any collection of its database, so the database has a gate that all its writes hold. */
    List<Gate> heldBy(String namespace) {
        String database = databaseOf(namespace);
        if (!databases.containsKey(database) && !coverage.reachesInto(database)) {
            return List.of();
        }
        Gate whole = gate(databases, database);
        return namespaces.containsKey(namespace) || coverage.coversNamespace(namespace)
                ? List.of(whole, of(namespace, false))
                : List.of(whole);
    }

    Gate of(String namespace, boolean view) {
        if (!namespaces.containsKey(namespace)) {
            coverage.met(namespace);
        }
        Gate own = gate(namespaces, namespace);
        return view ? gate(databases, databaseOf(namespace)) : own;
    }

    private Gate gate(Map<String, Gate> gates, String name) {
        return gates.size() < MAX_GATES ? gates.computeIfAbsent(name, this::newGate) : gates.getOrDefault(name, shared);
    }

    private Gate newGate(String name) {
        Gate gate = new Gate(name, maxHold, floorTold);
        inheritance.forEach(memory -> memory.accept(gate));
        return gate;
    }

    private static String databaseOf(String namespace) {
        return namespace.substring(0, Math.max(0, namespace.indexOf('.')));
    }
}
