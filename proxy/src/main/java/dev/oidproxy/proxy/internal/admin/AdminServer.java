package dev.oidproxy.proxy.internal.admin;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.oidproxy.audit.internal.live.LivePage;
import dev.oidproxy.config.Address;
import dev.oidproxy.proxy.internal.fleet.Fleet;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Metrics, health checks and the live report, on threads of their own, away from the traffic. */
public final class AdminServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);
    private static final int THREADS = 4;
    private static final int REPORT_THREADS = 2;
    private static final int REPORTS_WAITING = 16;
    private static final int REPORT_SECONDS = 30;
    /** The HTTP server keeps a buffer for each connection, twice as large as the largest write to it. */
    private static final int WRITE_BYTES = 8192;

    private final HttpServer server;
    private final Metrics metrics;
    private final Supplier<Optional<String>> whyNotReady;
    private final @Nullable ReportPage report;
    private final @Nullable Fleet fleet;
    private final ExecutorService threads =
            Executors.newFixedThreadPool(THREADS, new DefaultThreadFactory("oidproxy-admin", true));

    /** Apart from the others, so that slow readers of a large page cannot fail a health check. */
    private final ExecutorService reportThreads = new ThreadPoolExecutor(
            REPORT_THREADS,
            REPORT_THREADS,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(REPORTS_WAITING),
            new DefaultThreadFactory("oidproxy-admin-report", true));

    /**
     * @param report null if the live report is not to be shown
     * @param fleet null if the proxy works alone
     */
    public AdminServer(
            Address address,
            Metrics metrics,
            Supplier<Optional<String>> whyNotReady,
            @Nullable ReportPage report,
            @Nullable Fleet fleet)
            throws IOException {
        this.report = report;
        this.fleet = fleet;
        this.metrics = metrics;
        this.whyNotReady = whyNotReady;
        // Seconds; without it, a few half-sent requests would occupy every thread.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
        // Likewise for clients that do not read their answers.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "60");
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
        if (report != null) {
            LOG.info("the live report is at http://{}/report", new Address(address.host(), port()));
        }
    }

    public int port() {
        return server.getAddress().getPort();
    }

    private void handle(HttpExchange exchange) throws IOException {
        switch (exchange.getRequestURI().getPath()) {
            case "/metrics" -> answer(exchange, 200, metrics.scrape());
            case "/healthz" -> answer(exchange, 200, "ok\n" + fleetTrouble());
            case "/readyz" -> {
                Optional<String> obstacle = whyNotReady.get();
                answer(exchange, obstacle.isEmpty() ? 200 : 503, obstacle.orElse("ready") + "\n" + fleetTrouble());
            }
            case "/report" -> queueReport(exchange);
            case "/fleet" -> sendFleet(exchange);
            default ->
                answer(
                        exchange,
                        404,
                        "try /metrics, /healthz" + (report == null ? " or /readyz\n" : ", /readyz or /report\n"));
        }
    }

    /** It fails no check: all members lose the store at once, and a balancer would then have none left. */
    private String fleetTrouble() {
        return fleet == null
                ? ""
                : fleet.trouble().map(trouble -> trouble + "\n").orElse("");
    }

    private void sendFleet(HttpExchange exchange) throws IOException {
        if (fleet == null) {
            answer(exchange, 404, "this proxy works alone; the setting fleet makes it a member\n");
        } else if (report == null) {
            answer(
                    exchange,
                    404,
                    "this page names namespaces and applications, so it needs the setting admin-report\n");
        } else {
            answer(exchange, 200, fleet.status().toText());
        }
    }

    private void queueReport(HttpExchange exchange) throws IOException {
        ReportPage page = report;
        if (page == null) {
            answer(exchange, 404, "the live report is off; the setting admin-report turns it on\n");
        } else if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
            exchange.getResponseHeaders().set("Allow", "GET, HEAD");
            answer(exchange, 405, "the report can only be read\n");
        } else {
            try {
                reportThreads.submit(() -> {
                    sendReport(exchange, page);
                    return null;
                });
            } catch (RejectedExecutionException full) {
                answer(exchange, 503, "too many clients are reading the report; try again\n");
            }
        }
    }

    private static void sendReport(HttpExchange exchange, ReportPage page) throws IOException, InterruptedException {
        try {
            byte[] html = page.get().get(REPORT_SECONDS, TimeUnit.SECONDS);
            exchange.getResponseHeaders().set("Cache-Control", "no-store");
            // The page has a policy of its own for scripts, but this rule counts only in a header.
            exchange.getResponseHeaders().set("Content-Security-Policy", "frame-ancestors 'none'");
            answer(exchange, 200, "text/html; charset=utf-8", html);
        } catch (TimeoutException e) {
            answer(exchange, 503, "the live analysis is busy or has stopped; 'oidproxy report' can read the log\n");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof LivePage.TooLarge) {
                String size = (LivePage.MAX_BYTES >> 20) + " MB";
                answer(
                        exchange,
                        503,
                        "the live report would be over " + size + "; 'oidproxy report' can read the log\n");
            } else {
                LOG.error("the live report could not be made; this is a bug", e.getCause());
                answer(exchange, 500, "the report could not be made; the proxy's log says why\n");
            }
        }
    }

    private static void answer(HttpExchange exchange, int status, String text) throws IOException {
        answer(exchange, status, "text/plain; version=0.0.4; charset=utf-8", text.getBytes(StandardCharsets.UTF_8));
    }

    private static void answer(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        try (exchange) {
            int length = exchange.getRequestMethod().equals("HEAD") ? 0 : body.length;
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, length == 0 ? -1 : length);
            for (int at = 0; at < length; at += WRITE_BYTES) {
                exchange.getResponseBody().write(body, at, Math.min(WRITE_BYTES, length - at));
            }
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        reportThreads.shutdownNow();
    }
}
