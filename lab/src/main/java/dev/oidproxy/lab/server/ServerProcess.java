package dev.oidproxy.lab.server;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.bson.BsonDocument;

/** One mongod or mongos on a free loopback port. On its own it is a standalone server. */
public final class ServerProcess implements Deployment {
    public static final String HOST = "127.0.0.1";

    private static final int PORT_TAKEN_STATUS = 48;
    private static final int LOG_LINES_SHOWN = 8;

    private final Workspace workspace = Workspace.create();
    private final ServerOptions options;
    private final List<String> command = new ArrayList<>();
    private int port = freePort();
    private Process process;

    private ServerProcess(Path program, boolean holdsData, ServerOptions options, List<String> arguments) {
        this.options = options;
        command.addAll(List.of(program.toString(), "--bind_ip", HOST, "--nounixsocket"));
        command.addAll(List.of("--setParameter", "diagnosticDataCollectionEnabled=false"));
        if (holdsData) {
            command.addAll(List.of("--dbpath", workspace.directory().toString(), "--wiredTigerCacheSizeGB", "0.25"));
        }
        command.addAll(options.commandLine());
        command.addAll(arguments);
        process = launch();
    }

    /** Starts a standalone mongod with no special options and waits until it listens. */
    public static ServerProcess standalone() {
        return standalone(ServerOptions.defaults());
    }

    public static ServerProcess standalone(ServerOptions options) {
        ServerProcess server = launchMongod(options, options.auth() ? List.of("--auth") : List.of());
        return Startup.orClose(server, () -> {
            server.awaitFirstStart();
            server.createRootUser();
        });
    }

    /** Does not wait, so that the servers of a cluster start side by side. */
    static ServerProcess launchMongod(ServerOptions options, List<String> arguments) {
        return new ServerProcess(Installation.current().mongod(), true, options, arguments);
    }

    static ServerProcess launchMongos(ServerOptions options, List<String> arguments) {
        return new ServerProcess(Installation.current().mongos(), false, options, arguments);
    }

    /** A port below the ephemeral range, where no outgoing connection will take it while its server restarts. */
    public static int freePort() {
        IOException failure = null;
        for (int tries = 0; tries < 100; tries++) {
            int candidate = ThreadLocalRandom.current().nextInt(10_000, 27_000);
            try (ServerSocket socket = new ServerSocket(candidate, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                failure = taken;
            }
        }
        throw new ServerException("No free port was found on " + HOST + ": " + failure);
    }

    private Process launch() {
        List<String> line = new ArrayList<>(command);
        line.addAll(List.of("--port", Integer.toString(port)));
        return workspace.start(line, log());
    }

    void awaitFirstStart() {
        awaitListening(true);
    }

    /** Reads the log and does not try the port, where some other program might answer. */
    private void awaitListening(boolean mayMove) {
        Startup.until("the server on port " + port + " to listen", () -> {
            if (process.isAlive()) {
                return read(log()).contains("aiting for connections");
            }
            if (!mayMove || process.exitValue() != PORT_TAKEN_STATUS) {
                throw new ServerException(command.get(0) + " stopped with status " + process.exitValue()
                        + " while starting. Its last words:\n" + tail(log()));
            }
            port = freePort();
            process = launch();
            return false;
        });
    }

    /** Uses the localhost exception, which lasts until the first user exists. */
    void createRootUser() {
        if (options.auth()) {
            runAnonymously(
                    json("{createUser: '%s', pwd: '%s', roles: ['root']}", ServerOptions.USER, ServerOptions.PASSWORD));
        }
    }

    /** Runs a command on {@code admin}, as the root user where there is one, and throws if it fails. */
    public BsonDocument run(BsonDocument command) {
        return run(uri(), command);
    }

    private BsonDocument run(String uri, BsonDocument command) {
        try (RawConnection connection = Endpoint.of(uri).connect()) {
            return connection.require("admin", command);
        } catch (IOException e) {
            throw new ServerException("The server at " + address() + " did not run " + command.getFirstKey(), e);
        }
    }

    BsonDocument runAnonymously(BsonDocument command) {
        return run(anonymousUri(), command);
    }

    public int port() {
        return port;
    }

    public String address() {
        return HOST + ":" + port;
    }

    @Override
    public List<String> addresses() {
        return List.of(address());
    }

    @Override
    public ServerOptions options() {
        return options;
    }

    public long pid() {
        return process.pid();
    }

    /** The server's own log since it last started. */
    private Path log() {
        return workspace.directory().resolve("server.log");
    }

    /** As {@code kill -9}. The data stays for {@link #restart}. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Starts again with the same port and data, after a kill if it is still running. */
    public void restart() {
        kill();
        process = launch();
        awaitListening(false);
    }

    /** Freezes the process: its connections stay open and nothing answers. */
    public void pause() {
        signal("STOP");
    }

    public void resume() {
        signal("CONT");
    }

    private void signal(String name) {
        Path output = workspace.directory().resolve("signal.log");
        Process kill = workspace.start(List.of("sh", "-c", "kill -" + name + " " + pid()), output);
        if (kill.onExit().join().exitValue() != 0) {
            throw new ServerException("Cannot signal the server at " + address() + ": " + tail(output));
        }
    }

    @Override
    public void close() {
        workspace.close();
    }

    static String tail(Path log) {
        List<String> lines = read(log).lines().toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
    }

    private static String read(Path log) {
        try {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new ServerException("Cannot read a server's log", e);
        }
    }
}
