package dev.oidproxy.lab.wire;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.connection.ServerDescription;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.config.internal.Pem;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.net.Socket;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** A connection string, as a source of drivers and raw connections that use its TLS options and credentials. */
public final class Endpoint {
    /** Standard options that the Java driver leaves to the JVM's key stores. */
    private static final Pattern TLS_OPTION = Pattern.compile(
            "(?<=[?&])(tlsCAFile|tlsCertificateKeyFile|tlsCertificateKeyFilePassword|tlsAllowInvalidCertificates"
                    + "|tlsInsecure)=([^&]*)&?",
            Pattern.CASE_INSENSITIVE);

    private final ConnectionString uri;
    private final @Nullable SSLContext tls;
    private final boolean checkHostName;
    private final boolean showsCertificate;
    private final @Nullable MongoCredential credential;
    private final @Nullable Login login;

    private Endpoint(String text, @Nullable MongoCredential borrowed) {
        Map<String, String> options = new HashMap<>();
        uri = new ConnectionString(TLS_OPTION.matcher(text).replaceAll(option -> {
            String value = URLDecoder.decode(option.group(2).replace("+", "%2B"), StandardCharsets.UTF_8);
            options.put(option.group(1).toLowerCase(Locale.ROOT), value);
            return "";
        }));
        boolean insecure = Boolean.parseBoolean(options.get("tlsinsecure"))
                || Boolean.parseBoolean(options.get("tlsallowinvalidcertificates"));
        boolean secured = uri.getSslEnabled() == null ? !options.isEmpty() : uri.getSslEnabled();
        tls = secured ? context(options, insecure) : null;
        checkHostName = !insecure && !Boolean.TRUE.equals(uri.getSslInvalidHostnameAllowed());
        showsCertificate = options.containsKey("tlscertificatekeyfile");
        credential = borrowed == null ? uri.getCredential() : borrowed;
        login = credential == null ? null : new Login(credential);
    }

    /** @throws IllegalArgumentException if the connection string, or a PEM file that it names, cannot be read */
    public static Endpoint of(String uri) {
        return new Endpoint(uri, null);
    }

    /** Another way to the same deployment, on which this endpoint's user logs in. */
    public Endpoint via(String otherUri) {
        return new Endpoint(otherUri, credential);
    }

    private static SSLContext context(Map<String, String> options, boolean insecure) {
        SslContextBuilder builder = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
        String authority = options.get("tlscafile");
        String identity = options.get("tlscertificatekeyfile");
        try {
            if (insecure) {
                builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
            } else if (authority != null) {
                builder.trustManager(new Pem("tlsCAFile", Path.of(authority)).certificates());
            }
            if (identity != null) {
                Pem pem = new Pem("tlsCertificateKeyFile", Path.of(identity));
                builder.keyManager(pem.key(options.get("tlscertificatekeyfilepassword")), pem.certificates());
            }
            return ((JdkSslContext) builder.build()).context();
        } catch (SettingsException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        } catch (SSLException e) {
            throw new IllegalArgumentException("the TLS options cannot be used: " + e.getMessage(), e);
        }
    }

    /** The hosts that the connection string names or, for {@code mongodb+srv}, that a driver finds through DNS. */
    public List<ServerAddress> seeds() {
        if (!uri.isSrvProtocol()) {
            return uri.getHosts().stream().map(ServerAddress::new).toList();
        }
        try (MongoClient client = driver()) {
            client.getDatabase("admin").runCommand(Documents.json("{ping: 1}"));
            return client.getClusterDescription().getServerDescriptions().stream()
                    .map(ServerDescription::getAddress)
                    .toList();
        }
    }

    public boolean isDirectConnection() {
        return Boolean.TRUE.equals(uri.isDirectConnection());
    }

    public boolean showsCertificate() {
        return showsCertificate;
    }

    public MongoClientSettings.Builder driverSettings() {
        MongoClientSettings.Builder settings = MongoClientSettings.builder().applyConnectionString(uri);
        if (credential != null) {
            settings.credential(credential);
        }
        SSLContext context = tls;
        if (context != null) {
            settings.applyToSslSettings(
                    ssl -> ssl.enabled(true).context(context).invalidHostNameAllowed(!checkHostName));
        }
        return settings;
    }

    public MongoClient driver() {
        return MongoClients.create(driverSettings().build());
    }

    /** Connects to the first host, and logs in if there are credentials. */
    public RawConnection connect() throws IOException {
        return connect(seeds().get(0));
    }

    public RawConnection connect(ServerAddress address) throws IOException {
        RawConnection connection = connectAnonymously(address);
        try {
            if (login != null) {
                login.perform(connection);
            }
            return connection;
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    /** A connection on which no message has been sent. */
    public RawConnection connectAnonymously(ServerAddress address) throws IOException {
        return connectAnonymously(address, RawConnection.TIMEOUT_MILLIS);
    }

    /** The timeout applies to connecting and to each read. */
    public RawConnection connectAnonymously(ServerAddress address, int timeoutMillis) throws IOException {
        Socket socket = RawConnection.dial(address.getHost(), address.getPort(), timeoutMillis);
        if (tls == null) {
            return new RawConnection(socket);
        }
        SSLSocket secured =
                (SSLSocket) tls.getSocketFactory().createSocket(socket, address.getHost(), address.getPort(), true);
        if (checkHostName) {
            SSLParameters parameters = secured.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secured.setSSLParameters(parameters);
        }
        try {
            secured.startHandshake();
        } catch (IOException e) {
            socket.close();
            throw e;
        }
        return new RawConnection(secured);
    }
}
