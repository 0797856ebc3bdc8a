package dev.oidproxy.proxy.internal.net;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.proxy.internal.diagnostics.Descriptors;
import dev.oidproxy.proxy.internal.diagnostics.PeerWarnings;
import dev.oidproxy.proxy.internal.net.Exchange.Verdict;
import dev.oidproxy.proxy.internal.tls.Tls;
import dev.oidproxy.proxy.internal.topology.Upstream;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ReplyPathTest {
    @Test
    void aDelayedVerdictThatCannotBeCarriedOutClosesTheConnection() throws IOException {
        Exchange broken =
                Exchange.always(() -> new Verdict.Later(CompletableFuture.completedFuture(new Verdict.Rewrite(null))));
        PeerWarnings warnings = new PeerWarnings(InstantSource.system());
        Descriptors descriptors = new Descriptors(warnings);
        Transport transport = Transport.start(1, Duration.ofMinutes(2));
        DialGuard guard = new DialGuard(InetAddress.getLoopbackAddress(), false);
        Connection.Shared shared = new Connection.Shared(Duration.ofHours(1), Budgets.of(16 << 20), null, warnings);
        try (MockServer server = MockServer.answering(request -> json("{ok: 1}"));
                Dialer dialer = new Dialer(
                        transport,
                        new Tls(SettingsLoader.load(Map.of(), Map.of()).security(), new Upstream(server.uri(), null)),
                        InetAddress::getAllByName,
                        guard,
                        descriptors,
                        false)) {
            Destination mock = (loop, client) -> dialer.dial(new Address("127.0.0.1", server.port()), loop, client);
            int port = new Ports(transport, guard, descriptors).open(0, mock, client -> {
                Ends ends = new Ends(client.remoteAddress(), client.localAddress());
                new Connection(client, 1, ends, mock, shared, own -> frame -> own.forward(frame, true, false, broken))
                        .connect();
            });

            try (RawConnection client = RawConnection.open("127.0.0.1", port)) {
                client.send(OpMsg.command("admin", json("{ping: 1}")));
                assertThat(client.read()).isEmpty();
            }
        } finally {
            transport.loops().shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
        }
    }
}
