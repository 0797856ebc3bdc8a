package dev.oidproxy.cli;

import dev.oidproxy.config.Address;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;

/** The launcher runs this once for each build, and the JVM archives the classes that it loads for quicker starts. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] args) throws IOException {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        String id = "6acc348d25e7f1e741141771";
        Main.run(nowhere, nowhere, "serve", "--help");
        Main.run(nowhere, nowhere, "inspect", id, id);
        Main.run(nowhere, nowhere, "inspect", "--format", "json", id);
        Main.run(nowhere, nowhere, "range", "--from", "2026-01-01T00:00Z");
        serveAndReview(nowhere, id);
    }

    private static void serveAndReview(PrintWriter nowhere, String id) throws IOException {
        Path audit = Files.createTempDirectory("oidproxy-rehearsal");
        // The upstream is a port that is held but not listened on, so that no real server is contacted.
        try (Socket refusing = new Socket()) {
            refusing.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String upstream =
                    "mongodb://" + new Address(refusing.getLocalAddress().getHostAddress(), refusing.getLocalPort());
            new InProcessProxy()
                    .start(Map.of("upstream", upstream, "listen", "0", "admin", "0", "audit-dir", audit.toString()))
                    .close();
            Main.run(nowhere, nowhere, "report", audit.toString(), "--format", "json");
            Main.run(nowhere, nowhere, "trace", id, audit.toString());
        } finally {
            PathUtils.deleteDirectory(audit);
        }
    }
}
