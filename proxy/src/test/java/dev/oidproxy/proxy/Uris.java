package dev.oidproxy.proxy;

import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.IntStream;

/** Connection strings, changed as a user would change them. */
final class Uris {
    private Uris() {}

    static String with(String uri, String options) {
        return uri + (uri.contains("?") ? "&" : "/?") + options;
    }

    static String as(String user, String password, String uri) {
        return uri.replace("://", "://" + user + ":" + password + "@");
    }

    static String asRoot(String uri) {
        return as(ServerOptions.USER, ServerOptions.PASSWORD, uri);
    }

    /** In the order in which they are written, which the driver's parser does not keep. */
    static List<String> hosts(String uri) {
        return List.of(uri.replaceAll("^mongodb://|/.*$", "").split(","));
    }

    /** The first of so many free ports in a row. */
    static int freePorts(int count) {
        return IntStream.generate(ServerProcess::freePort)
                .filter(first -> IntStream.range(first, first + count).allMatch(Uris::isFree))
                .findFirst()
                .orElseThrow();
    }

    static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
