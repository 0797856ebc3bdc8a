package dev.oidproxy.bench.faults;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.SlowDisk;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The replica set, the proxy, and a relay on each side of it. The proxy advertises the front relay's address, and its
 * hosts file gives the members' name the back relay's, so neither drivers nor proxy can go round them.
 */
final class Stage implements AutoCloseable {
    private static final String FRONT_HOST = "127.0.0.2";
    private static final String BACK_HOST = "127.0.0.3";
    private static final String MEMBER_NAME = "localhost";
    private static final int MEMBERS = 3;
    private static final Pattern DRAINED = Pattern.compile("Moved ([0-9]+) records");

    final ReplicaSet set = ReplicaSet.start(MEMBERS, ServerOptions.defaults());
    final Relay front;
    final Relay back;
    final Path log;
    final SlowDisk disk;

    private final Workspace scratch = Workspace.create();
    private final Path directory;
    private final List<Integer> memberPorts =
            set.members().stream().map(ServerProcess::port).toList();
    private final List<Integer> proxyPorts =
            Stream.generate(ServerProcess::freePort).distinct().limit(MEMBERS).toList();
    private int starts;
    private ProxyProcess proxy;
    private Vitals vitals;

    /** The audit log and the proxy's own output are left in the directory. */
    Stage(Path directory) throws IOException {
        this.directory = directory;
        this.log = directory.resolve("audit");
        disk = new SlowDisk(scratch.directory());
        Database.prepare(set);
        Database.rename(set, MEMBER_NAME);
        back = new Relay(BACK_HOST, memberPorts);
        front = new Relay(FRONT_HOST, proxyPorts);
        proxy = launch();
        vitals = new Vitals(proxy);
    }

    private ProxyProcess launch() throws IOException {
        String upstream = memberPorts.stream()
                .map(port -> MEMBER_NAME + ":" + port)
                .collect(Collectors.joining(",", "mongodb://", ""));
        List<String> flags = new ArrayList<>(List.of("--upstream", upstream, "--advertise", FRONT_HOST));
        flags.addAll(List.of("--listen", ServerProcess.HOST + ":" + proxyPorts.get(0)));
        flags.addAll(List.of("--audit-dir", log.toString(), "--audit-file-size", "1MB"));
        flags.addAll(List.of("--audit-spool", "/dev/shm"));
        // Every run starts at the same counter, just before a wrap: only the generator keeps their ids apart.
        flags.addAll(List.of("--counter-start", "ffff00"));
        for (int i = 0; i < MEMBERS; i++) {
            flags.addAll(List.of("--member-port", MEMBER_NAME + ":" + memberPorts.get(i) + "=" + proxyPorts.get(i)));
        }
        Path hosts = Files.writeString(scratch.directory().resolve("hosts"), BACK_HOST + " " + MEMBER_NAME + "\n");
        // A killed JVM leaves its unpacked native libraries in its temporary directory.
        String options = " -Djdk.net.hosts.file=" + hosts + " -Djava.io.tmpdir=" + scratch.directory();
        return ProxyProcess.start(flags, Vitals.JAVA_OPTIONS + options, disk.environment(), outputFile(++starts));
    }

    /** Clients are kept away until the new proxy's idle state is known. */
    void restartProxy() throws IOException {
        front.sever();
        proxy.close();
        proxy = launch();
        vitals = new Vitals(proxy);
        front.mend();
    }

    ProxyProcess proxy() {
        return proxy;
    }

    /** Whether the present proxy has been busy enough to make one. */
    boolean hasSpool() {
        return output(starts).contains("through the spool");
    }

    /** For each kill that left records in the spool alone, how many. */
    List<Integer> drained() {
        return IntStream.rangeClosed(1, starts)
                .mapToObj(this::output)
                .flatMap(text -> DRAINED.matcher(text).results())
                .map(found -> Integer.valueOf(found.group(1)))
                .toList();
    }

    private String output(int start) {
        try {
            return Files.readString(outputFile(start), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path outputFile(int start) {
        return directory.resolve("proxy-" + start + ".log");
    }

    Vitals vitals() {
        return vitals;
    }

    /** The only address that clients are given. */
    String address() {
        return FRONT_HOST + ":" + proxyPorts.get(0);
    }

    /** The proxy's own port for a member. */
    int proxyPort(ServerProcess member) {
        return proxyPorts.get(memberPorts.indexOf(member.port()));
    }

    @Override
    public void close() {
        proxy.close();
        front.close();
        back.close();
        set.close();
        scratch.close();
    }
}
