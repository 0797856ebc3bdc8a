package dev.oidproxy.proxy;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.codec.Compression;
import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.internal.SealKeys;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.admin.AdminServer;
import dev.oidproxy.proxy.internal.admin.Metrics;
import dev.oidproxy.proxy.internal.admin.Watch;
import dev.oidproxy.proxy.internal.admin.WriteCounts;
import dev.oidproxy.proxy.internal.assign.IdAssigner;
import dev.oidproxy.proxy.internal.command.CollectionKinds;
import dev.oidproxy.proxy.internal.command.CommandRouter;
import dev.oidproxy.proxy.internal.command.Logins;
import dev.oidproxy.proxy.internal.command.ReadHolder;
import dev.oidproxy.proxy.internal.command.ReadPath;
import dev.oidproxy.proxy.internal.command.WritePath;
import dev.oidproxy.proxy.internal.events.EventStream;
import dev.oidproxy.proxy.internal.events.LogListener;
import dev.oidproxy.proxy.internal.events.LogScope;
import dev.oidproxy.proxy.internal.events.Polls;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FenceListener;
import dev.oidproxy.proxy.internal.fence.FencedReaders;
import dev.oidproxy.proxy.internal.fleet.Fleet;
import dev.oidproxy.proxy.internal.fleet.SharedPorts;
import dev.oidproxy.proxy.internal.net.Connections;
import dev.oidproxy.proxy.internal.net.Loop;
import dev.oidproxy.proxy.internal.tls.Tls;
import dev.oidproxy.proxy.internal.topology.Discovery;
import dev.oidproxy.proxy.internal.topology.Member;
import dev.oidproxy.proxy.internal.topology.PortAgreement;
import dev.oidproxy.proxy.internal.topology.PortFile;
import dev.oidproxy.proxy.internal.topology.Topology;
import dev.oidproxy.proxy.internal.topology.Upstream;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running proxy. This class builds the parts in order, and stops them in the reverse. */
public final class ProxyServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyServer.class);

    private final Settings settings;
    private final Upstream upstream;
    private final Deque<Runnable> stops;
    private final Connections connections;
    private final Topology topology;
    private final AuditLog log;
    private final LogListener logListener;
    private final CommandRouter router;
    private final Discovery discovery;
    private final Reloader reloader;
    private final Fencing fencing;
    private @Nullable AdminServer admin;
    private volatile boolean portsOpen;

    /**
     * Returns once it listens. A server that is down does not stop it.
     *
     * @throws SettingsException if the settings cannot work or are unsafe
     * @throws IOException if it cannot listen, or cannot open the audit log
     */
    public static ProxyServer start(Settings settings, InstantSource clock) throws IOException {
        return start(settings, Environment.system(clock));
    }

    static ProxyServer start(Settings settings, Environment environment) throws IOException {
        Deque<Runnable> stops = new ArrayDeque<>();
        try {
            return new ProxyServer(settings, environment, stops);
        } catch (IOException | RuntimeException e) {
            stops.forEach(Runnable::run);
            throw e;
        }
    }

    private ProxyServer(Settings settings, Environment environment, Deque<Runnable> stops) throws IOException {
        this.settings = settings;
        this.stops = stops;
        Settings.Network network = settings.network();
        upstream = readUpstream(environment);
        checkCompressors();
        List<String> tlsFiles = Reloader.stamps(settings.security(), upstream);
        Tls tls = new Tls(settings.security(), upstream);
        Sockets sockets = new Sockets(settings, environment, tls, this::members);
        stops.push(sockets::close);
        connections = sockets.connections;
        EventLoopGroup loops = sockets.transport.loops();

        fencing = new Fencing(settings, environment.clock(), this::topology);
        stops.push(fencing::disconnect);
        fencing.connect();
        InstantSource clock = fencing.clock();
        Fence fence = fencing.fence;
        IdGenerator generator = generator(environment);
        Event.Start start = startEvent(generator, environment);
        log = openLog(start, clock);
        stops.push(log::close);
        Watch watch = Watch.start(start, settings, clock, fencing::fleet);
        LiveAnalysis analysis = watch.analysis();
        stops.push(analysis::close);

        logListener = new LogListener(log, settings.audit(), Loop::afterTurn);
        LogScope scope = new LogScope(settings.audit().namespaces(), logListener);
        WriteCounts counts = new WriteCounts();
        EventStream events = new EventStream(List.of(scope, analysis::offer, counts, new FenceListener(fence)), clock);

        stops.push(fencing::close);
        // Again, since the event loops must end before the fence and the log do.
        stops.push(sockets::close);
        topology = new Topology(
                network,
                Hosts.advertised(network, sockets.guard.host()),
                address -> new Member(address, sockets.dialer, events),
                sockets.ports,
                clients(),
                portFile());
        stops.push(topology::close);
        fencing.start(start, events, analysis, connections, log);

        FencedReaders fencedReaders = new FencedReaders(fence, clock);
        CollectionKinds kinds = new CollectionKinds(clock);
        WritePath writes = new WritePath(new IdAssigner(settings.ids().mode(), generator), kinds, events, logListener);
        ReadHolder holder = new ReadHolder(
                fence, fencedReaders, kinds, events, settings.limits().drainTimeout());
        ReadPath reads = new ReadPath(new Polls(events), fence.coverage(), holder);
        router = new CommandRouter(writes, reads, topology, kinds, events, logListener, scope, logins());
        discovery = new Discovery(upstream, environment.srvInterval(), loops, topology, sockets.warnings);
        Consumer<Settings.Fence> refence = next -> {
            fence.change(next);
            warnOfUnmatchedLater(fence, loops);
        };
        reloader = new Reloader(settings, tlsFiles, tls, upstream, refence, environment.clock());
        stops.push(reloader::close);

        if (network.admin() != null) {
            Metrics metrics = new Metrics();
            metrics.watch(connections, topology, sockets.budgets);
            metrics.watch(counts);
            metrics.watch(log, analysis);
            metrics.watch(sockets.descriptors);
            metrics.watch(tls, reloader::failures);
            fence.whenUsed(() -> metrics.watch(fence, fencedReaders));
            Optional.ofNullable(fencing.fleet()).ifPresent(metrics::watch);
            admin = new AdminServer(network.admin(), metrics, this::whyNotReady, watch.page(), fencing.fleet());
            stops.push(admin::close);
        }
        openPorts(sockets);
        warnOfUnmatchedLater(fence, loops);
        stops.push(fence.coverage()::warnOfUnmatched);
    }

    private void openPorts(Sockets sockets) throws IOException {
        stops.push(this::drain);
        stops.push(sockets.ports::closeAll);
        if (settings.fleet() != null && settings.network().advertise() != null) {
            stops.push(() -> connections.handOver(
                    sockets.ports::closeAll, settings.limits().drainTimeout()));
        }
        stops.push(discovery::close);
        Fleet fleet = fencing.fleet();
        int port = settings.network().listen().port();
        if (fleet == null || port == 0) {
            discovery.start();
        } else {
            PortAgreement agreement = new PortAgreement(new SharedPorts(fleet.store(), port), topology, discovery);
            stops.push(agreement::close);
            agreement.start(upstream);
        }
        portsOpen = true;
    }

    private static void warnOfUnmatchedLater(Fence fence, EventLoopGroup loops) {
        loops.schedule(fence.coverage()::warnOfUnmatched, 1, TimeUnit.MINUTES);
    }

    private Upstream readUpstream(Environment environment) {
        Upstream read = new Upstream(settings.network().upstream().reveal(), environment.srvRecords());
        if (read.hadCredentials()) {
            LOG.warn("the credentials in upstream are not needed and not used: each client logs in by itself");
        }
        return read;
    }

    private Logins logins() {
        return new Logins(
                upstream.showsCertificate() && !settings.security().allowX509Login(),
                settings.audit().users());
    }

    private int members() {
        return topology.members().size();
    }

    private Topology topology() {
        return topology;
    }

    private IdGenerator generator(Environment environment) throws IOException {
        Settings.Ids ids = settings.ids();
        long bytes = ids.scheme() == IdScheme.LEGACY
                ? IdGenerator.legacyGenerator(
                        Hosts.own(), ProcessHandle.current().pid())
                : environment.random().nextLong();
        int counter = Objects.requireNonNullElseGet(ids.counterStart(), environment.random()::nextInt);
        return new IdGenerator(ids.scheme(), bytes, counter, fencing.clock());
    }

    private Event.Start startEvent(IdGenerator generator, Environment environment) {
        return new Event.Start(
                Micros.of(fencing.clock().instant()),
                HexFormat.of().toHexDigits(environment.random().nextLong(), 12),
                Objects.requireNonNullElse(ProxyServer.class.getPackage().getImplementationVersion(), "development"),
                Text.label(settings.ids().mode()),
                Text.label(settings.ids().scheme()),
                generator.generator(),
                settings.audit().namespaces());
    }

    private AuditLog openLog(Event.Start start, InstantSource clock) throws IOException {
        Settings.Audit audit = settings.audit();
        AuditLog.Options options = new AuditLog.Options(
                audit.directory(),
                audit.fileSize(),
                audit.retainSize(),
                audit.retainAge(),
                audit.compress(),
                audit.timeout(),
                SpoolDirectory.of(audit));
        Path key = audit.signingKey();
        AuditLog opened = AuditLog.open(
                options, start, clock, key == null ? null : SealKeys.signingKey("audit-signing-key", key));
        LOG.info(
                "proxy {} in {} mode, with {} ids from generator {}; the audit log is in {}",
                start.proxy(),
                start.mode(),
                start.idScheme(),
                Oid.generatorHex(start.generator()),
                audit.directory());
        return opened;
    }

    private PortFile portFile() {
        Address listen = settings.network().listen();
        Path file = settings.audit().directory().resolve(".members-" + listen.port());
        return new PortFile(listen.port() == 0 ? null : file, upstream.toString());
    }

    private Topology.Clients clients() {
        return new Topology.Clients() {
            @Override
            public void accept(SocketChannel client, Member member) {
                connections.accept(client, member, connection -> router.handlerFor(connection, member));
            }

            @Override
            public void leave(Member member) {
                connections.leave(member);
            }
        };
    }

    private static void checkCompressors() {
        List<String> missing = Compression.unavailable();
        if (!missing.isEmpty()) {
            LOG.warn(
                    "cannot load {}, whose native code is unpacked into {}. Messages compressed with that are forwarded"
                            + " unread, with no ids and no audit. Name a directory that may be written and run from, with"
                            + " OIDPROXY_JAVA_OPTS=-Djava.io.tmpdir=DIR.",
                    String.join(" or ", missing),
                    System.getProperty("java.io.tmpdir"));
        }
    }

    private Optional<String> whyNotReady() {
        if (!portsOpen) {
            return Optional.of("starting");
        }
        if (connections.isDraining()) {
            return Optional.of("stopping");
        }
        if (logListener.refusesWrites()) {
            return Optional.of("the audit log cannot be written");
        }
        if (connections.isFull()) {
            return Optional.of("there is no room for another connection");
        }
        return discovery.anyMemberAnswers() ? Optional.empty() : Optional.of("no MongoDB server answers");
    }

    /** What applications should use, with their own credentials and options added. */
    public String connectionString() {
        return ClientUri.of(topology, upstream, settings.security().certificateKeyFile() != null);
    }

    /**
     * Reads the TLS files again, and takes the TLS and fence settings from the source. No connection is dropped. Other
     * settings that differ are named in a warning, since they need a restart.
     *
     * @param source may throw a {@link SettingsException}
     * @return false if the settings or the files cannot be used, which is logged; then nothing has changed
     */
    public boolean reload(Supplier<Settings> source) {
        return reloader.reload(source);
    }

    /** Only a write's reply waits for its record; this waits for all the others. */
    void flushLog() {
        log.flush();
    }

    int adminPort() {
        return Objects.requireNonNull(admin, "no admin address was set").port();
    }

    private void drain() {
        int cut = connections.drain(settings.limits().drainTimeout());
        if (cut > 0) {
            LOG.warn("cut {} connections that were still busy after drain-timeout", cut);
        }
    }

    /** Stops accepting, lets requests in flight finish up to the drain timeout, and ends the log. */
    @Override
    public synchronized void close() {
        while (!stops.isEmpty()) {
            stops.pop().run();
        }
    }
}
