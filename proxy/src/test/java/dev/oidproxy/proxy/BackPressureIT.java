package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A side that does not read stops the other, and loses nothing by it. */
class BackPressureIT extends ProxyFixture {
    private static final int MEGABYTES = 100;
    private static final Message MEGABYTE = OpMsg.command("admin", Documents.padded(json("{ping: 1}"), 1 << 20))
            .withFlags(OpMsg.MORE_TO_COME)
            .encode(1);

    private final AtomicInteger sent = new AtomicInteger();

    private void flood(RawConnection connection) {
        try {
            for (; sent.get() < MEGABYTES; sent.incrementAndGet()) {
                connection.send(MEGABYTE);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The kernel's buffers take some; without back-pressure the proxy would take it all. */
    private void assertFloodIsHeldUp(Duration period) {
        await().until(() -> sent.get() > 0);
        await().during(period).until(() -> sent.get() < MEGABYTES / 2);
    }

    @Test
    void aServerThatDoesNotReadStopsTheClient() throws IOException {
        CompletableFuture<Void> reading = new CompletableFuture<>();
        AtomicInteger received = new AtomicInteger();
        MockServer server = closing(MockServer.start(client -> {
            if (client.receive().moreToCome()) {
                reading.join();
                do {
                    received.incrementAndGet();
                } while (client.read().isPresent());
            }
        }));
        RawConnection connection = startBefore(server.uri(), "stall-timeout", "2s");
        CompletableFuture.runAsync(() -> flood(connection));

        // Longer than the stall timeout, which must not count the time that the proxy does not read.
        assertFloodIsHeldUp(Duration.ofMillis(2800));
        reading.complete(null);
        await().until(() -> received.get() == MEGABYTES);
    }

    @Test
    void aClientThatDoesNotReadStopsTheServer() throws IOException {
        MockServer server = closing(MockServer.start(client -> {
            if (client.receive().moreToCome()) {
                flood(client);
            }
        }));
        RawConnection connection = startBefore(server.uri());
        connection.send(MEGABYTE);

        assertFloodIsHeldUp(Duration.ofMillis(700));
        for (int i = 0; i < MEGABYTES; i++) {
            assertThat(connection.receive().size()).isEqualTo(MEGABYTE.size());
        }
    }

    @Test
    void aWriteThatWaitsBehindUnreadRepliesLosesItsMemoryToOthers() throws IOException {
        MockServer server = closing(MockServer.start(client -> {
            if (client.receive().moreToCome()) {
                while (true) {
                    client.send(MEGABYTE);
                }
            }
        }));
        RawConnection hoarder = startBefore(server.uri(), "max-buffered", "16MB", "stall-timeout", "2s");
        StandardError log = closing(StandardError.capture());
        OpMsg large = OpMsg.insert(database, "c", List.of(Documents.padded(json("{}"), 12_000_000)));
        hoarder.send(MEGABYTE);
        hoarder.send(large);
        // Enough of a second one to ask for the pool.
        connect().write(Arrays.copyOf(large.encode(1).bytes(), 20_000));

        await().until(() -> log.text().contains("holds memory and reads no replies"));
    }

    @Test
    void aLargeMessageWaitsForAStalledHolderWhileSmallOnesPass() throws IOException {
        RawConnection holder = start("max-buffered", "16MB", "stall-timeout", "3s");
        Message large = OpMsg.insert(database, "c", List.of(Documents.padded(json("{}"), 12_000_000)))
                .encode(1);
        // More than the kernel buffers, so once this returns the proxy has given it the pool.
        holder.write(Arrays.copyOf(large.bytes(), 11_000_000));
        RawConnection waiter = connect();
        CompletableFuture<Void> delivered = CompletableFuture.runAsync(() -> {
            try {
                waiter.send(large);
                waiter.receive();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        connect().run(OpMsg.insert(database, "c", List.of(Documents.padded(json("{}"), 100_000), json("{}"))));

        assertThat(holder.readToEnd()).isEmpty();
        delivered.join();
        assertThat(logged()).containsExactly("2 proxy stored", "1 proxy stored");
    }
}
