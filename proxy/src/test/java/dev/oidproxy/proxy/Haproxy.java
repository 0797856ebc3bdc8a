package dev.oidproxy.proxy;

import static org.awaitility.Awaitility.await;

import dev.oidproxy.lab.server.Workspace;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** HAProxy with the shipped configuration, on 127.0.0.1, before proxies on 127.0.0.2 to 127.0.0.4. */
final class Haproxy implements AutoCloseable {
    static final int PORTS = 10;

    private static final Path SHIPPED = Path.of("../deploy/haproxy/haproxy.cfg");

    private final Workspace workspace = Workspace.create();
    private final Path socket = workspace.directory().resolve("admin.sock");

    Haproxy(int firstPort, int adminPort) throws IOException {
        String config = Files.readString(SHIPPED)
                .replace("port 9117", "port " + adminPort)
                .replace("10.0.0.10:27117-27126", "127.0.0.1:" + firstPort + "-" + (firstPort + PORTS - 1))
                .replace("10.0.0.11", host(0))
                .replace("10.0.0.12", host(1))
                .replace("10.0.0.13", host(2))
                .replace("/run/haproxy/admin.sock", socket.toString());
        Path file = Files.writeString(workspace.directory().resolve("haproxy.cfg"), config);
        workspace.start(
                List.of("haproxy", "-db", "-f", file.toString()),
                workspace.directory().resolve("log"));
    }

    static String host(int proxy) {
        return "127.0.0." + (proxy + 2);
    }

    /** Until it is in use, and its last health check has passed. */
    void awaitUp(int proxy) {
        await().ignoreExceptions()
                .until(() -> statistics()
                        .lines()
                        .anyMatch(line -> line.matches("oidproxy,proxy" + (proxy + 1) + ",.*,UP,.*L7OK,.*")));
    }

    private String statistics() throws IOException {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            channel.write(StandardCharsets.US_ASCII.encode("show stat\n"));
            return new String(Channels.newInputStream(channel).readAllBytes(), StandardCharsets.US_ASCII);
        }
    }

    @Override
    public void close() {
        workspace.close();
    }
}
