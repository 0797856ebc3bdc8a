package dev.oidproxy.proxy;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.config.Address;
import dev.oidproxy.config.Settings;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FencedReads;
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
    private final Services services;
    private final Discovery discovery;
    private final @Nullable AdminServer admin;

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
        upstream = new Upstream(network.upstream().reveal(), environment.srvRecords());
        if (upstream.hadCredentials()) {
            LOG.warn("the credentials in upstream are not needed and not used: each client logs in by itself");
        }
        Tls tls = Tls.of(settings.security(), upstream);
        Exposure exposure = new Exposure(listenHost(), settings.security().allowRemoteClients());
        exposure.opened(network.listen().port());

        IdGenerator generator = generator(environment);
        Journal journal = openJournal(generator, environment);
        stops.push(journal::close);
        Transport transport = Transport.start(network.threads());
        stops.push(() ->
                transport.loops().shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly());
        Dialer dialer = new Dialer(transport, tls, environment.resolver(), exposure);
        stops.push(dialer::close);
        Listeners listeners = new Listeners(transport, exposure, this::accept);
        Topology topology = new Topology(network, advertised(exposure.host()), listeners, portFile());
        stops.push(topology::close);

        connections = new Connections(settings.limits(), tls.towardsClients());
        Fence fence = new Fence(settings.fence(), clock, topology::slowestClockOffsetMillis);
        services = new Services(
                settings.limits(),
                Budgets.of(settings.limits().maxBuffered()),
                dialer,
                topology,
                journal,
                new IdAssigner(settings.ids().mode(), generator),
                new CollectionKinds(clock),
                new Readers(journal),
                fence,
                new FencedReads(fence, settings.fence(), clock),
                tls.showsCertificate() && !settings.security().allowX509Login(),
                new Complaints(clock));
        discovery = new Discovery(upstream, transport, services);
        admin = network.admin() == null
                ? null
                : new AdminServer(network.admin(), new Metrics(services, connections), this::whyNotReady);
        if (admin != null) {
            stops.push(admin::close);
        }
        stops.push(this::drain);
        stops.push(listeners::closeAll);
        stops.push(discovery::close);
        discovery.start();
        transport.loops().schedule(fence.coverage()::warnOfUnmatched, 1, TimeUnit.MINUTES);
        stops.push(fence.coverage()::warnOfUnmatched);
    }

    private InetAddress listenHost() {
        try {
            return InetAddress.getByName(settings.network().listen().host());
        } catch (UnknownHostException e) {
            throw new SettingsException("listen names a host that is not known: " + Complaints.describe(e));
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

    private Journal openJournal(IdGenerator generator, Environment environment) throws IOException {
        Settings.Audit audit = settings.audit();
        Event.Start start = new Event.Start(
                Micros.of(environment.clock().instant()),
                HexFormat.of().toHexDigits(environment.random().nextLong(), 12),
                Objects.requireNonNullElse(ProxyServer.class.getPackage().getImplementationVersion(), "development"),
                Text.label(settings.ids().mode()),
                Text.label(settings.ids().scheme()),
                generator.generator());
        AuditLog.Options options =
                new AuditLog.Options(audit.directory(), audit.fileSize(), audit.retainSize(), audit.retainAge());
        AuditLog log = AuditLog.open(options, start, environment.clock());
        LOG.info(
                "proxy {} in {} mode, with {} ids from generator {}; the audit log is in {}",
                start.proxy(),
                start.mode(),
                start.idScheme(),
                Oid.generatorHex(start.generator()),
                audit.directory());
        return new Journal(log, LiveAnalysis.start(start, environment.clock()), audit, environment.clock());
    }

    private PortFile portFile() {
        Address listen = settings.network().listen();
        Path file = settings.audit().directory().resolve(".members-" + listen.port());
        return new PortFile(listen.port() == 0 ? null : file, upstream.toString());
    }

    private void accept(SocketChannel client, Member member) {
        connections.accept(client, member, services);
    }

    private Optional<String> whyNotReady() {
        if (connections.isDraining()) {
            return Optional.of("stopping");
        }
        if (services.journal().refusesWrites()) {
            return Optional.of("the audit log cannot be written");
        }
        return discovery.anyMemberAnswers() ? Optional.empty() : Optional.of("no MongoDB server answers");
    }

    /** What applications should use, with their own credentials and options added. */
    public String connectionString() {
        List<Address> addresses = services.topology().addresses();
        List<String> options = new ArrayList<>();
        String setName = services.topology().setName();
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
