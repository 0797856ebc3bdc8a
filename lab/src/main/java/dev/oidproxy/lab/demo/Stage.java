package dev.oidproxy.lab.demo;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoTimeoutException;
import com.mongodb.ReadPreference;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.lab.ProxyLauncher;
import dev.oidproxy.lab.server.Mongod;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.objectid.Oid;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.bson.Document;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A scratch database, and all that writes to it. Closing it, or Ctrl-C, stops the writers and the proxies first, so
 * that nothing brings the database back after it is dropped.
 */
final class Stage implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Stage.class);
    private static final int PATIENCE_SECONDS = 10;

    private final String uri;
    private final ProxyLauncher launcher;
    private final Demo.Options options;
    private final String databaseName = "oidproxy_demo_" + HexFormat.of().toHexDigits(new SecureRandom().nextInt());
    private final MongoClient direct;
    private final List<Station> stations = new ArrayList<>();
    private final List<WriterProcess> writers = new ArrayList<>();
    private final Thread onExit = new Thread(this::clearOnExit, "demo-cleanup");
    private boolean closed;

    @FunctionalInterface
    interface Work<T> {
        T run() throws IOException;
    }

    Stage(String uri, ProxyLauncher launcher, Demo.Options options) throws IOException {
        this.uri = uri;
        this.launcher = launcher;
        this.options = options;
        this.direct = MongoClients.create(Endpoint.of(uri)
                .driverSettings()
                .readPreference(ReadPreference.primary())
                .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS))
                .build());
        try {
            // The database does not exist yet. This shows that it can be removed, before there is anything to remove.
            database().drop();
        } catch (MongoException e) {
            direct.close();
            throw new IOException(refusal(e), e);
        }
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    private String refusal(MongoException e) {
        if (e instanceof MongoTimeoutException) {
            return "no MongoDB that takes writes answers at " + Endpoint.of(uri).seeds()
                    + "; check the address and the TLS options, or leave out --upstream for a throwaway server";
        }
        String cause = e instanceof MongoCommandException refused
                ? refused.getErrorMessage()
                : e instanceof MongoSecurityException ? "the login failed" : e.getMessage();
        return "cannot use a scratch database (" + cause + "); put a user in --upstream who may create and drop"
                + " databases named oidproxy_demo_*, or leave out --upstream for a throwaway server";
    }

    /** Whether the JVM is shutting down, which it reveals only by refusing to change its hooks. */
    static boolean exiting() {
        try {
            Runtime.getRuntime().removeShutdownHook(new Thread(() -> {}));
            return false;
        } catch (IllegalStateException shuttingDown) {
            return true;
        }
    }

    String uri() {
        return uri;
    }

    Demo.Options options() {
        return options;
    }

    String databaseName() {
        return databaseName;
    }

    /** Past the proxy. Write to it only {@link #whileOpen}. */
    MongoDatabase database() {
        return direct.getDatabase(databaseName);
    }

    String version() {
        return database().runCommand(new Document("buildInfo", 1)).getString("version");
    }

    boolean hasTransactions() {
        return direct.getClusterDescription().getServerDescriptions().stream()
                .anyMatch(server -> server.isReplicaSetMember() || server.isShardRouter());
    }

    /** A stage like this one on another server. */
    Stage on(Mongod server) throws IOException {
        return new Stage(server.uri(), launcher, options);
    }

    /** The ids of a collection as the database sorts them. */
    List<Oid> sorted(String collection) {
        return database()
                .getCollection(collection)
                .find()
                .projection(Projections.include("_id"))
                .sort(Sorts.ascending("_id"))
                .map(Ids::of)
                .into(new ArrayList<>());
    }

    synchronized <T> T whileOpen(Work<T> work) throws IOException {
        if (closed) {
            throw new IOException("interrupted");
        }
        return work.run();
    }

    /** A write past the proxy. */
    void change(Runnable write) throws IOException {
        whileOpen(() -> {
            write.run();
            return write;
        });
    }

    ClientSession session() {
        return direct.startSession();
    }

    /** Starts the processes side by side, and returns when all are connected. They end with the stage, if not before. */
    List<WriterProcess> writers(String collection, List<WriterProcess.Role> roles, UnaryOperator<String> uriOfApp)
            throws IOException {
        List<WriterProcess> started = new ArrayList<>();
        for (WriterProcess.Role role : roles) {
            whileOpen(() -> {
                WriterProcess writer = new WriterProcess(role, uriOfApp.apply(role.app()), databaseName, collection);
                writers.add(writer);
                return started.add(writer);
            });
        }
        for (WriterProcess writer : started) {
            writer.await();
        }
        return started;
    }

    Station proxy(String name) throws IOException {
        return proxy(name, Map.of());
    }

    /** Starts a proxy with these flags of {@code serve}, and with its log in a new directory of about that name. */
    Station proxy(String name, Map<String, String> settings) throws IOException {
        return whileOpen(() -> {
            Path log = options.logs().resolve(name);
            for (int run = 2; Files.exists(log); run++) {
                log = options.logs().resolve(name + "-" + run);
            }
            Station station = new Station(this, launcher.startBefore(uri, log, settings), log);
            stations.add(station);
            return station;
        });
    }

    private synchronized void clear() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        try (direct) {
            writers.forEach(WriterProcess::kill);
            stations.forEach(Station::close);
            // A throwaway server takes its data with it, and after Ctrl-C it is gone already.
            if (options.upstream() != null) {
                database().drop();
            }
        } catch (MongoException e) {
            throw new IOException("drop the scratch database " + databaseName + " by hand: " + e.getMessage(), e);
        }
    }

    private void clearOnExit() {
        try {
            clear();
        } catch (IOException e) {
            LOG.error(e.getMessage());
        }
    }

    @Override
    public void close() throws IOException {
        clear();
        if (!exiting()) {
            Runtime.getRuntime().removeShutdownHook(onExit);
        }
    }
}
