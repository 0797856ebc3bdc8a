package dev.oidproxy.proxy.internal.topology;

import dev.oidproxy.audit.Text;
import dev.oidproxy.config.Address;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.proxy.internal.tls.TlsOptions;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code upstream} connection string. The Java driver's parser is of no use here: its errors quote credentials, it
 * sorts the hosts, whose order decides their ports, and it drops the options that name TLS files.
 */
public final class Upstream implements TlsOptions {
    private static final Pattern URI = Pattern.compile(
            "mongodb(?<srv>\\+srv)?://(?<user>[^/?]*@)?(?<hosts>[^/?@]+)(?:/[^?@]*)?(?:\\?(?<options>.*))?");

    /** Among the hosts, with its slashes escaped or not. */
    private static final Pattern UNIX_SOCKET = Pattern.compile("(?is)mongodb://(?:[^?]*@)?[^@?]*\\.sock(?:[,/?].*)?");

    private static final Pattern OPTION = Pattern.compile("(?<name>[A-Za-z0-9]+)=(?<value>.*)");

    /** Priority, weight, port and host. */
    private static final Pattern SRV_RECORD = Pattern.compile("\\d+ \\d+ (?<port>\\d+) (?<host>\\S+?)\\.?");

    /** All that a TXT record may set. DNS is not authenticated, so it has no say in TLS. */
    private static final List<String> TXT_OPTIONS = List.of("authsource", "replicaset", "loadbalanced");

    private final String hosts;
    private final boolean srv;
    private final boolean hadCredentials;
    private final Map<String, String> options = new HashMap<>();
    private final Dns dns;

    public Upstream(String uri, Dns dns) {
        if (UNIX_SOCKET.matcher(uri).matches()) {
            throw new SettingsException(
                    "upstream names a Unix socket, which is not supported; give the server's host and port");
        }
        Matcher parts = URI.matcher(uri);
        if (!parts.matches()) {
            throw unreadable();
        }
        this.hosts = parts.group("hosts");
        this.srv = parts.group("srv") != null;
        this.hadCredentials = parts.group("user") != null;
        this.dns = dns;
        options.putAll(readOptions(Objects.requireNonNullElse(parts.group("options"), "")));
        if (srv && (hosts.contains(":") || hosts.contains(","))) {
            throw new SettingsException("with mongodb+srv, upstream names one host and no port");
        }
        if (option("proxyHost") != null) {
            throw new SettingsException("upstream has proxyHost, but servers cannot be reached through a SOCKS proxy;"
                    + " run oidproxy where it can reach them directly");
        }
        // Read here, so that a bad value stops the proxy before it has opened anything.
        isDirect();
        isLoadBalanced();
    }

    private static Map<String, String> readOptions(String query) {
        Map<String, String> read = new HashMap<>();
        for (String pair : query.split("[&;]", -1)) {
            Matcher option = OPTION.matcher(pair);
            if (option.matches()) {
                read.put(option.group("name").toLowerCase(Locale.ROOT), decode(option.group("value")));
            } else if (!pair.isEmpty()) {
                throw unreadable();
            }
        }
        return read;
    }

    private static String decode(String value) {
        try {
            return URLDecoder.decode(value.replace("+", "%2B"), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException e) {
            throw unreadable();
        }
    }

    private static SettingsException unreadable() {
        return new SettingsException("upstream is not a connection string such as mongodb://host:27017/?tls=true. It is"
                + " not shown, as it may hold a password; the proxy needs none, so leave credentials out.");
    }

    /** The hosts to start from. For {@code mongodb+srv} this asks DNS, and blocks. */
    public List<Address> seeds() throws IOException {
        try {
            List<String> names = srv ? lookUpHosts() : List.of(hosts.split(",", -1));
            return names.stream()
                    .map(name -> Address.parse(name, Address.MONGODB_PORT))
                    .distinct()
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new SettingsException("upstream has a bad host: " + Text.printable(String.valueOf(e.getMessage())));
        } catch (IOException e) {
            throw new IOException("cannot look up " + this + " in DNS: " + e.getMessage(), e);
        }
    }

    /** Like a driver, takes only hosts in the domain of the name asked for: a certificate is checked against the answer. */
    private List<String> lookUpHosts() throws IOException {
        int dot = hosts.indexOf('.');
        String domain = dot < hosts.lastIndexOf('.') ? hosts.substring(dot) : "." + hosts;
        String name = "_" + options.getOrDefault("srvservicename", "mongodb") + "._tcp." + hosts;
        List<String> found = new ArrayList<>();
        for (String record : dns.records(name, "SRV")) {
            Matcher fields = SRV_RECORD.matcher(record);
            if (!fields.matches()
                    || !fields.group("host").toLowerCase(Locale.ROOT).endsWith(domain.toLowerCase(Locale.ROOT))) {
                throw new IOException(
                        Text.printable("it gave the SRV record '" + record + "', but hosts must end in " + domain));
            }
            found.add(fields.group("host") + ":" + fields.group("port"));
        }
        if (found.isEmpty()) {
            throw new IOException("there is no SRV record for " + Text.printable(name));
        }
        return found.stream().sorted().toList();
    }

    /** For {@code mongodb+srv}, takes the options that the string leaves unset from DNS. It blocks. */
    public void lookUpOptions() throws IOException {
        if (!srv) {
            return;
        }
        try {
            List<String> records = dns.records(hosts, "TXT");
            if (records.size() > 1) {
                throw new IOException("there are " + records.size() + ", and only one is allowed");
            }
            // A long record comes as several strings with spaces between them.
            Map<String, String> found = readOptions(String.join("", records).replaceAll("\\s", ""));
            found.keySet().retainAll(TXT_OPTIONS);
            found.forEach(options::putIfAbsent);
        } catch (IOException | SettingsException e) {
            throw new IOException("cannot read the TXT record of " + this, e);
        }
    }

    public boolean isDirect() {
        return flag("directConnection", false);
    }

    /** A TXT record may say so too. */
    public boolean isLoadBalanced() {
        return flag("loadBalanced", false);
    }

    /** Why a server that gave this reply is not the replica set asked for; null if it is, or may yet be. */
    @Nullable
    String misfit(Hello hello) {
        String wanted = option("replicaSet");
        if (wanted == null || wanted.equals(hello.setName()) || (hello.setName() == null && !hello.primary())) {
            return null;
        }
        String found = hello.setName() != null
                ? "a member of " + hello.setName()
                : hello.mongos() ? "a mongos" : "a standalone server";
        return Text.printable("is " + found + ", but upstream has replicaSet=" + wanted);
    }

    boolean isSrv() {
        return srv;
    }

    public boolean hadCredentials() {
        return hadCredentials;
    }

    @Override
    public boolean usesTls() {
        boolean implied = srv || option("tlsCAFile") != null || option("tlsCertificateKeyFile") != null;
        return flag("tls", flag("ssl", implied));
    }

    @Override
    public @Nullable String option(String name) {
        return options.get(name.toLowerCase(Locale.ROOT));
    }

    @Override
    public boolean flag(String name, boolean otherwise) {
        String value = option(name);
        if (value != null && !value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            throw new SettingsException("the option " + name + " in upstream must be true or false");
        }
        return value == null ? otherwise : Boolean.parseBoolean(value);
    }

    /** Without credentials or options. */
    @Override
    public String toString() {
        return Text.printable(hosts);
    }
}
