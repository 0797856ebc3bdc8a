package dev.oidproxy.bench.faults;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.bench.faults.Violation.Kind;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("faults")
class VitalsIT {
    private static final int THREADS = 6;

    /** From outside, clients that stay and too large a pool look just like leaks. */
    @Test
    void noticesWhatIsNotGivenBack(@TempDir Path directory) throws IOException {
        int port = ServerProcess.freePort();
        List<RawConnection> clients = new ArrayList<>();
        try (ServerProcess server = ServerProcess.standalone();
                ProxyProcess proxy = ProxyProcess.start(
                        List.of(
                                "--upstream=" + server.uri(),
                                "--listen=" + ServerProcess.HOST + ":" + port,
                                "--audit-dir=" + directory.resolve("audit"),
                                "--threads=" + THREADS),
                        Vitals.JAVA_OPTIONS,
                        directory.resolve("proxy.log"))) {
            Vitals vitals = new Vitals(proxy);
            while (clients.size() < THREADS) {
                RawConnection client = RawConnection.open(ServerProcess.HOST, port);
                clients.add(client);
                client.require("admin", json("{ping: 1}"));
            }

            // Each loop has two threads, in two pools: one drives it and one watches.
            assertThat(vitals.leaks(Duration.ZERO))
                    .extracting(Violation::kind)
                    .containsExactly(
                            Kind.LEAKED_DESCRIPTOR, Kind.LEAKED_BUFFER, Kind.LEAKED_THREAD, Kind.LEAKED_THREAD);
        } finally {
            for (RawConnection client : clients) {
                client.close();
            }
        }
    }
}
