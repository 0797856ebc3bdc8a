package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.wire.Documents.json;

import com.mongodb.MongoClientSettings;
import com.mongodb.MongoException;
import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.connection.ClusterConnectionMode;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;

/** One of the two ways to the server, with the scratch database that its work goes to. */
final class Route implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 10_000;

    private final Endpoint endpoint;
    private final String database;
    private final ServerAddress address;
    private final BsonDocument hello;
    private final MongoClient driver;

    private Route(Endpoint endpoint, String database, ServerAddress address, BsonDocument hello) {
        this.endpoint = endpoint;
        this.database = database;
        this.address = address;
        this.hello = hello;
        driver = MongoClients.create(driverSettings().build());
    }

    /** Finds the server that takes writes: one of the seeds, or the primary that one of them names. */
    static Route open(String flag, Endpoint endpoint, String database) throws CompareException {
        List<ServerAddress> candidates = new ArrayList<>();
        List<String> problems = new ArrayList<>();
        try {
            candidates.addAll(endpoint.seeds());
        } catch (MongoException e) {
            problems.add(Comparison.reason(e));
        }
        for (int i = 0; i < candidates.size(); i++) {
            ServerAddress address = candidates.get(i);
            try (RawConnection connection = endpoint.connectAnonymously(address, TIMEOUT_MILLIS)) {
                BsonDocument hello = connection.require(
                        "admin", json("{isMaster: 1, compression: ['snappy', 'zlib', 'zstd', 'noop']}"));
                if (hello.getBoolean("ismaster", BsonBoolean.FALSE).getValue()) {
                    return new Route(endpoint, database, address, hello);
                }
                problems.add(address + " is not a primary");
                if (hello.isString("primary") && !endpoint.isDirectConnection()) {
                    ServerAddress primary =
                            new ServerAddress(hello.getString("primary").getValue());
                    if (!candidates.contains(primary)) {
                        candidates.add(primary);
                    }
                }
            } catch (IOException e) {
                problems.add(address + ": " + Comparison.reason(e));
            }
        }
        throw new CompareException(flag + " leads to no server that takes writes (" + String.join("; ", problems)
                + "). Check that it is running, and the hosts and TLS options in the connection string.");
    }

    /** Given one host, the Java driver alone would stay on it; other drivers discover the members. */
    MongoClientSettings.Builder driverSettings() {
        return endpoint.driverSettings()
                .applicationName("oidproxy compare")
                .applyToSocketSettings(socket -> socket.readTimeout(1, TimeUnit.MINUTES))
                .applyToClusterSettings(cluster -> {
                    cluster.serverSelectionTimeout(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
                    if (discovers()) {
                        cluster.mode(ClusterConnectionMode.MULTIPLE);
                    }
                });
    }

    private boolean discovers() {
        return hello.containsKey("setName") && !endpoint.isDirectConnection();
    }

    /** The addresses that a driver which is given this route may dial. */
    Set<ServerAddress> reach() {
        Set<ServerAddress> addresses = new LinkedHashSet<>(endpoint.seeds());
        if (discovers()) {
            addresses.addAll(members());
        }
        return addresses;
    }

    /** The replica set's members as they are announced on this route. */
    List<ServerAddress> members() {
        return List.of("hosts", "passives", "arbiters").stream()
                .flatMap(field -> hello.getArray(field, new BsonArray()).stream())
                .map(host -> new ServerAddress(host.asString().getValue()))
                .toList();
    }

    ServerInfo describe(RawConnection connection) throws IOException {
        ServerInfo.Topology topology = hello.containsKey("setName")
                ? ServerInfo.Topology.REPLICA_SET
                : hello.containsKey("msg") ? ServerInfo.Topology.SHARDED_CLUSTER : ServerInfo.Topology.STANDALONE;
        return new ServerInfo(
                connection
                        .require("admin", json("{buildInfo: 1}"))
                        .getString("version")
                        .getValue(),
                hello.getNumber("maxWireVersion").intValue(),
                topology,
                hello.getArray("compression", new BsonArray()).stream()
                        .map(name -> name.asString().getValue())
                        .toList());
    }

    long serverMillis() {
        return hello.getDateTime("localTime").getValue();
    }

    BsonDocument hello() {
        return hello;
    }

    Endpoint endpoint() {
        return endpoint;
    }

    String database() {
        return database;
    }

    MongoClient driver() {
        return driver;
    }

    RawConnection connect() throws IOException {
        return endpoint.connect(address);
    }

    RawConnection connectAnonymously() throws IOException {
        return endpoint.connectAnonymously(address);
    }

    @Override
    public void close() {
        driver.close();
    }
}
