package dev.oidproxy.lab.server;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the servers of a deployment are started.
 *
 * @param auth whether clients must log in; the user {@link #USER} is created with every privilege
 * @param tls if set, TLS is required, and a client certificate is optional
 */
public record ServerOptions(boolean auth, @Nullable Certificates tls, List<String> arguments) {
    public static final String USER = "root";
    public static final String PASSWORD = "throwaway-password";

    public static ServerOptions defaults() {
        return new ServerOptions(false, null, List.of());
    }

    /** With fail points, and with every compressor including noop. */
    public static ServerOptions forTests() {
        return defaults()
                .with("--setParameter", "enableTestCommands=1")
                .with("--networkMessageCompressors", "snappy,zstd,zlib,noop");
    }

    public ServerOptions withAuth() {
        return new ServerOptions(true, tls, arguments);
    }

    public ServerOptions withTls(Certificates certificates) {
        return new ServerOptions(auth, certificates, arguments);
    }

    /** More arguments for every server's command line. */
    public ServerOptions with(String... more) {
        return new ServerOptions(
                auth, tls, Stream.concat(arguments.stream(), Stream.of(more)).toList());
    }

    List<String> commandLine() {
        List<String> line = new ArrayList<>(arguments);
        if (tls != null) {
            line.addAll(List.of("--tlsMode", "requireTLS", "--tlsAllowConnectionsWithoutCertificates"));
            line.addAll(List.of("--tlsCAFile", tls.authority().toString()));
            line.addAll(List.of("--tlsCertificateKeyFile", tls.server().toString()));
        }
        return line;
    }

    String uri(List<String> addresses, boolean withCredentials) {
        return "mongodb://" + (auth && withCredentials ? USER + ":" + PASSWORD + "@" : "") + String.join(",", addresses)
                + (tls == null ? "" : "/?" + tls.uriOptions());
    }
}
