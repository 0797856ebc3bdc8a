package dev.oidproxy.lab.wire;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.connection.ServerDescription;
import dev.oidproxy.config.internal.UriTls;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** A connection string, as a source of drivers and raw connections that use its TLS options and credentials. */
public final class Endpoint {
    private final ConnectionString uri;
    private final @Nullable SSLContext tls;
    private final boolean checkHostName;
    private final boolean showsCertificate;
    private final @Nullable MongoCredential credential;
    private final @Nullable Login login;

    private Endpoint(String text, @Nullable MongoCredential borrowed) {
        UriTls options = new UriTls(text);
        uri = new ConnectionString(options.rest());
        tls = options.isOn(uri.getSslEnabled()) ? options.context() : null;
        checkHostName = !options.trustsAnyServer() && !Boolean.TRUE.equals(uri.getSslInvalidHostnameAllowed());
        showsCertificate = options.showsCertificate();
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
