package dev.oidproxy.lab.server;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Standalone servers for tests: a local mongod where one can be had, else a container. */
public final class TestServers {
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static @Nullable Deployment shared;

    private TestServers() {}

    /** One server with {@link ServerOptions#forTests} for the whole JVM. Closing it does nothing. */
    public static synchronized Deployment shared() {
        if (shared == null) {
            Deployment server = standalone(ServerOptions.forTests());
            shared = new Borrowed(server.addresses(), server.options());
        }
        return shared;
    }

    /** A database name that no other test in this JVM has. */
    public static String newDatabase() {
        return "test" + DATABASES.incrementAndGet();
    }

    public static Deployment standalone(ServerOptions options) {
        Installation installation = Installation.current();
        boolean forced = "container".equals(System.getProperty("mongo"));
        if (forced || (!installation.available() && ContainerServer.dockerAvailable())) {
            return ContainerServer.start(installation.version(), options);
        }
        return ServerProcess.standalone(options);
    }

    private record Borrowed(List<String> addresses, ServerOptions options) implements Deployment {
        @Override
        public void close() {}
    }
}
