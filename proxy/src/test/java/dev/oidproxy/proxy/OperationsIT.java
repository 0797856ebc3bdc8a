package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The admin endpoint, the connection limit and the drain. */
class OperationsIT extends ProxyFixture {
    private static final BsonDocument PING = json("{ping: 1}");

    private final CompletableFuture<Void> answered = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    @AfterEach
    void release() {
        released.complete(null);
    }

    /** Leaves an insert in flight: the server has done it, and its reply waits until it is released. */
    private RawConnection startWithAnInsertInFlight(String drainTimeout) throws IOException {
        String slow = relay(request -> request, reply -> {
            if (reply.body().containsKey("n")) {
                answered.complete(null);
                released.join();
            }
            return reply;
        });
        RawConnection writer = startBefore(slow, "drain-timeout", drainTimeout, "admin", "127.0.0.1:0");
        writer.send(insertOf(database, 2));
        answered.join();
        return writer;
    }

    @Test
    void metricsCountWhatPassedAndTakeNoLabelFromAClient() throws IOException {
        RawConnection connection = start("admin", "127.0.0.1:0", "counter-start", "ffffff");
        Admin admin = Admin.of(proxy);
        connection.run(
                "admin",
                json(
                        "{isMaster: 1, client: {application: {name: 'shop'}, driver: {name: 'd', version: '1'}, os: {type: 't'}}}"));
        connection.run(insertOf(database, 3));
        connection.run(insert("{_id: 1}", "{_id: 1}"));

        assertThat(admin.documents("proxy", "stored")).isEqualTo(3);
        assertThat(admin.documents("client", "stored")).isOne();
        assertThat(admin.documents("client", "failed")).isOne();
        assertThat(admin.metric("connections_open")).isOne();
        assertThat(admin.metric("write_duration_seconds_count")).isEqualTo(2);
        assertThat(admin.metric("audit_healthy")).isOne();
        await().until(() -> admin.metric("findings_total{kind=\"counter_wrap\"}") == 1);
        assertThat(admin.get("/metrics").body()).doesNotContain("shop", database);
        assertThat(admin.get("/healthz").statusCode()).isEqualTo(200);
        assertThat(admin.get("/readyz").statusCode()).isEqualTo(200);
        assertThat(admin.get("/other").statusCode()).isEqualTo(404);
    }

    @Test
    void aClientBeyondTheLimitIsTurnedAwayUntilAnotherLeaves() throws IOException {
        RawConnection first = start("max-connections", "2", "admin", "127.0.0.1:0");
        RawConnection second = connect();
        first.require("admin", PING);
        second.require("admin", PING);
        StandardError log = closing(StandardError.capture());
        Admin admin = Admin.of(proxy);

        assertThat(connect().read()).isEmpty();
        assertThat(log.text()).contains("max-connections is 2");
        assertThat(admin.metric("connections_refused_total")).isOne();

        first.close();
        await().until(() -> admin.metric("connections_open") == 1);
        connect().require("admin", PING);
        second.require("admin", PING);
    }

    @Test
    void aDrainStopsAcceptingAndLetsAWriteFinish() throws IOException {
        RawConnection writer = startWithAnInsertInFlight("1h");
        RawConnection idle = connect();
        idle.require("admin", PING);
        CompletableFuture<Void> stopped = CompletableFuture.runAsync(proxy::close);

        assertThat(idle.read()).isEmpty();
        assertThatThrownBy(this::connect).isInstanceOf(IOException.class);
        assertThat(Admin.of(proxy).get("/readyz").body()).startsWith("stopping");
        assertThat(stopped).isNotDone();

        release();
        assertThat(writer.receive().body().getNumber("n").intValue()).isEqualTo(2);
        stopped.join();
        assertThat(logged()).containsExactly("2 proxy stored");
        assertThat(proxy.events(Event.End.class)).hasSize(1);
    }

    @Test
    void aWriteThatOutlastsTheDeadlineIsCutAndLoggedAsUnconfirmed() throws IOException {
        RawConnection writer = startWithAnInsertInFlight("100ms");
        StandardError log = closing(StandardError.capture());
        proxy.close();

        assertThat(writer.read()).isEmpty();
        assertThat(log.text()).contains("drain-timeout");
        assertThat(logged()).containsExactly("2 proxy unconfirmed");
        assertThat(proxy.events(Event.End.class)).hasSize(1);
    }

    @Test
    void aDrainDoesNotWaitForAStreamedGreeting() throws IOException {
        RawConnection monitor = start("drain-timeout", "1h");
        BsonDocument version = monitor.run("admin", json("{hello: 1}")).getDocument("topologyVersion");
        // An outdated version is answered at once; the next reply would take an hour.
        BsonDocument outdated =
                json("{processId: {$oid: '%s'}}", "0".repeat(24)).append("counter", version.get("counter"));
        monitor.send(OpMsg.command(
                        "admin", json("{hello: 1, maxAwaitTimeMS: 3600000}").append("topologyVersion", outdated))
                .withFlags(OpMsg.EXHAUST_ALLOWED));
        assertThat(monitor.receive().moreToCome()).isTrue();
        proxy.close();

        assertThat(monitor.read()).isEmpty();
    }
}
