package dev.oidproxy.config;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The one table behind the flags, the variables, the keys of the settings file and {@code serve --help}. */
public enum Setting {
    CONFIG("FILE", null, "A YAML file of settings. Flags and variables override it."),
    UPSTREAM("URI", "mongodb://127.0.0.1:27017", "The connection string of the MongoDB deployment."),
    LISTEN("HOST:PORT", "127.0.0.1:27117", "Where clients connect. Further members take the ports after it."),
    ADVERTISE("HOST", null, "The host that clients are told to use, if it is not that of --listen."),
    MEMBER_PORT(Shape.LIST, "HOST:PORT=PORT", null, "A fixed listening port for a member."),
    ADMIN("HOST:PORT", null, "Where to serve /metrics, /healthz and /readyz."),
    ADMIN_REPORT("Also serve the live report there. It shows namespaces and clients' addresses, with no login."),
    THREADS("N", null, "Event loop threads. By default one for every two cores, from 1 to 4."),
    KEEPALIVE("DURATION", "120s", "How long a connection may be idle before TCP asks whether its peer is there."),
    PROXY_PROTOCOL_FROM(Shape.LIST, "IP[/BITS]", null, "Balancers that name each client by the PROXY protocol."),
    PROXY_PROTOCOL_UPSTREAM("Name each client to the server by the PROXY protocol, version 2."),

    MODE("assign|observe", "assign", "Whether to add missing ids, or leave them to the server."),
    ID_SCHEME("standard|monotonic|legacy", "standard", "How the proxy makes ids."),
    COUNTER_START("HEX", null, "The first counter value, 000000 to ffffff. Random by default."),

    AUDIT_DIR("DIR", "oidproxy-audit", "Where the audit log is written."),
    AUDIT_SYNC("periodic|always", "periodic", "Sync the log to disk every second, or before every reply."),
    AUDIT_FILE_SIZE("SIZE", "64MB", "Start a new log file at this size."),
    AUDIT_SIGNING_KEY("FILE", null, "A PEM file with an Ed25519 private key, which signs the log's seals."),
    AUDIT_RETAIN_SIZE("SIZE", null, "Delete the oldest log files when the directory holds more than this."),
    AUDIT_RETAIN_AGE("DURATION", null, "Delete log files that were last written longer ago than this."),
    AUDIT_ON_FAILURE("serve|refuse", "serve", "What to do with writes while the log cannot be written."),
    AUDIT_TIMEOUT("DURATION", "5s", "How long a write or a sync of the log may hang before the log counts as failing."),
    AUDIT_SPOOL("auto|off|DIR", "auto", "A directory in memory, where a busy proxy's records wait to be written."),
    AUDIT_COMPRESS("Pack finished log files with zstd, as *.jsonl.zst."),
    AUDIT_USERS("Record the database user of each successful login."),
    AUDIT_NS(Shape.LIST, "DB.COLLECTION", null, "Log only these namespaces; * stands for any text."),

    TLS_CERTIFICATE_KEY_FILE("FILE", null, "A PEM file with a certificate and its key. Clients must then use TLS."),
    TLS_KEY_PASSWORD("PASSWORD", null, "The password of that key. Other users can see a flag: prefer the variable."),
    TLS_CA_FILE("FILE", null, "A PEM file of authorities. Clients must show a certificate from one of them."),
    TLS_CLIENT_CERTIFICATE_OPTIONAL("Also admit clients that show no certificate."),
    ALLOW_X509_LOGIN("Let clients log in with MONGODB-X509 as the proxy's own certificate."),
    ALLOW_LENDING_CERTIFICATE("Show the proxy's certificate to the server for clients that showed none."),
    ALLOW_REMOTE_CLIENTS("Listen beyond loopback although the server is on loopback."),

    MAX_CONNECTIONS("N", "10000", "The most client connections at once."),
    MAX_CONNECTIONS_PER_ADDRESS("N", null, "The most from one address. By default nine tenths of max-connections."),
    MAX_BUFFERED("SIZE", "192MB", "The most bytes buffered across all connections; at least 16MB."),
    STALL_TIMEOUT("DURATION", "30s", "How long a half-sent message may stall."),
    DRAIN_TIMEOUT("DURATION", "10s", "How long requests in flight may take to finish at shutdown."),

    FENCE(Shape.LIST, "DB.COLLECTION", null, "Protect readers that page by _id here; * stands for any text."),
    FENCE_APP(Shape.LIST, "NAME", null, "Fence only the reads of this application."),
    FENCE_LAG("DURATION", "1s", "How far the fence stays behind the clock."),
    FENCE_GRACE("DURATION", "10s", "How long a write with no known end still holds the fence."),
    FENCE_MAX_HOLD("DURATION", "2m", "The longest that one write may hold the fence."),
    FENCE_MAX_WAIT("DURATION", "10s", "The longest that a read may wait for the fence; 0 never waits."),
    FENCE_HOLD_FUTURE("Hide ids dated more than fence-max-hold ahead from fenced readers until their time."),

    FLEET("URI", null, "A MongoDB database through which proxies share one fence. With a password, use the variable."),
    FLEET_PASSWORD_FILE("FILE", null, "A file with the password of the user that --fleet names."),
    FLEET_LEASE("DURATION", "15s", "How long this proxy counts as a member after its last word to the fleet.");

    static final String VARIABLE_PREFIX = "OIDPROXY_";

    public enum Shape {
        VALUE,
        /** True or false; the bare flag means true. */
        SWITCH,
        /** Items between commas, a repeated flag or a YAML list. */
        LIST
    }

    private final Shape shape;
    private final String placeholder;
    private final @Nullable String defaultValue;
    private final String help;

    Setting(String help) {
        this(Shape.SWITCH, "true|false", "false", help);
    }

    Setting(String placeholder, @Nullable String defaultValue, String help) {
        this(Shape.VALUE, placeholder, defaultValue, help);
    }

    Setting(Shape shape, String placeholder, @Nullable String defaultValue, String help) {
        this.shape = shape;
        this.placeholder = placeholder;
        this.defaultValue = defaultValue;
        this.help = help;
    }

    /** The key in the settings file, which is also the flag without its dashes. */
    public String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    String variable() {
        return VARIABLE_PREFIX + name();
    }

    public Shape shape() {
        return shape;
    }

    public String placeholder() {
        return placeholder;
    }

    public @Nullable String defaultValue() {
        return defaultValue;
    }

    public String help() {
        return help;
    }

    /** Whether the value may hold a password, and so must not appear in a message. */
    boolean secret() {
        return this == UPSTREAM || this == FLEET || this == TLS_KEY_PASSWORD;
    }
}
