package dev.oidproxy.bench.fleet;

import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The replica set, three proxies, and HAProxy in front of them. */
final class Stage implements AutoCloseable {
    static final int PROXIES = 3;
    private static final int SERVERS = 3;

    final ReplicaSet set;
    final List<Member> members = new ArrayList<>();
    final boolean fleet;

    /** Past the proxies. */
    final MongoClient direct;

    private final Workspace scratch = Workspace.create();
    private final List<Integer> ports = consecutiveFreePorts();

    private Stage(boolean fleet) {
        this.fleet = fleet;
        String lifetime = "transactionLifetimeLimitSeconds=" + Timing.TRANSACTION_LIFETIME.toSeconds();
        set = ReplicaSet.startSteady(
                Collections.nCopies(SERVERS, "{}"), ServerOptions.defaults().with("--setParameter", lifetime));
        direct = set.client();
    }

    /** The audit logs and the output of the proxies and HAProxy are left in the directory. */
    static Stage start(boolean fleet, Path directory) throws IOException {
        Stage stage = new Stage(fleet);
        try {
            stage.startProxies(directory);
            stage.startBalancer(directory);
            return stage;
        } catch (IOException | RuntimeException e) {
            stage.close();
            throw e;
        }
    }

    /** A proxy gives the servers the port of {@code --listen} and those after it. */
    private static List<Integer> consecutiveFreePorts() {
        return Stream.generate(ServerProcess::freePort)
                .map(first -> IntStream.range(first, first + SERVERS).boxed().toList())
                .filter(ports -> ports.stream().allMatch(Stage::isFree))
                .findFirst()
                .orElseThrow();
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    private void startProxies(Path directory) throws IOException {
        Database.prepare(direct);
        List<String> flags = new ArrayList<>(List.of("--upstream", set.uri(), "--advertise", ServerProcess.HOST));
        flags.addAll(List.of("--fence", Database.NAMESPACE));
        flags.addAll(Timing.FENCE_FLAGS);
        if (!fleet) {
            // Else the campaign would fail for want of agreement on the ports, and show nothing about the fence.
            for (int i = 0; i < SERVERS; i++) {
                flags.addAll(List.of("--member-port", set.addresses().get(i) + "=" + ports.get(i)));
            }
        }
        for (int i = 0; i < PROXIES; i++) {
            Member member = new Member(i, set, flags, ports.get(0), fleet, directory, scratch.directory());
            members.add(member);
            member.start();
        }
    }

    /** The kernel accepts connections for a paused proxy, so only a check by HTTP takes it out of the round. */
    private void startBalancer(Path directory) throws IOException {
        StringBuilder config = new StringBuilder("""
                global
                  nbthread 1
                  maxconn 400
                defaults
                  mode tcp
                  balance roundrobin
                  retries 3
                  option redispatch 1
                  timeout connect 5s
                  timeout client 1h
                  timeout server 1h
                backend health
                  option httpchk GET /healthz
                  default-server check inter 500ms fall 2 rise 1
                """);
        for (Member member : members) {
            config.append("  server %s %s:%d%n".formatted(member.name, ServerProcess.HOST, member.adminPort));
        }
        for (int port : ports) {
            config.append("listen port-%d%n  bind %s:%d%n".formatted(port, ServerProcess.HOST, port));
            for (Member member : members) {
                config.append(
                        "  server %s %s:%d track health/%s%n".formatted(member.name, member.host, port, member.name));
            }
        }
        Path file = Files.writeString(directory.resolve("haproxy.cfg"), config);
        scratch.start(List.of("haproxy", "-db", "-f", file.toString()), directory.resolve("haproxy.log"));
    }

    /** HAProxy's addresses, which are all that clients ever learn. */
    String uri() {
        return ports.stream()
                .map(port -> ServerProcess.HOST + ":" + port)
                .collect(Collectors.joining(",", "mongodb://", "/?replicaSet=" + ReplicaSet.NAME));
    }

    @Override
    public void close() {
        members.forEach(Member::close);
        direct.close();
        set.close();
        scratch.close();
    }
}
