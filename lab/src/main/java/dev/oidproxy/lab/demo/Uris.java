package dev.oidproxy.lab.demo;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Moves the login of a connection string from the server's address to the proxy's. */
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
