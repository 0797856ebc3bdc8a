package dev.oidproxy.config.internal;

import dev.oidproxy.config.Setting;
import dev.oidproxy.config.Settings;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Compares two sets of settings, key by key. */
public final class Changes {
    private Changes() {}

    public static List<Setting> between(Settings before, Settings after) {
        return Arrays.stream(Setting.values())
                .filter(setting -> !Objects.equals(valueOf(setting, before), valueOf(setting, after)))
                .toList();
    }

    private static @Nullable Object valueOf(Setting setting, Settings settings) {
        Settings.Network network = settings.network();
        Settings.Audit audit = settings.audit();
        Settings.Security security = settings.security();
        Settings.Limits limits = settings.limits();
        Settings.Fence fence = settings.fence();
        Settings.Fleet fleet = settings.fleet();
        return switch (setting) {
            case CONFIG -> null;
            case UPSTREAM -> network.upstream();
            case LISTEN -> network.listen();
            case ADVERTISE -> network.advertise();
            case MEMBER_PORT -> network.memberPorts();
            case ADMIN -> network.admin();
            case ADMIN_REPORT -> network.adminReport();
            case THREADS -> network.threads();
            case KEEPALIVE -> network.keepalive();
            case PROXY_PROTOCOL_FROM -> network.proxyProtocolFrom();
            case PROXY_PROTOCOL_UPSTREAM -> network.proxyProtocolUpstream();
            case MODE -> settings.ids().mode();
            case ID_SCHEME -> settings.ids().scheme();
            case COUNTER_START -> settings.ids().counterStart();
            case AUDIT_DIR -> audit.directory();
            case AUDIT_SYNC -> audit.sync();
            case AUDIT_FILE_SIZE -> audit.fileSize();
            case AUDIT_SIGNING_KEY -> audit.signingKey();
            case AUDIT_RETAIN_SIZE -> audit.retainSize();
            case AUDIT_RETAIN_AGE -> audit.retainAge();
            case AUDIT_ON_FAILURE -> audit.onFailure();
            case AUDIT_TIMEOUT -> audit.timeout();
            case AUDIT_SPOOL -> audit.spool();
            case AUDIT_COMPRESS -> audit.compress();
            case AUDIT_USERS -> audit.users();
            case AUDIT_NS -> audit.namespaces();
            case TLS_CERTIFICATE_KEY_FILE -> security.certificateKeyFile();
            case TLS_KEY_PASSWORD -> security.keyPassword();
            case TLS_CA_FILE -> security.caFile();
            case TLS_CLIENT_CERTIFICATE_OPTIONAL -> security.clientCertificateOptional();
            case ALLOW_X509_LOGIN -> security.allowX509Login();
            case ALLOW_LENDING_CERTIFICATE -> security.allowLendingCertificate();
            case ALLOW_REMOTE_CLIENTS -> security.allowRemoteClients();
            case MAX_CONNECTIONS -> limits.maxConnections();
            case MAX_CONNECTIONS_PER_ADDRESS -> limits.maxPerAddress();
            case MAX_BUFFERED -> limits.maxBuffered();
            case STALL_TIMEOUT -> limits.stallTimeout();
            case DRAIN_TIMEOUT -> limits.drainTimeout();
            case FENCE -> fence.namespaces();
            case FENCE_APP -> fence.apps();
            case FENCE_LAG -> fence.lag();
            case FENCE_GRACE -> fence.grace();
            case FENCE_MAX_HOLD -> fence.maxHold();
            case FENCE_MAX_WAIT -> fence.maxWait();
            case FENCE_HOLD_FUTURE -> fence.holdFuture();
            case FLEET -> fleet == null ? null : fleet.store();
            case FLEET_PASSWORD_FILE -> fleet == null ? null : fleet.passwordFile();
            case FLEET_LEASE -> fleet == null ? null : fleet.lease();
        };
    }
}
