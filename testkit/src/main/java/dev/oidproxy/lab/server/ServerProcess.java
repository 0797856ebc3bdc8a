package dev.oidproxy.lab.server;

import static dev.oidproxy.lab.wire.Documents.json;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonDocument;

/** One mongod or mongos on a free loopback port. On its own it is a standalone server. */
public final class ServerProcess implements Deployment {
    public static final String HOST = Mongod.HOST;

    private final ServerOptions options;
    private final Mongod server;

    private ServerProcess(Path program, boolean holdsData, ServerOptions options, List<String> arguments) {
        this.options = options;
        List<String> all = new ArrayList<>(options.commandLine());
        all.addAll(arguments);
        server = new Mongod(program, holdsData, all);
    }

    /** Starts a standalone mongod with no special options and waits until it listens. */
    public static ServerProcess standalone() {
        return standalone(ServerOptions.defaults());
    }

    public static ServerProcess standalone(ServerOptions options) {
        ServerProcess server = launchMongod(options, options.auth() ? List.of("--auth") : List.of());
        return Startup.orClose(server, server::close, () -> {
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
        return Mongod.freePort();
    }

    void awaitFirstStart() {
        server.awaitListening(true);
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
        return server.run(uri(), command);
    }

    BsonDocument runAnonymously(BsonDocument command) {
        return server.run(anonymousUri(), command);
    }

    public int port() {
        return server.port();
    }

    public String address() {
        return server.address();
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
        return server.process().pid();
    }

    /** As {@code kill -9}. The data stays for {@link #restart}. */
    public void kill() {
        server.process().destroyForcibly().onExit().join();
    }

    /** Starts again with the same port and data, after a kill if it is still running. */
    public void restart() {
        kill();
        server.relaunch();
    }

    /** Freezes the process: its connections stay open and nothing answers. */
    public void pause() {
        signal("STOP");
    }

    public void resume() {
        signal("CONT");
    }

    private void signal(String name) {
        Path output = server.workspace().directory().resolve("signal.log");
        Process kill = server.workspace().start(List.of("sh", "-c", "kill -" + name + " " + pid()), output);
        if (kill.onExit().join().exitValue() != 0) {
            throw new ServerException("Cannot signal the server at " + address() + ": " + Mongod.tail(output));
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
