package dev.oidproxy.config;

import dev.oidproxy.objectid.IdScheme;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that {@code serve} can be told.
 *
 * @param fleet null if the proxy works alone
 */
public record Settings(
        Network network,
        Ids ids,
        Audit audit,
        Security security,
        Limits limits,
        Fence fence,
        @Nullable Fleet fleet) {
    /** For a proxy that works alone. */
    public Settings(Network network, Ids ids, Audit audit, Security security, Limits limits, Fence fence) {
        this(network, ids, audit, security, limits, fence, null);
    }

    /**
     * @param upstream a connection string, which may hold a password
     * @param advertise the host that clients are told to use; null for the host of {@code listen}
     * @param memberPorts the listening port of each member that has a fixed one
     * @param proxyProtocolFrom subnets, each as {@code address/bits}
     */
    public record Network(
            Secret upstream,
            Address listen,
            @Nullable String advertise,
            Map<Address, Integer> memberPorts,
            @Nullable Address admin,
            int threads,
            boolean adminReport,
            Duration keepalive,
            List<String> proxyProtocolFrom,
            boolean proxyProtocolUpstream) {
        /** With the later options at their defaults. */
        public Network(
                Secret upstream,
                Address listen,
                @Nullable String advertise,
                Map<Address, Integer> memberPorts,
                @Nullable Address admin,
                int threads) {
            this(
                    upstream,
                    listen,
                    advertise,
                    memberPorts,
                    admin,
                    threads,
                    false,
                    Values.keepalive(Objects.requireNonNull(Setting.KEEPALIVE.defaultValue())),
                    List.of(),
                    false);
        }
    }

    public record Ids(Mode mode, IdScheme scheme, @Nullable Integer counterStart) {}

    public record Audit(
            Path directory,
            Sync sync,
            long fileSize,
            @Nullable Long retainSize,
            @Nullable Duration retainAge,
            OnFailure onFailure,
            @Nullable Path signingKey,
            boolean users,
            List<String> namespaces,
            boolean compress,
            Duration timeout,
            Spool spool) {
        /** With the spool at its default. */
        public Audit(
                Path directory,
                Sync sync,
                long fileSize,
                @Nullable Long retainSize,
                @Nullable Duration retainAge,
                OnFailure onFailure,
                @Nullable Path signingKey,
                boolean users,
                List<String> namespaces,
                boolean compress,
                Duration timeout) {
            this(
                    directory,
                    sync,
                    fileSize,
                    retainSize,
                    retainAge,
                    onFailure,
                    signingKey,
                    users,
                    namespaces,
                    compress,
                    timeout,
                    new Spool.Auto());
        }

        /** With the later options at their defaults. */
        public Audit(
                Path directory,
                Sync sync,
                long fileSize,
                @Nullable Long retainSize,
                @Nullable Duration retainAge,
                OnFailure onFailure) {
            this(
                    directory,
                    sync,
                    fileSize,
                    retainSize,
                    retainAge,
                    onFailure,
                    null,
                    false,
                    List.of(),
                    false,
                    Values.positiveDuration(Objects.requireNonNull(Setting.AUDIT_TIMEOUT.defaultValue())));
        }
    }

    /** Where the records of a busy proxy wait for the next write of the log. */
    public sealed interface Spool {
        /** In the machine's shared memory, if that is sure to outlive the proxy; else nowhere. */
        record Auto() implements Spool {}

        record Off() implements Spool {}

        record In(Path directory) implements Spool {}
    }

    /**
     * TLS towards clients, and what the operator has allowed. TLS towards the server is in the connection string.
     *
     * @param caFile if set, clients must show a certificate from this authority
     */
    public record Security(
            @Nullable Path certificateKeyFile,
            @Nullable Secret keyPassword,
            @Nullable Path caFile,
            boolean clientCertificateOptional,
            boolean allowX509Login,
            boolean allowLendingCertificate,
            boolean allowRemoteClients) {}

    /** @param maxPerAddress null for nine tenths of {@code maxConnections} */
    public record Limits(
            int maxConnections,
            long maxBuffered,
            Duration stallTimeout,
            Duration drainTimeout,
            @Nullable Integer maxPerAddress) {
        public Limits(int maxConnections, long maxBuffered, Duration stallTimeout, Duration drainTimeout) {
            this(maxConnections, maxBuffered, stallTimeout, drainTimeout, null);
        }
    }

    /**
     * @param namespaces {@code db.collection}, where {@code *} stands for any text
     * @param apps empty for every application
     * @param holdFuture whether ids dated more than {@code maxHold} ahead are hidden until their time
     */
    public record Fence(
            List<String> namespaces,
            List<String> apps,
            Duration lag,
            Duration grace,
            Duration maxHold,
            Duration maxWait,
            boolean holdFuture) {
        /** With the default wait, and future ids shown. */
        public Fence(List<String> namespaces, List<String> apps, Duration lag, Duration grace, Duration maxHold) {
            this(
                    namespaces,
                    apps,
                    lag,
                    grace,
                    maxHold,
                    Values.duration(Objects.requireNonNull(Setting.FENCE_MAX_WAIT.defaultValue())),
                    false);
        }
    }

    /** @param store a connection string, which may hold a password */
    public record Fleet(Secret store, @Nullable Path passwordFile, Duration lease) {}

    /** Text that must not be printed. */
    public record Secret(String reveal) {
        @Override
        public String toString() {
            return "(hidden)";
        }
    }

    public enum Mode {
        ASSIGN,
        OBSERVE
    }

    public enum Sync {
        PERIODIC,
        ALWAYS
    }

    /** What to do with writes while the log cannot be written. */
    public enum OnFailure {
        SERVE,
        REFUSE
    }
}
