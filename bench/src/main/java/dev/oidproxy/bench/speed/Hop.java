package dev.oidproxy.bench.speed;

import dev.oidproxy.bench.ProxyProcess;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A way to the server, and the process in between, if any. */
record Hop(String name, int port, @Nullable Process process) implements AutoCloseable {
    /** As many as {@code serve} takes by default. */
    private static final int THREADS =
            SettingsLoader.load(Map.of(), Map.of()).network().threads();

    static Hop direct(ServerProcess server) {
        return new Hop("direct", server.port(), null);
    }

    static Hop haproxy(ServerProcess server, Workspace workspace) throws IOException, InterruptedException {
        int port = ServerProcess.freePort();
        Path config = Files.writeString(
                workspace.directory().resolve("haproxy.cfg"), """
                global
                  nbthread %d
                  maxconn 400
                listen mongodb
                  mode tcp
                  timeout connect 5s
                  timeout client 1h
                  timeout server 1h
                  bind 127.0.0.1:%d
                  server only %s
                """.formatted(THREADS, port, server.address()));
        return start("HAProxy", port, List.of("haproxy", "-db", "-f", config.toString()), workspace);
    }

    /** As shipped: through the launcher, with every default. */
    static Hop oidproxy(ServerProcess server, Workspace workspace) throws IOException, InterruptedException {
        return serve("oidproxy", ProxyProcess.LAUNCHER, server, workspace);
    }

    static Hop serve(String name, String launcher, ServerProcess server, Workspace workspace, String... flags)
            throws IOException, InterruptedException {
        int port = ServerProcess.freePort();
        List<String> command = new ArrayList<>(List.of(
                launcher,
                "serve",
                "--upstream=" + server.uri(),
                "--listen=127.0.0.1:" + port,
                "--audit-dir=" + workspace.directory().resolve(name + " audit")));
        command.addAll(List.of(flags));
        return start(name, port, command, workspace);
    }

    /** Outside a checkout the launcher runs the jar beside it, so both jars get the same JVM options. */
    static String launcherOf(Path jar, Workspace workspace) throws IOException {
        Path home = workspace.directory();
        Files.copy(jar, home.resolve("oidproxy.jar"));
        return Files.copy(Path.of(ProxyProcess.LAUNCHER), home.resolve("oidproxy"), StandardCopyOption.COPY_ATTRIBUTES)
                .toString();
    }

    static Hop relay(ServerProcess server, Workspace workspace, List<String> jvmOptions)
            throws IOException, InterruptedException {
        int port = ServerProcess.freePort();
        List<String> command = new ArrayList<>(jvmOptions);
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(
                "-cp",
                System.getProperty("java.class.path"),
                BareRelay.class.getName(),
                Integer.toString(port),
                Integer.toString(server.port()),
                Integer.toString(THREADS),
                workspace.directory().resolve("relay.lines").toString()));
        return start("bare relay", port, command, workspace);
    }

    private static Hop start(String name, int port, List<String> command, Workspace workspace)
            throws IOException, InterruptedException {
        Path log = workspace.directory().resolve(name + ".log");
        Hop hop = new Hop(name, port, workspace.start(command, log));
        while (true) {
            try {
                RawConnection.open(ServerProcess.HOST, port).close();
                return hop;
            } catch (IOException notYet) {
                if (!hop.running().isAlive()) {
                    throw new IOException(name + " did not start:\n" + Files.readString(log), notYet);
                }
                Thread.sleep(10);
            }
        }
    }

    /** A connection that has reached the server. */
    RawConnection greet() throws IOException {
        RawConnection connection = RawConnection.open(ServerProcess.HOST, port);
        connection.require("admin", Documents.json("{isMaster: 1}"));
        return connection;
    }

    /** Of all its threads, the compiler's and the collector's too. */
    CpuTime cpu() throws IOException {
        return process == null ? CpuTime.NONE : CpuTime.of(process.toHandle());
    }

    /** Those that the launcher chose, less the class archive, which fits only the jar. */
    List<String> jvmOptions() {
        return Stream.of(running().info().arguments().orElseThrow())
                .takeWhile(option -> !option.equals("-jar"))
                .filter(option -> !option.startsWith("-XX:SharedArchiveFile"))
                .toList();
    }

    long residentKilobytes() throws IOException {
        Process ps = new ProcessBuilder(
                        "ps", "-o", "rss=", "-p", Long.toString(running().pid()))
                .start();
        return Long.parseLong(new String(ps.getInputStream().readAllBytes(), StandardCharsets.US_ASCII).trim());
    }

    private Process running() {
        if (process == null) {
            throw new IllegalStateException("a direct connection has no process");
        }
        return process;
    }

    @Override
    public void close() {
        if (process != null) {
            process.destroy();
            process.onExit().join();
        }
    }
}
