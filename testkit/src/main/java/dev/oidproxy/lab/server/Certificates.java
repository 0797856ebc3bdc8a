package dev.oidproxy.lab.server;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import org.jspecify.annotations.Nullable;

/**
 * A throwaway authority and what it has signed, for tests. Each file but the authority's holds a certificate and its
 * PKCS #8 key, as mongod takes them.
 *
 * @param server valid for {@code localhost}, {@code 127.0.0.1} and {@code ::1}
 * @param client has the subject {@link #CLIENT_SUBJECT}
 * @param misnamed a server certificate that is valid only for {@code elsewhere.invalid}
 */
public record Certificates(Path authority, Path server, Path client, Path misnamed) {
    /** The name of the client's user in {@code $external}. */
    public static final String CLIENT_SUBJECT = "CN=client,OU=applications,O=oidproxy";

    private static @Nullable Certificates shared;

    /** One set for the whole JVM, removed when it ends. */
    public static synchronized Certificates shared() {
        if (shared == null) {
            shared = create(Workspace.create().directory());
        }
        return shared;
    }

    /** A set from a new authority, which no other set trusts. */
    public static Certificates create(Path directory) {
        try {
            Authority issuer = new Authority();
            return new Certificates(
                    issuer.writeOwn(directory.resolve("ca.pem")),
                    issuer.issue(
                            directory.resolve("server.pem"),
                            "CN=server,OU=servers,O=oidproxy",
                            "localhost",
                            "127.0.0.1",
                            "::1"),
                    issuer.issue(directory.resolve("client.pem"), CLIENT_SUBJECT),
                    issuer.issue(
                            directory.resolve("misnamed.pem"),
                            "CN=misnamed,OU=servers,O=oidproxy",
                            "elsewhere.invalid"));
        } catch (IOException | GeneralSecurityException e) {
            throw new ServerException("Cannot make test certificates", e);
        }
    }

    /** The options that make a connection string use TLS and trust this authority. */
    public String uriOptions() {
        return "tls=true&tlsCAFile="
                + URLEncoder.encode(authority.toString(), StandardCharsets.UTF_8)
                        .replace("+", "%20");
    }
}
