package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;

/** How the proxy finds out about time-series collections, seen from between it and the server. */
class ProbeIT extends ProxyFixture {
    private final List<BsonDocument> probes = new CopyOnWriteArrayList<>();
    private volatile UnaryOperator<Message> onProbe = UnaryOperator.identity();
    // It stands still, so that a slow test does not outlast the proxy's memory of an answer.
    private volatile Instant now = Instant.now();

    private RawConnection startWatched(String... settings) throws IOException {
        String upstream = relay(
                request -> {
                    if (!request.body().getFirstKey().equals("listCollections")) {
                        return request;
                    }
                    probes.add(request.body());
                    return onProbe.apply(request);
                },
                UnaryOperator.identity());
        proxy = closing(TestProxy.start(Environment.system(() -> now), upstream, audit, settings));
        return connect();
    }

    @Test
    void asksOnlyWhenAnIdIsMissingAndAgainAfterFiveSeconds() throws IOException {
        RawConnection connection = startWatched();
        connection.run(insert("{_id: 1}"));
        assertThat(probes).isEmpty();

        connection.run(insert("{}"));
        connect().run(insert("{}"));
        assertThat(probes).hasSize(1);

        now = now.plusSeconds(6);
        connection.run(insert("{}"));
        assertThat(probes).hasSize(2);
    }

    @Test
    void neverAsksInObserveMode() throws IOException {
        startWatched("mode", "observe").run(insert("{}"));
        assertThat(probes).isEmpty();
    }

    @Test
    void copiesTheApiVersionAndNoSessionField() throws IOException {
        startWatched()
                .run(insert("{}")
                        .withFields(json(
                                "{apiVersion: '1', lsid: {id: {$uuid: '00000000-0000-4000-8000-000000000001'}}}")));
        assertThat(probes.get(0)).containsKey("apiVersion").doesNotContainKey("lsid");
    }

    @Test
    void aPipelinedCreateIsSeenByTheInsertBehindIt() throws IOException {
        RawConnection connection = startWatched();
        OpMsg measurement = insert("{t: {$date: 0}}");
        connection.run(command("{create: 'c'}"));
        connection.run(measurement);
        connection.send(command("{drop: 'c'}"));
        connection.send(command("{create: 'c', timeseries: {timeField: 't'}}"));
        connection.send(measurement);
        connection.receive();
        boolean hasTimeSeries = connection.receive().body().getNumber("ok").intValue() == 1;
        connection.receive();

        assertThat(probes).hasSize(2);
        assertThat(logged()).containsExactly("1 proxy stored", hasTimeSeries ? "1 none stored" : "1 proxy stored");
        assertThat(stored().get(0).containsKey("_id")).isEqualTo(!hasTimeSeries);
    }

    @Test
    void aFailedProbeAddsNothingAndIsNotCached() throws IOException {
        onProbe = probe -> OpMsg.command("admin", json("{noSuchCommand: 1}")).encode(probe.requestId());
        RawConnection connection = startWatched();
        connection.run(insert("{}"));
        onProbe = UnaryOperator.identity();
        connection.run(insert("{}"));

        assertThat(logged()).containsExactly("1 server stored", "1 proxy stored");
        assertThat(proxy.writes(namespace))
                .extracting(Event.Write::untouched)
                .containsExactly(Reason.PROBE_FAILED, null);
    }

    @Test
    void whatWaitsBehindAProbeIsDeliveredInOrderThoughTheClientHasClosed() throws IOException {
        CompletableFuture<Void> clientClosed = new CompletableFuture<>();
        onProbe = probe -> clientClosed.thenApply(closed -> probe).join();
        RawConnection connection = startWatched();
        for (int n = 0; n < 500; n++) {
            connection.send(insert("{n: " + n + "}").withFlags(OpMsg.MORE_TO_COME));
        }
        connection.close();
        clientClosed.complete(null);

        await().untilAsserted(() -> assertThat(stored())
                .extracting(document -> document.getInt32("n").getValue())
                .isEqualTo(IntStream.range(0, 500).boxed().toList()));
        assertThat(proxy.export(namespace))
                .extracting(row -> row.getString("id"))
                .isEqualTo(idsInDatabase());
    }
}
