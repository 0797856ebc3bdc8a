package dev.oidproxy.config;

import java.util.Locale;

/** A host and a port. The host is in lower case, as drivers compare it, and an IPv6 host has no brackets. */
public record Address(String host, int port) {
    public static final int MONGODB_PORT = 27017;

    public Address {
        host = host.toLowerCase(Locale.ROOT);
        if (host.isEmpty()) {
            throw new IllegalArgumentException("the host is missing");
        }
        if (port < 0 || port > 65_535) {
            throw new IllegalArgumentException("a port is a number from 0 to 65535, not " + port);
        }
    }

    /** Reads {@code host}, {@code host:port} or {@code [v6]:port}. */
    public static Address parse(String text, int defaultPort) {
        int colon = text.lastIndexOf(':');
        boolean hasPort = colon > text.lastIndexOf(']');
        String host = hasPort ? text.substring(0, colon) : text;
        if (host.startsWith("[") && host.endsWith("]")) {
            host = host.substring(1, host.length() - 1);
        } else if (host.contains(":")) {
            throw new IllegalArgumentException("expected HOST:PORT, with an IPv6 host in brackets");
        }
        String port = hasPort ? text.substring(colon + 1) : Integer.toString(defaultPort);
        if (!port.matches("[0-9]{1,5}")) {
            throw new IllegalArgumentException("expected HOST:PORT, with a port from 0 to 65535");
        }
        return new Address(host, Integer.parseInt(port));
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
