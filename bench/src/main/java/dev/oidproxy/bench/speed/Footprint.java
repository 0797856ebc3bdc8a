package dev.oidproxy.bench.speed;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;

/** What the proxy takes besides CPU: memory, and time to start. */
final class Footprint {
    private static final int IDLE_CONNECTIONS = 5000;

    private Footprint() {}

    /** Best given the process that has done all other work, so that nothing it has grown is left out. */
    static void printMemory(Load load, Hop oidproxy) throws IOException, InterruptedException, ExecutionException {
        load.run(Work.inserts("100 busy connections", 100, 1, false), oidproxy, Duration.ofSeconds(10));
        long busy = oidproxy.residentKilobytes();
        List<RawConnection> idle = new ArrayList<>();
        try {
            while (idle.size() < IDLE_CONNECTIONS) {
                idle.add(oidproxy.greet());
            }
            System.out.printf(
                    Locale.ROOT,
                    "%nResident memory: %.0f MB with 100 busy connections; %.1f KB more for each of %d idle ones%n",
                    busy / 1024.0,
                    (oidproxy.residentKilobytes() - busy) / (double) IDLE_CONNECTIONS,
                    IDLE_CONNECTIONS);
        } finally {
            for (RawConnection connection : idle) {
                connection.close();
            }
        }
    }

    static void printStart(ServerProcess server, Workspace workspace, int rounds)
            throws IOException, InterruptedException {
        List<String> command = List.of(ProxyProcess.LAUNCHER, "inspect", "6acc348d25e7f1e741141771");
        double[] serve = new double[rounds];
        double[] inspect = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            Hop listening = Hop.oidproxy(server, workspace);
            serve[round] = (System.nanoTime() - start) / 1e9;
            listening.close();
            start = System.nanoTime();
            Process inspecting = workspace.start(command, workspace.directory().resolve("inspect.log"));
            if (inspecting.waitFor() != 0) {
                throw new IOException("inspect failed");
            }
            inspect[round] = (System.nanoTime() - start) / 1e9;
        }
        System.out.printf(
                "%nSeconds until serve listens: %s; until inspect has answered: %s%n",
                new Samples(serve).format("%.2f"), new Samples(inspect).format("%.2f"));
    }
}
