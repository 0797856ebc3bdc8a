package dev.oidproxy.proxy.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.LiveAnalysis;
import dev.oidproxy.audit.analysis.Observer;
import dev.oidproxy.audit.internal.live.LivePage;
import dev.oidproxy.audit.internal.live.Panel;
import dev.oidproxy.config.Address;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The bounds on the live report, with a page whose rendering the test can hold up or fail. */
class AdminServerTest implements LivePage {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final AtomicInteger renderings = new AtomicInteger();
    private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
    private volatile Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private volatile boolean tooLarge;
    private LiveAnalysis live;
    private AdminServer server;

    @Override
    public Observer observer() {
        return Observer.NONE;
    }

    @Override
    public byte[] render(Analysis analysis, List<String> gaps, List<Panel> panels) {
        int number = renderings.incrementAndGet();
        gate.join();
        if (tooLarge) {
            throw new TooLarge();
        }
        return ("page " + number + " " + gaps).getBytes(StandardCharsets.UTF_8);
    }

    @BeforeEach
    void start() throws IOException {
        live = LiveAnalysis.start(new Event.Start(0, "p", "test", "assign", "standard", 1, List.of()), () -> now);
        server = new AdminServer(
                new Address("127.0.0.1", 0),
                new Metrics(),
                Optional::empty,
                new ReportPage(live, this, () -> now, List::of),
                null);
    }

    @AfterEach
    void stop() {
        gate.complete(null);
        server.close();
        live.close();
    }

    @Test
    void aCrowdSharesOneRenderingAndHoldsUpNoHealthCheck() {
        gate = new CompletableFuture<>();
        List<CompletableFuture<HttpResponse<String>>> crowd =
                Stream.generate(() -> send("GET", "/report")).limit(20).toList();
        await().until(() -> crowd.stream().filter(CompletableFuture::isDone).count() >= 2);
        assertThat(send("GET", "/healthz").join().statusCode()).isEqualTo(200);
        assertThat(crowd).anyMatch(answer -> !answer.isDone());

        gate.complete(null);
        assertThat(crowd.stream().map(answer -> answer.join().body()))
                .contains("page 1 []", "too many clients are reading the report; try again\n");
        assertThat(renderings).hasValue(1);
    }

    @Test
    void aPageServesForTwoSecondsAndThenWhicheverWayTheClockWent() {
        assertThat(page()).startsWith("page 1");
        now = now.plusMillis(1999);
        assertThat(page()).startsWith("page 1");
        now = now.plusMillis(1);
        assertThat(page()).startsWith("page 2");
        now = now.minusSeconds(3600);
        assertThat(page()).startsWith("page 3");
    }

    @Test
    void eventsThatTheAnalysisSkippedAreToldToThePage() {
        gate = new CompletableFuture<>();
        CompletableFuture<HttpResponse<String>> first = send("GET", "/report");
        await().until(() -> renderings.get() == 1);
        while (live.dropped() < 3) {
            live.offer(new Event.Start(0, "p", "test", "assign", "standard", 1, List.of()));
        }
        gate.complete(null);
        first.join();

        await().until(() -> {
            now = now.plusSeconds(2);
            return page().contains("skipped 3 events");
        });
    }

    @Test
    void aRenderingThatFailsDoesNotStopTheAnalysis() {
        gate = CompletableFuture.failedFuture(new IllegalStateException("on purpose"));
        assertThat(send("GET", "/report").join().statusCode()).isEqualTo(500);

        gate = CompletableFuture.completedFuture(null);
        now = now.plusSeconds(2);
        assertThat(page()).startsWith("page 2");
    }

    @Test
    void aPageThatIsTooLargeIsRefusedWithAWayOut() {
        tooLarge = true;
        HttpResponse<String> answer = send("GET", "/report").join();
        assertThat(answer.statusCode()).isEqualTo(503);
        assertThat(answer.body()).contains("over 16 MB", "oidproxy report");
    }

    @Test
    void itCanOnlyBeRead() {
        assertThat(send("POST", "/report").join().statusCode()).isEqualTo(405);
        HttpResponse<String> head = send("HEAD", "/report").join();
        assertThat(head.statusCode()).isEqualTo(200);
        assertThat(head.headers().allValues("Cache-Control")).containsExactly("no-store");
    }

    private String page() {
        return send("GET", "/report").join().body();
    }

    private CompletableFuture<HttpResponse<String>> send(String method, String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    }
}
