package dev.oidproxy.config;

import dev.oidproxy.objectid.IdScheme;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes {@link Settings} from flags, over {@code OIDPROXY_*} variables, over a YAML file, over the defaults. */
public final class SettingsLoader {
    private static final int LISTEN_PORT = 27_117;
    private static final int ADMIN_PORT = 9_117;

    private final Map<Setting, List<Given>> given = new EnumMap<>(Setting.class);

    private SettingsLoader() {}

    /**
     * @param flags named without their dashes, with commas between the items of a list
     * @throws SettingsException for an unknown name or a bad value
     */
    public static Settings load(Map<String, String> flags, Map<String, String> env) {
        SettingsLoader loader = new SettingsLoader();
        loader.given.putAll(Sources.variables(env));
        loader.given.putAll(Sources.flags(flags));
        Path file = loader.optional(Setting.CONFIG, Values::path);
        if (file != null) {
            new SettingsFile(file).read().forEach(loader.given::putIfAbsent);
        }
        return new Settings(
                loader.network(),
                loader.ids(),
                loader.audit(),
                loader.security(),
                loader.limits(),
                loader.fence(),
                loader.fleet());
    }

    private Settings.Network network() {
        Integer threads = optional(Setting.THREADS, text -> (int) Values.count(text, 1, 256));
        return new Settings.Network(
                value(Setting.UPSTREAM, Values::connectionString),
                value(Setting.LISTEN, text -> Values.listener(text, LISTEN_PORT)),
                optional(Setting.ADVERTISE, Values::host),
                memberPorts(),
                optional(Setting.ADMIN, text -> Values.listener(text, ADMIN_PORT)),
                threads != null
                        ? threads
                        : Math.max(1, Math.min(Runtime.getRuntime().availableProcessors() / 2, 4)),
                adminReport(),
                value(Setting.KEEPALIVE, Values::keepalive),
                items(Setting.PROXY_PROTOCOL_FROM).stream()
                        .map(item -> item.as(Values::subnet))
                        .toList(),
                value(Setting.PROXY_PROTOCOL_UPSTREAM, Values::truth));
    }

    private boolean adminReport() {
        boolean wanted = value(Setting.ADMIN_REPORT, Values::truth);
        if (wanted && items(Setting.ADMIN).isEmpty()) {
            throw new SettingsException(items(Setting.ADMIN_REPORT).get(0).place()
                    + ": the report is served on the admin address, so set admin too");
        }
        return wanted;
    }

    private Map<Address, Integer> memberPorts() {
        Map<Address, Integer> ports = new LinkedHashMap<>();
        for (Given item : items(Setting.MEMBER_PORT)) {
            Map.Entry<Address, Integer> entry = item.as(Values::memberPort);
            if (ports.containsKey(entry.getKey()) || ports.containsValue(entry.getValue())) {
                throw new SettingsException(
                        item.place() + ": '" + item.text() + "' repeats a member or a port; give each member its own");
            }
            ports.put(entry.getKey(), entry.getValue());
        }
        return Collections.unmodifiableMap(ports);
    }

    private Settings.Ids ids() {
        return new Settings.Ids(
                choice(Setting.MODE, Settings.Mode.class),
                choice(Setting.ID_SCHEME, IdScheme.class),
                optional(Setting.COUNTER_START, Values::counter));
    }

    private Settings.Audit audit() {
        return new Settings.Audit(
                value(Setting.AUDIT_DIR, Values::path),
                choice(Setting.AUDIT_SYNC, Settings.Sync.class),
                value(Setting.AUDIT_FILE_SIZE, text -> Values.size(text, "1KB")),
                optional(Setting.AUDIT_RETAIN_SIZE, text -> Values.size(text, "1KB")),
                optional(Setting.AUDIT_RETAIN_AGE, Values::positiveDuration),
                choice(Setting.AUDIT_ON_FAILURE, Settings.OnFailure.class),
                optional(Setting.AUDIT_SIGNING_KEY, Values::path),
                value(Setting.AUDIT_USERS, Values::truth),
                namespaces(Setting.AUDIT_NS),
                value(Setting.AUDIT_COMPRESS, Values::truth),
                value(Setting.AUDIT_TIMEOUT, Values::positiveDuration),
                value(Setting.AUDIT_SPOOL, Values::spool));
    }

    private Settings.Security security() {
        // Ignoring one of these would leave the operator believing that clients are checked.
        needs(Setting.TLS_KEY_PASSWORD, Setting.TLS_CERTIFICATE_KEY_FILE);
        needs(Setting.TLS_CA_FILE, Setting.TLS_CERTIFICATE_KEY_FILE);
        return new Settings.Security(
                optional(Setting.TLS_CERTIFICATE_KEY_FILE, Values::path),
                optional(Setting.TLS_KEY_PASSWORD, Settings.Secret::new),
                optional(Setting.TLS_CA_FILE, Values::path),
                value(Setting.TLS_CLIENT_CERTIFICATE_OPTIONAL, Values::truth),
                value(Setting.ALLOW_X509_LOGIN, Values::truth),
                value(Setting.ALLOW_LENDING_CERTIFICATE, Values::truth),
                value(Setting.ALLOW_REMOTE_CLIENTS, Values::truth));
    }

    private Settings.Limits limits() {
        return new Settings.Limits(
                value(Setting.MAX_CONNECTIONS, text -> (int) Values.count(text, 1, 1_000_000)),
                value(Setting.MAX_BUFFERED, text -> Values.size(text, "16MB")),
                value(Setting.STALL_TIMEOUT, Values::positiveDuration),
                value(Setting.DRAIN_TIMEOUT, Values::duration),
                optional(Setting.MAX_CONNECTIONS_PER_ADDRESS, text -> (int) Values.count(text, 1, 1_000_000)));
    }

    private Settings.Fence fence() {
        return new Settings.Fence(
                namespaces(Setting.FENCE),
                items(Setting.FENCE_APP).stream().map(Given::text).toList(),
                value(Setting.FENCE_LAG, Values::duration),
                value(Setting.FENCE_GRACE, Values::duration),
                value(Setting.FENCE_MAX_HOLD, Values::positiveDuration),
                value(Setting.FENCE_MAX_WAIT, Values::duration),
                value(Setting.FENCE_HOLD_FUTURE, Values::truth));
    }

    private Settings.@Nullable Fleet fleet() {
        Settings.Secret store = optional(Setting.FLEET, Values::connectionString);
        Path passwordFile = optional(Setting.FLEET_PASSWORD_FILE, Values::path);
        Duration lease = value(Setting.FLEET_LEASE, Values::lease);
        if (store == null && passwordFile != null) {
            throw new SettingsException(
                    items(Setting.FLEET_PASSWORD_FILE).get(0).place() + ": this is for a fleet, so set fleet too");
        }
        return store == null ? null : new Settings.Fleet(store, passwordFile, lease);
    }

    private List<String> namespaces(Setting setting) {
        return items(setting).stream().map(item -> item.as(Values::namespace)).toList();
    }

    private void needs(Setting setting, Setting other) {
        if (!items(setting).isEmpty() && items(other).isEmpty()) {
            throw new SettingsException(items(setting).get(0).place() + ": this is for TLS towards clients, so set "
                    + other.key() + " too; TLS towards the server is set in the connection string");
        }
    }

    private <E extends Enum<E>> E choice(Setting setting, Class<E> type) {
        return value(setting, text -> Values.choice(text, type));
    }

    private <T> T value(Setting setting, Function<String, T> parser) {
        T value = optional(setting, parser);
        return value != null ? value : parser.apply(Objects.requireNonNull(setting.defaultValue()));
    }

    private <T> @Nullable T optional(Setting setting, Function<String, T> parser) {
        return items(setting).isEmpty() ? null : items(setting).get(0).as(parser);
    }

    private List<Given> items(Setting setting) {
        return given.getOrDefault(setting, List.of());
    }
}
