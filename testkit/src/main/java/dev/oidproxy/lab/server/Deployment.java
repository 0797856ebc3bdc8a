package dev.oidproxy.lab.server;

import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.List;

/** A running standalone, replica set or sharded cluster. Closing it ends its processes and removes its data. */
public interface Deployment extends AutoCloseable {
    /** The {@code host:port} of each server that clients connect to. */
    List<String> addresses();

    ServerOptions options();

    /** The connection string, with TLS options and, under authentication, the root user's credentials. */
    default String uri() {
        return options().uri(addresses(), true);
    }

    /** The connection string without credentials, as a proxy needs it. */
    default String anonymousUri() {
        return options().uri(addresses(), false);
    }

    /** A new driver, which the caller closes. */
    default MongoClient client() {
        return Endpoint.of(uri()).driver();
    }

    /** A new, logged-in raw connection to the first address, which the caller closes. */
    default RawConnection connect() throws IOException {
        return Endpoint.of(uri()).connect();
    }

    @Override
    void close();
}
