package dev.oidproxy.proxy.internal.admin;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.oidproxy.config.Address;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code /metrics}, {@code /healthz} and {@code /readyz}, on threads of their own, away from the traffic. */
public final class AdminServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);
    private static final int THREADS = 4;

    private final HttpServer server;
    private final Metrics metrics;
    private final Supplier<Optional<String>> whyNotReady;
    private final ExecutorService threads =
            Executors.newFixedThreadPool(THREADS, new DefaultThreadFactory("oidproxy-admin", true));

    public AdminServer(Address address, Metrics metrics, Supplier<Optional<String>> whyNotReady) throws IOException {
        this.metrics = metrics;
        this.whyNotReady = whyNotReady;
        // Seconds; without it, a few half-sent requests would occupy every thread.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
        try {
            this.server = HttpServer.create(new InetSocketAddress(address.host(), address.port()), 0);
        } catch (IOException e) {
            throw new IOException(
                    "cannot serve admin on " + address + ": " + e.getMessage() + ". Choose another --admin.", e);
        }
        server.createContext("/", this::handle);
        server.setExecutor(threads);
        server.start();
        LOG.info("metrics are at http://{}/metrics", new Address(address.host(), port()));
    }

    public int port() {
        return server.getAddress().getPort();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            switch (exchange.getRequestURI().getPath()) {
                case "/metrics" -> answer(exchange, 200, metrics.scrape());
                case "/healthz" -> answer(exchange, 200, "ok\n");
                case "/readyz" -> {
                    Optional<String> obstacle = whyNotReady.get();
                    answer(exchange, obstacle.isEmpty() ? 200 : 503, obstacle.orElse("ready") + "\n");
                }
                default -> answer(exchange, 404, "try /metrics, /healthz or /readyz\n");
            }
        }
    }

    private static void answer(HttpExchange exchange, int status, String text) throws IOException {
        byte[] body = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : text.getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
