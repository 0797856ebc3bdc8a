package dev.oidproxy.audit;

import org.jspecify.annotations.Nullable;

/**
 * A client connection, with what its handshake said. The names are the client's own text, cut to 256 bytes.
 *
 * @param connection its number within one proxy process
 * @param address {@code host:port}, with an IPv6 host in brackets
 * @param user who has logged in, as {@code name@database}; null unless the proxy was told to record that
 */
public record Client(
        long connection,
        String address,
        @Nullable String app,
        @Nullable String driver,
        @Nullable String driverVersion,
        @Nullable String user) {
    public Client(
            long connection,
            String address,
            @Nullable String app,
            @Nullable String driver,
            @Nullable String driverVersion) {
        this(connection, address, app, driver, driverVersion, null);
    }

    public String host() {
        return address.substring(0, Math.max(0, address.lastIndexOf(':')));
    }
}
