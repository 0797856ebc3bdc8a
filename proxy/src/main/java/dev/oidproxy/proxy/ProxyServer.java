package dev.oidproxy.proxy;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.audit.log.AuditLog;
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
import dev.oidproxy.proxy.internal.diagnostics.Failures;
import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import dev.oidproxy.proxy.internal.events.EventStream;
import dev.oidproxy.proxy.internal.events.Listener;
import dev.oidproxy.proxy.internal.events.LogListener;
import dev.oidproxy.proxy.internal.events.LogScope;
import dev.oidproxy.proxy.internal.events.Polls;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FenceListener;
import dev.oidproxy.proxy.internal.fence.FencedReaders;
import dev.oidproxy.proxy.internal.net.Budgets;
import dev.oidproxy.proxy.internal.net.Connection;
import dev.oidproxy.proxy.internal.net.Connections;
import dev.oidproxy.proxy.internal.net.DialGuard;
import dev.oidproxy.proxy.internal.net.Dialer;
import dev.oidproxy.proxy.internal.net.Loop;
import dev.oidproxy.proxy.internal.net.Ports;
import dev.oidproxy.proxy.internal.net.Transport;
import dev.oidproxy.proxy.internal.tls.Tls;
import dev.oidproxy.proxy.internal.topology.Discovery;
import dev.oidproxy.proxy.internal.topology.Member;
import dev.oidproxy.proxy.internal.topology.PortFile;
import dev.oidproxy.proxy.internal.topology.Topology;
import dev.oidproxy.proxy.internal.topology.Upstream;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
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
    private @Nullable AdminServer admin;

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
        InstantSource clock = environment.clock();
        upstream = readUpstream(environment);
        Tls tls = Tls.of(settings.security(), upstream);
        DialGuard guard = new DialGuard(listenHost(), settings.security().allowRemoteClients());
        guard.opened(network.listen().port());

        IdGenerator generator = generator(environment);
        Event.Start start = startEvent(generator, environment);
        log = openLog(start, clock);
        stops.push(log::close);
        Watch watch = Watch.start(start, settings, clock);
        LiveAnalysis analysis = watch.analysis();
        stops.push(analysis::close);

        logListener = new LogListener(log, settings.audit(), Loop::afterTurn);
        LogScope scope = new LogScope(settings.audit().namespaces(), logListener);
        WriteCounts counts = new WriteCounts();
        Fence fence = new Fence(settings.fence(), clock, this::slowestClockOffsetMillis);
        boolean fenced = !settings.fence().namespaces().isEmpty();
        List<Listener> listeners = new ArrayList<>(List.of(scope, analysis::offer, counts));
        if (fenced) {
            listeners.add(new FenceListener(fence));
        }
        EventStream events = new EventStream(listeners, clock);

        Transport transport = Transport.start(network.threads());
        stops.push(() ->
                transport.loops().shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly());
        Dialer dialer = new Dialer(transport, tls, environment.resolver(), guard);
        stops.push(dialer::close);
        Ports ports = new Ports(transport, guard);
        topology = new Topology(
                network,
                advertised(guard.host()),
                address -> new Member(address, dialer, events),
                ports,
                this::accept,
                portFile());
        stops.push(topology::close);

        Settings.Limits limits = settings.limits();
        Budgets budgets = Budgets.of(limits.maxBuffered());
        PeerWarnings warnings = new PeerWarnings(clock);
        connections = new Connections(
                limits, tls.towardsClients(), new Connection.Shared(limits.stallTimeout(), budgets, warnings));
        FencedReaders fencedReaders = new FencedReaders(fence, settings.fence(), clock);
        CollectionKinds kinds = new CollectionKinds(clock);
        WritePath writes = new WritePath(new IdAssigner(settings.ids().mode(), generator), kinds, events, logListener);
        ReadHolder holder = new ReadHolder(fence, fencedReaders, kinds, events, limits.drainTimeout());
        ReadPath reads = new ReadPath(new Polls(events), fence.coverage(), holder);
        router = new CommandRouter(writes, reads, topology, kinds, events, logListener, scope, logins(tls));
        discovery = new Discovery(upstream, transport.loops(), topology, warnings);

        if (network.admin() != null) {
            Metrics metrics = new Metrics();
            metrics.watch(connections, topology, budgets);
            metrics.watch(counts);
            metrics.watch(log, analysis);
            if (fenced) {
                metrics.watch(fence, fencedReaders);
            }
            admin = new AdminServer(network.admin(), metrics, this::whyNotReady, watch.page());
            stops.push(admin::close);
        }
        stops.push(this::drain);
        stops.push(ports::closeAll);
        stops.push(discovery::close);
        discovery.start();
        transport.loops().schedule(fence.coverage()::warnOfUnmatched, 1, TimeUnit.MINUTES);
        stops.push(fence.coverage()::warnOfUnmatched);
    }

    private Upstream readUpstream(Environment environment) {
        Upstream read = new Upstream(settings.network().upstream().reveal(), environment.srvRecords());
        if (read.hadCredentials()) {
            LOG.warn("the credentials in upstream are not needed and not used: each client logs in by itself");
        }
        return read;
    }

    private Logins logins(Tls tls) {
        return new Logins(
                tls.showsCertificate() && !settings.security().allowX509Login(),
                settings.audit().users());
    }

    private long slowestClockOffsetMillis() {
        return topology.slowestClockOffsetMillis();
    }

    private InetAddress listenHost() {
        try {
            return InetAddress.getByName(settings.network().listen().host());
        } catch (UnknownHostException e) {
            throw new SettingsException("listen names a host that is not known: " + Failures.describe(e));
        }
    }

    private String advertised(InetAddress listenHost) throws IOException {
        Settings.Network network = settings.network();
        if (network.advertise() != null) {
            return network.advertise();
        }
        return listenHost.isAnyLocalAddress() ? hostname() : network.listen().host();
    }

    private static String hostname() throws IOException {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            throw new IOException(
                    "this machine's own name does not resolve (" + e.getMessage() + "). Add it to the hosts"
                            + " file; only --id-scheme legacy, and listening on all addresses without --advertise, need it.",
                    e);
        }
    }

    private IdGenerator generator(Environment environment) throws IOException {
        Settings.Ids ids = settings.ids();
        long bytes = ids.scheme() == IdScheme.LEGACY
                ? IdGenerator.legacyGenerator(
                        hostname(), ProcessHandle.current().pid())
                : environment.random().nextLong();
        int counter = Objects.requireNonNullElseGet(ids.counterStart(), environment.random()::nextInt);
        return new IdGenerator(ids.scheme(), bytes, counter, environment.clock());
    }

    private Event.Start startEvent(IdGenerator generator, Environment environment) {
        return new Event.Start(
                Micros.of(environment.clock().instant()),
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
                audit.timeout());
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

    private void accept(SocketChannel client, Member member) {
        connections.accept(client, member, connection -> router.handlerFor(connection, member));
    }

    private Optional<String> whyNotReady() {
        if (connections.isDraining()) {
            return Optional.of("stopping");
        }
        if (logListener.refusesWrites()) {
            return Optional.of("the audit log cannot be written");
        }
        return discovery.anyMemberAnswers() ? Optional.empty() : Optional.of("no MongoDB server answers");
    }

    /** What applications should use, with their own credentials and options added. */
    public String connectionString() {
        List<Address> addresses = topology.addresses();
        List<String> options = new ArrayList<>();
        String setName = topology.setName();
        if (setName == null) {
            setName = upstream.option("replicaSet");
        }
        if (upstream.flag("loadBalanced", false)) {
            options.add("loadBalanced=true");
        } else if (upstream.flag("directConnection", false)) {
            options.add("directConnection=true");
            addresses = addresses.subList(0, 1);
        } else if (setName != null) {
            options.add("replicaSet=" + escape(setName));
        }
        String authSource = upstream.option("authSource");
        if (authSource != null) {
            options.add("authSource=" + escape(authSource));
        }
        if (settings.security().certificateKeyFile() != null) {
            options.add("tls=true");
        }
        return addresses.stream().map(Address::toString).collect(Collectors.joining(",", "mongodb://", ""))
                + (options.isEmpty() ? "" : "/?" + String.join("&", options));
    }

    private static String escape(String value) {
        return URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** Only a write's reply waits for its record; this waits for all the others. */
    void flushLog() {
        log.flush();
    }

    int adminPort() {
        return Objects.requireNonNull(admin, "no admin address was set").port();
    }

    private void drain() {
        int cut = connections.drain();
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
