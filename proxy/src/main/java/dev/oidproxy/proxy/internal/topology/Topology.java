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
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each member a listener of its own, so that drivers go on choosing servers and failing over by themselves. */
public final class Topology implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Topology.class);

    /** A replica set has at most 50 members. This also bounds the search for a free port. */
    private static final int MAX_MEMBERS = 256;

    private static final int SAVE_PATIENCE_SECONDS = 2;

    private record Place(Member member, int port) {}

    /** The connections that come through the listeners. */
    public interface Clients {
        void accept(SocketChannel client, Member member);

        /** Ends those that lead to this member. */
        void leave(Member member);
    }

    private final Settings.Network network;
    private final String advertised;
    private final Function<Address, Member> newMember;
    private final Ports ports;
    private final Clients clients;
    private final PortFile portFile;
    private final Map<Address, Integer> remembered;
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
    private final Map<Address, Place> places = new LinkedHashMap<>();

    private final Set<Address> seeds = new HashSet<>();
    private final StandIns standIns = new StandIns();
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
        this.ports = ports;
        this.clients = clients;
        this.portFile = portFile;
        this.saved = portFile.load();
        this.remembered = new LinkedHashMap<>(saved);
        // A port that the settings give away, and a member that they place, are no longer as remembered.
        remembered.values().removeAll(network.memberPorts().values());
        remembered.putAll(network.memberPorts());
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
        }
        for (Member seed : current) {
            place(seed);
        }
        for (Map.Entry<Address, Integer> known : remembered.entrySet()) {
            Place sharing = placeAt(known.getValue());
            if (sharing != null) {
                places.putIfAbsent(known.getKey(), sharing);
            } else if (!isFixed(known.getKey())) {
                place(newMember.apply(known.getKey()));
            }
        }
        publish();
    }

    /** From now on the ports that are open never close, since applications have been given them. */
    synchronized void keepPorts() {
        places.values().forEach(place -> standIns.printed(place.port(), place.member()));
    }

    /** Has a kept port whose server is gone lead to one of these. */
    synchronized void fillVacancies(Collection<Member> answering) {
        standIns.fill(members, answering).forEach((port, before) -> {
            // Or one driver's pool would lead to two servers.
            clients.leave(before);
            LOG.info("port {} now leads to {}, in place of {}", port, standIns.behind(port, before), before);
        });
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

    /** Returns the proxy's address for each member that the replies name. It blocks. */
    synchronized Map<Address, Address> adopt(Map<Member, Hello> replies) throws IOException {
        // Every seed's own name comes first, or another member's reply would give it a second listener.
        replies.forEach(this::identify);
        Map<Address, Address> announced = new HashMap<>();
        for (Hello hello : replies.values()) {
            if (hello.setName() != null) {
                setName = hello.setName();
                if (hello.primary() && !hello.isStaleBeside(newestTerm)) {
                    newestTerm = hello.term();
                    retireAllBut(hello.members());
                }
            }
            for (Address member : hello.members()) {
                announced.put(
                        member,
                        new Address(advertised, place(newMember.apply(member)).port()));
            }
        }
        publish();
        return announced;
    }

    /** A seed keeps being dialled by the name that it was given, since its own may not resolve from here. */
    private void identify(Member from, Hello hello) {
        Place own = places.get(from.address());
        Address me = hello.me();
        if (own == null || me == null || me.equals(from.address())) {
            return;
        }
        for (Address other : hello.members()) {
            if (!other.equals(me) && own.equals(places.get(other))) {
                // The seed's name has led to two members, as that of a Kubernetes service does.
                from.dialAs(other);
                return;
            }
        }
        if (!isFixed(me)) {
            places.putIfAbsent(me, own);
        }
    }

    private boolean isFixed(Address member) {
        return network.memberPorts().containsKey(member);
    }

    private void retireAllBut(Set<Address> current) {
        Set<Place> kept = new HashSet<>();
        places.forEach((name, place) -> {
            if (current.contains(name) || seeds.contains(name)) {
                kept.add(place);
            }
        });
        for (Place place : new HashSet<>(places.values())) {
            if (!kept.contains(place) && !standIns.isPrinted(place.port())) {
                ports.close(place.port());
                LOG.info("{} has left the deployment; port {} is closed", place.member(), place.port());
            }
        }
        places.values().retainAll(kept);
        remembered.keySet().removeIf(name -> !places.containsKey(name) && !seeds.contains(name) && !isFixed(name));
    }

    private Place place(Member member) throws IOException {
        Place place = places.get(member.address());
        if (place == null) {
            if (places.size() >= MAX_MEMBERS) {
                throw new IOException("the deployment has more than " + MAX_MEMBERS + " members");
            }
            place = new Place(member, listen(member));
            places.put(member.address(), place);
            LOG.info("listening on {} for {}", new Address(network.listen().host(), place.port()), member);
        }
        return place;
    }

    private int listen(Member member) throws IOException {
        Integer known = remembered.get(member.address());
        int first = network.listen().port();
        if (known != null && standIns.isPrinted(known) && isFixed(member.address())) {
            clients.leave(standIns.behind(known, member));
            standIns.printed(known, member);
            return known;
        }
        if (known != null && (known == first || isFixed(member.address()))) {
            return open(known, member);
        }
        if (first == 0
                || (known == null
                        && placeAt(first) == null
                        && !standIns.isPrinted(first)
                        && !remembered.containsValue(first))) {
            return open(first, member);
        }
        IntStream unclaimed = IntStream.rangeClosed(first + 1, Math.min(first + MAX_MEMBERS, 65_535))
                .filter(port -> !remembered.containsValue(port) && !isTaken(port, member));
        IOException failure = new IOException("no port after " + first + " is free for " + member);
        for (int port : IntStream.concat(known == null ? IntStream.empty() : IntStream.of(known), unclaimed)
                .toArray()) {
            try {
                return open(port, member);
            } catch (IOException e) {
                failure = e;
            }
        }
        throw failure;
    }

    private int open(int port, Member member) throws IOException {
        return ports.open(
                port,
                member,
                client -> clients.accept(
                        client, standIns.behind(client.localAddress().getPort(), member)));
    }

    /** A member on this machine may be down just now, and will want its own port back. */
    private boolean isTaken(int port, Member newcomer) {
        return placeAt(port) != null
                || standIns.isPrinted(port)
                || isLocal(newcomer.address(), port)
                || places.keySet().stream().anyMatch(member -> isLocal(member, port));
    }

    private boolean isLocal(Address member, int port) {
        return member.port() == port
                && List.of("localhost", "127.0.0.1", "::1", advertised).contains(member.host());
    }

    private @Nullable Place placeAt(int port) {
        return places.values().stream()
                .filter(place -> place.port() == port)
                .findFirst()
                .orElse(null);
    }

    private void publish() {
        Map<Address, Integer> current = new HashMap<>();
        // After a restart each mongos is to have the port under which applications know it.
        boolean routers = setName == null && !standIns.isEmpty();
        places.forEach((name, place) -> {
            Integer port = routers ? standIns.portOf(place.member()) : Integer.valueOf(place.port());
            if (port != null) {
                current.put(name, port);
            }
        });
        members = places.values().stream().map(Place::member).distinct().toList();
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
        Place place = places.get(name);
        return place == null ? newMember.apply(name) : place.member();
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
        return places.values().stream()
                .map(Place::port)
                .distinct()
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
