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

/** A throwaway server on a free loopback port. Closing it ends the process and removes its data. */
public final class Mongod implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    private static final int PORT_TAKEN_STATUS = 48;
    private static final int LOG_LINES_SHOWN = 8;

    private final Workspace workspace = Workspace.create();
    private final List<String> command = new ArrayList<>();
    private int port = freePort();
    private Process process;

    /** Does not wait, so that the servers of a cluster start side by side. A mongos holds no data. */
    Mongod(Path program, boolean holdsData, List<String> arguments) {
        command.addAll(List.of(program.toString(), "--bind_ip", HOST, "--nounixsocket"));
        command.addAll(List.of("--setParameter", "diagnosticDataCollectionEnabled=false"));
        if (holdsData) {
            command.addAll(List.of("--dbpath", workspace.directory().toString(), "--wiredTigerCacheSizeGB", "0.25"));
        }
        command.addAll(arguments);
        process = launch();
    }

    public static Mongod standalone() {
        Mongod server = new Mongod(Installation.current().mongod(), true, List.of());
        return Startup.orClose(server, server::close, () -> server.awaitListening(true));
    }

    /** The primary of a replica set of one, which unlike a standalone has transactions. */
    public static Mongod replicaSet() {
        Mongod server =
                new Mongod(Installation.current().mongod(), true, List.of("--replSet", "rs", "--oplogSize", "200"));
        return Startup.orClose(server, server::close, () -> {
            server.awaitListening(true);
            server.run(
                    server.uri(),
                    json("{replSetInitiate: {_id: 'rs', members: [{_id: 0, host: '%s'}]}}", server.address()));
            Startup.until(
                    "a primary",
                    () -> server.run(server.uri(), json("{isMaster: 1}"))
                            .getBoolean("ismaster")
                            .getValue());
        });
    }

    /** A port below the ephemeral range, where no outgoing connection will take it while its server restarts. */
    static int freePort() {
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

    /** Reads the log and does not try the port, where some other program might answer. */
    void awaitListening(boolean mayMove) {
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

    void relaunch() {
        process = launch();
        awaitListening(false);
    }

    BsonDocument run(String uri, BsonDocument command) {
        try (RawConnection connection = Endpoint.of(uri).connect()) {
            return connection.require("admin", command);
        } catch (IOException e) {
            throw new ServerException("The server at " + address() + " did not run " + command.getFirstKey(), e);
        }
    }

    public String uri() {
        return "mongodb://" + address();
    }

    String address() {
        return HOST + ":" + port;
    }

    int port() {
        return port;
    }

    Process process() {
        return process;
    }

    Workspace workspace() {
        return workspace;
    }

    /** The server's own log since it last started. */
    private Path log() {
        return workspace.directory().resolve("server.log");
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
