package dev.oidproxy.lab.demo;

import dev.oidproxy.lab.wire.Endpoint;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Points a connection string elsewhere, and keeps its login. */
final class Uris {
    private static final Pattern PARTS = Pattern.compile(
            "[^:]+://(?<login>[^/?]*@)?(?<hosts>[^/?]+)/?(?<database>[^?]*)\\??(?<options>.*)", Pattern.DOTALL);

    private Uris() {}

    static String throughProxy(String serverUri, String proxyUri, String app) {
        Matcher server = parse(serverUri);
        Matcher proxy = parse(proxyUri);
        Stream<String> login =
                options(server).filter(option -> option.toLowerCase(Locale.ROOT).startsWith("auth"));
        String options = Stream.of(options(proxy), login, Stream.of("appName=" + app))
                .flatMap(Function.identity())
                .collect(Collectors.joining("&"));
        return "mongodb://" + Objects.requireNonNullElse(server.group("login"), "") + proxy.group("hosts") + "/"
                + server.group("database") + "?" + options;
    }

    /** The path also names the database of the login, so that moves into an option. */
    static String inDatabase(String serverUri, String database) {
        Matcher server = parse(serverUri);
        Stream<String> source = Stream.ofNullable(
                        Endpoint.of(serverUri).driverSettings().build().getCredential())
                .map(credential -> "authSource=" + credential.getSource());
        String options = Stream.concat(
                        options(server)
                                .filter(option ->
                                        !option.toLowerCase(Locale.ROOT).startsWith("authsource=")),
                        source)
                .collect(Collectors.joining("&"));
        return serverUri.substring(0, server.end("hosts")) + "/" + database + (options.isEmpty() ? "" : "?" + options);
    }

    private static Stream<String> options(Matcher uri) {
        return Arrays.stream(uri.group("options").split("[&;]")).filter(option -> !option.isEmpty());
    }

    private static Matcher parse(String uri) {
        Matcher parts = PARTS.matcher(uri);
        if (!parts.matches()) {
            throw new IllegalArgumentException("not a connection string");
        }
        return parts;
    }
}
