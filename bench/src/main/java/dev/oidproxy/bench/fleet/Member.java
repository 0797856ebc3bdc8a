package dev.oidproxy.bench.fleet;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.faults.Relay;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.wire.Message;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One proxy through all its runs, with a loopback address, a clock, a log and a way to the store of its own. */
final class Member implements AutoCloseable {
    final String name;
    final String host;
    final int adminPort = ServerProcess.freePort();
    final Path log;
    final FakeClock clock;
    final Relay toStore;

    private final String storeHost;
    private final List<String> flags;
    private final Path scratch;
    private int runs;
    private @Nullable ProxyProcess process;

    /** @param index from 0 to 2 */
    Member(int index, ReplicaSet set, List<String> sharedFlags, int port, boolean fleet, Path directory, Path scratch)
            throws IOException {
        this.scratch = scratch;
        name = "proxy-" + (char) ('a' + index);
        host = "127.0.0." + (2 + index);
        storeHost = "127.0.0." + (5 + index);
        log = directory.resolve(name);
        clock = new FakeClock(scratch.resolve(name + ".clock"));
        toStore = new Relay(
                storeHost, set.members().stream().map(ServerProcess::port).toList(), this::namingTheRelay);
        flags = new ArrayList<>(sharedFlags);
        flags.addAll(List.of("--listen", host + ":" + port, "--audit-dir", log.toString()));
        if (fleet) {
            String seeds = String.join(",", set.addresses()).replace(ServerProcess.HOST, storeHost);
            flags.addAll(List.of("--fleet", "mongodb://" + seeds + "/?replicaSet=" + ReplicaSet.NAME));
            flags.addAll(List.of("--fleet-lease", Timing.LEASE.toSeconds() + "s"));
        }
    }

    /** A driver dials the addresses in {@code hello}, and so would go round the relay. Both hosts have one length. */
    private Message namingTheRelay(Message reply) {
        if (!reply.body().containsKey("setName")) {
            return reply;
        }
        Message plain = reply.expanded();
        byte[] payload = new String(plain.payload(), StandardCharsets.ISO_8859_1)
                .replace(ServerProcess.HOST + ":", storeHost + ":")
                .getBytes(StandardCharsets.ISO_8859_1);
        return new Message(plain.requestId(), plain.responseTo(), plain.opCode(), payload);
    }

    /** Kills the last run if it still lives, and returns once the next is ready. */
    void start() throws IOException {
        end();
        // Short runs would spend most of their time compiling. A killed JVM leaves its unpacked libraries behind.
        String options = "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + scratch;
        Path output = log.resolveSibling(name + "-" + ++runs + ".log");
        process = ProxyProcess.start(adminPort, flags, options, clock.environment(), output);
    }

    ProxyProcess process() {
        return Objects.requireNonNull(process, "not started");
    }

    boolean reachesStore() {
        return process().metric("oidproxy_fleet_healthy") == 1;
    }

    private void end() {
        if (process != null) {
            process.close();
            FakeClock.tidyAfter(process.pid());
            process = null;
        }
    }

    @Override
    public void close() {
        end();
        toStore.close();
    }
}
