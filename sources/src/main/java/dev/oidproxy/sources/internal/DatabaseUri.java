package dev.oidproxy.sources.internal;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.oidproxy.config.internal.UriTls;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A connection string, given as such or as {@code env:NAME}. Nothing that it shows or throws has a password. */
public final class DatabaseUri {
    /** What is done with a client. */
    public interface Work<T> {
        T with(MongoClient client) throws IOException;
    }

    private static final Pattern VARIABLE = Pattern.compile("env:([A-Za-z_]\\w*)");
    private static final Pattern SCHEME = Pattern.compile("(?i)\\s*mongodb(\\+srv)?://");
    private static final Pattern PARTS = Pattern.compile(
            "(?<scheme>mongodb(?:\\+srv)?://)(?<login>.*@)?(?<place>[^?]*)(?:\\?(?<options>.*))?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final String EXAMPLE = "mongodb://user@host:27017/database";
    private static final int SELECTION_SECONDS = 10;

    private final ConnectionString uri;
    private final @Nullable SSLContext tls;
    private final boolean checkHostName;
    private final String argument;

    private DatabaseUri(String text, @Nullable String variable) {
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException((variable == null ? "that" : "what " + variable + " holds")
                    + " is not a connection string; write one as " + EXAMPLE + ", or name its variable as env:NAME");
        }
        UriTls tlsOptions = read(parts);
        uri = new ConnectionString(tlsOptions.rest());
        tls = tlsOptions.isOn(uri.getSslEnabled()) ? tlsOptions.context() : null;
        checkHostName = !tlsOptions.trustsAnyServer() && !Boolean.TRUE.equals(uri.getSslInvalidHostnameAllowed());
        if (variable != null) {
            argument = "env:" + variable;
        } else {
            argument = Passwords.hide(text).equals(text) ? text : "env:MONGODB_URI";
        }
    }

    /** Whether an argument is meant as a connection string, be it a sound one or not. */
    public static boolean isOne(String argument) {
        return SCHEME.matcher(argument).lookingAt()
                || VARIABLE.matcher(argument).matches();
    }

    /** @throws IllegalArgumentException with a sentence for the user */
    public static DatabaseUri parse(String argument) {
        return parse(argument, System::getenv);
    }

    /** @param completion is given the connection string, also that of a variable */
    public static DatabaseUri parseCompleted(String argument, UnaryOperator<String> completion) {
        return parse(argument, System::getenv, completion);
    }

    static DatabaseUri parse(String argument, Function<String, @Nullable String> environment) {
        return parse(argument, environment, UnaryOperator.identity());
    }

    private static DatabaseUri parse(
            String argument, Function<String, @Nullable String> environment, UnaryOperator<String> completion) {
        Matcher variable = VARIABLE.matcher(argument);
        String name = variable.matches() ? variable.group(1) : null;
        String text = name == null ? argument : environment.apply(name);
        if (name != null && (text == null || text.isBlank())) {
            throw new IllegalArgumentException(
                    "the variable " + name + " is not set; export it with a connection string such as " + EXAMPLE);
        }
        try {
            return new DatabaseUri(completion.apply(String.valueOf(text).strip()), name);
        } catch (MongoException e) {
            // The driver looks up the options of a mongodb+srv name while it parses.
            throw new IllegalArgumentException("DNS does not know the name in the mongodb+srv string; check it", e);
        }
    }

    /** The driver's complaints quote the string, so the faulty part is found by trying each. */
    private static UriTls read(Matcher parts) {
        String scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
        String login = parts.group("login") == null ? "" : parts.group("login");
        String place = parts.group("place");
        String options = parts.group("options") == null ? "" : parts.group("options");
        if (login.contains("/") || login.contains("?") || !parses("mongodb://" + login + "host")) {
            throw new IllegalArgumentException("the connection string has a character that needs escaping; in a user"
                    + " name, a password or an option, write @ as %40, : as %3A, / as %2F, ? as %3F and % as %25");
        }
        if (!parses("mongodb://" + place)) {
            throw new IllegalArgumentException(
                    "the hosts or the database of the connection string cannot be read; write them as in " + EXAMPLE);
        }
        String base = scheme + login + place + (place.contains("/") ? "?" : "/?");
        if (parses(base + options)) {
            return new UriTls(base + options);
        }
        for (String option : options.split("&", -1)) {
            if (option.contains("=") && !parses("mongodb://" + login + "host/?" + option)) {
                throw new IllegalArgumentException("the option " + option.substring(0, option.indexOf('='))
                        + " of the connection string has a value that cannot be used; correct it or leave it out");
            }
        }
        throw new IllegalArgumentException(
                "the parts of the connection string do not go together; options are"
                        + " NAME=VALUE joined by &, and mongodb+srv and directConnection take one host, the first with no port");
    }

    private static boolean parses(String text) {
        try {
            return !new ConnectionString(new UriTls(text).rest()).getHosts().isEmpty();
        } catch (IllegalArgumentException | UnsupportedOperationException e) {
            return false;
        }
    }

    public List<String> hosts() {
        return uri.getHosts();
    }

    /** The database in its path, if any. */
    public @Nullable String database() {
        return uri.getDatabase();
    }

    /**
     * What stands for it in a printed command, before any quoting. A string with credentials that was not given through
     * a variable becomes {@code env:MONGODB_URI}.
     */
    public String asArgument() {
        return argument;
    }

    /** Opens a client, does the work and closes the client. Every failure of the driver becomes a sentence. */
    public <T> T use(Work<T> work) throws IOException {
        try (MongoClient client = connect()) {
            return work.with(client);
        } catch (MongoException e) {
            throw failure(e);
        }
    }

    /** For a client that outlives one call; its exceptions go through {@link #failure}. */
    public MongoClient connect() {
        return connect(settings -> {});
    }

    /** @param overrides has the last word, after the connection string */
    public MongoClient connect(Consumer<MongoClientSettings.Builder> overrides) {
        MongoClientSettings.Builder settings = MongoClientSettings.builder()
                .applicationName("oidproxy")
                .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(SELECTION_SECONDS, TimeUnit.SECONDS)
                        .serverSelector(new SameServer()))
                .applyConnectionString(uri);
        SSLContext context = tls;
        if (context != null) {
            settings.applyToSslSettings(
                    ssl -> ssl.enabled(true).context(context).invalidHostNameAllowed(!checkHostName));
        }
        overrides.accept(settings);
        return MongoClients.create(settings.build());
    }

    public IOException failure(MongoException failure) {
        return new IOException(this + ": " + DriverFailures.explain(failure, uri.getCredential()));
    }

    /** The hosts and the database. */
    @Override
    public String toString() {
        return (uri.isSrvProtocol() ? "mongodb+srv://" : "mongodb://")
                + String.join(",", uri.getHosts())
                + (uri.getDatabase() == null ? "" : "/" + uri.getDatabase());
    }
}
