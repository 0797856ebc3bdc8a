package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings;
import dev.oidproxy.proxy.internal.net.Ports;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives each member a listener of its own, so that drivers go on choosing servers and failing over by themselves. */
public final class Topology implements AutoCloseable {
    private static final int SAVE_PATIENCE_SECONDS = 2;

    private record Fleet(FleetPorts ports, Upstream upstream, Runnable onChange) {}

    /** The connections that come through the listeners. */
    public interface Clients {
        void accept(SocketChannel client, Member member);

        /** Ends those that lead to this member. */
        void leave(Member member);
    }

    private final Settings.Network network;
    private final String advertised;
    private final Function<Address, Member> newMember;
    private final PortChoice choice;
    private final Listeners listeners;
    private final PortFile portFile;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("oidproxy-topology", true));

    /** Event loops take this object's lock, so it is never held while the disk works. Only the latest ports wait. */
    private final ExecutorService saver = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            new DefaultThreadFactory("oidproxy-ports", true),
            new ThreadPoolExecutor.DiscardOldestPolicy());

    /** A member has two names here if its seed is not what it calls itself. */
    private final Map<Address, Member> names = new LinkedHashMap<>();

    private final Set<Address> seeds = new HashSet<>();
    private @Nullable Fleet fleet;
    private boolean outsideReplicaSet;
    private Map<Address, Integer> saved;
    private Hello.@Nullable Term newestTerm;
    private volatile List<Member> members = List.of();
    private volatile @Nullable String setName;

    public Topology(
            Settings.Network network,
            String advertised,
            Function<Address, Member> newMember,
            Ports ports,
            Clients clients,
            PortFile portFile) {
        this.network = network;
        this.advertised = advertised;
        this.newMember = newMember;
        this.portFile = portFile;
        this.saved = portFile.load();
        this.choice = new PortChoice(network, advertised, saved);
        this.listeners = new Listeners(network.listen(), choice, ports, clients);
    }

    /**
     * From now on ports go by a fleet's table. It comes before the first seed.
     *
     * @param onChange is told, under the lock, that there are new {@link #claims}
     */
    synchronized void join(Upstream upstream, PortTable table, Runnable onChange) {
        fleet = new Fleet(new FleetPorts(names, choice, listeners), upstream, onChange);
        fleet.ports().inherit(table);
    }

    synchronized Claims claims() {
        return Objects.requireNonNull(fleet).ports().claims();
    }

    /** Moves the listeners to match a table that has taken these claims in. */
    synchronized void agree(PortTable table, Claims told) {
        FleetPorts ports = Objects.requireNonNull(fleet).ports();
        ports.agree(table, told);
        ports.follow();
        publish();
    }

    /**
     * Opens listeners for the seeds, of which the first gets the listening port, and for members known from before.
     *
     * @param whole whether the seeds are all there is, as they are without a replica set
     */
    synchronized void seed(List<Member> current, boolean whole) throws IOException {
        seeds.clear();
        current.forEach(seed -> seeds.add(seed.address()));
        if (whole) {
            retireAllBut(Set.of());
            seedsAreAll();
        }
        pinLoneSeed();
        for (Member seed : current) {
            place(seed);
        }
        for (Address known : choice.remembered()) {
            Optional<Member> sharing = names.keySet().stream()
                    .filter(name -> choice.sharedAPort(known, name))
                    .findFirst()
                    .map(names::get);
            if (sharing.isPresent()) {
                names.putIfAbsent(known, sharing.get());
            } else if (!choice.isInSettings(known)) {
                place(newMember.apply(known));
            }
        }
        publish();
    }

    private void seedsAreAll() {
        outsideReplicaSet = true;
        if (fleet != null) {
            fleet.ports().listOnly(seeds, fleet.upstream().isSrv());
        }
    }

    /** An application that is given one address and discovers no other must find its server at the listening port. */
    private void pinLoneSeed() {
        if (fleet != null && !fleet.upstream().isSrv() && seeds.size() == 1) {
            boolean seemsAlone = outsideReplicaSet
                    || choice.agreed().rows().stream()
                            .allMatch(row -> row.port() == network.listen().port());
            boolean lone = fleet.upstream().isDirect() || (setName == null && seemsAlone);
            choice.pin(lone ? seeds.iterator().next() : null);
        }
    }

    /** From now on the ports that are open never close, since applications have been given them. */
    synchronized void keepPorts() {
        listeners.keep();
    }

    /** Has a kept port whose server is gone lead to one of these. */
    synchronized void fillVacancies(Collection<Member> answering) {
        Set<Integer> filled = listeners.fillVacancies(answering);
        if (fleet != null) {
            fleet.ports().refilled(filled);
        }
        publish();
    }

    /** Completes, with the proxy's address for each member in the reply, once all of them are listening. */
    public CompletableFuture<UnaryOperator<Address>> learn(Member from, Hello hello) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        Map<Address, Address> announced = adopt(Map.of(from, hello));
                        return member -> Objects.requireNonNull(announced.get(member));
                    } catch (IOException e) {
                        throw new CompletionException(e);
                    }
                },
                thread);
    }

    /** Returns the proxy's address for each member, among them those that the replies name. It blocks. */
    synchronized Map<Address, Address> adopt(Map<Member, Hello> replies) throws IOException {
        // Every seed's own name comes first, or another member's reply would give it a second listener.
        replies.forEach(this::identify);
        for (Hello hello : replies.values()) {
            adopt(hello);
        }
        if (fleet != null && !replies.isEmpty() && replies.values().stream().allMatch(Hello::outsideReplicaSet)) {
            seedsAreAll();
            FleetPorts ports = fleet.ports();
            replies.forEach((member, hello) -> ports.heard(member.address(), hello.generator()));
        }
        pinLoneSeed();
        publish();
        Map<Address, Address> announced = new HashMap<>();
        names.forEach((name, member) -> announced.put(name, new Address(advertised, listeners.portOf(member))));
        return announced;
    }

    private void adopt(Hello hello) throws IOException {
        if (hello.setName() != null) {
            setName = hello.setName();
            if (hello.primary() && !hello.isStaleBeside(newestTerm)) {
                newestTerm = hello.term();
                retireAllBut(hello.members());
                if (fleet != null) {
                    fleet.ports().listOnly(hello.members(), true);
                }
            }
        }
        pinLoneSeed();
        for (Address member : hello.members()) {
            place(newMember.apply(member));
        }
        if (fleet != null) {
            fleet.ports().list(hello.members());
        }
    }

    /** A seed keeps being dialled by the name that it was given, since its own may not resolve from here. */
    private void identify(Member from, Hello hello) {
        Member own = names.get(from.address());
        Address me = hello.me();
        if (own == null || me == null || me.equals(from.address())) {
            return;
        }
        for (Address other : hello.members()) {
            if (!other.equals(me) && own.equals(names.get(other))) {
                // The seed's name has led to two members, as that of a Kubernetes service does.
                from.dialAs(other);
                return;
            }
        }
        if (!choice.isInSettings(me)) {
            names.putIfAbsent(me, own);
        }
    }

    private void retireAllBut(Set<Address> current) {
        Set<Member> gone = new LinkedHashSet<>(names.values());
        names.forEach((name, member) -> {
            if (current.contains(name) || seeds.contains(name)) {
                gone.remove(member);
            }
        });
        gone.forEach(listeners::remove);
        names.values().removeAll(gone);
        choice.forget(name -> !names.containsKey(name) && !seeds.contains(name));
    }

    private void place(Member member) throws IOException {
        if (names.containsKey(member.address())) {
            return;
        }
        if (names.size() >= PortChoice.MAX_MEMBERS) {
            throw new IOException("the deployment has more than " + PortChoice.MAX_MEMBERS + " members");
        }
        Set<Address> servers = new HashSet<>(names.keySet());
        servers.add(member.address());
        listeners.add(member, servers);
        names.put(member.address(), member);
    }

    private void publish() {
        if (fleet != null && fleet.ports().takeNews()) {
            // A seed whose own name has only now been heard goes to its port without waiting for the store.
            fleet.ports().follow();
            fleet.onChange().run();
        }
        Map<Address, Integer> current = new HashMap<>();
        // After a restart each mongos is to have the port under which applications know it.
        boolean routers = setName == null && listeners.keepsAny();
        names.forEach((name, member) -> {
            Integer port = routers ? listeners.keptPortOf(member) : Integer.valueOf(listeners.portOf(member));
            if (port != null) {
                current.put(name, port);
            }
        });
        members = names.values().stream().distinct().toList();
        if (!current.equals(saved)) {
            // A lone server always has the listening port.
            if (current.size() > 1 || saved.size() > 1) {
                saver.execute(() -> portFile.save(current));
            }
            saved = current;
        }
    }

    /** The member that has a listener under this name, else a new one that has none yet. */
    public synchronized Member member(Address name) {
        Member member = names.get(name);
        return member == null ? newMember.apply(name) : member;
    }

    synchronized boolean knows(Address name) {
        return names.containsKey(name);
    }

    public List<Member> members() {
        return members;
    }

    /** The slowest server's clock minus the proxy's. */
    public long slowestClockOffsetMillis() {
        return Math.floorDiv(
                members.stream().mapToLong(Member::clockOffsetMicros).min().orElse(0), 1000);
    }

    public @Nullable String setName() {
        return setName;
    }

    /** The addresses that clients use, that of the listening port first. Ports that the system picked stay in the order of their members. */
    public synchronized List<Address> addresses() {
        int first = network.listen().port();
        return listeners.ownPorts().stream()
                .sorted(Comparator.comparing(port -> first == 0 || port == first ? 0 : port))
                .map(port -> new Address(advertised, port))
                .toList();
    }

    @Override
    public void close() {
        thread.shutdownNow();
        saver.shutdown();
        try {
            saver.awaitTermination(SAVE_PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
