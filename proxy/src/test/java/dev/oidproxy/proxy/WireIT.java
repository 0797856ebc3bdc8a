package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.lab.wire.Compressor;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.lab.wire.Section;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Odd, large and broken messages: what reaches the server, and what the logs say. */
class WireIT extends ProxyFixture {
    private final List<Message> forwarded = new CopyOnWriteArrayList<>();

    private RawConnection startWatched() throws IOException {
        return startBefore(relay(this::note, UnaryOperator.identity()));
    }

    private Message note(Message request) {
        forwarded.add(request);
        return request;
    }

    private Message lastForwarded() {
        return forwarded.get(forwarded.size() - 1);
    }

    @ParameterizedTest
    @EnumSource
    void compressionHidesNothingAndTheReplyKeepsItsCompressor(Compressor compressor) throws IOException {
        RawConnection connection = startWatched();
        connection.send(insert("{}", "{_id: 1}", "{_id: 1}")
                .withFlags(OpMsg.CHECKSUM_PRESENT)
                .encode(1)
                .compressed(compressor));
        assertThat(connection.receive().compressor()).contains(compressor);
        assertThat(logged()).containsExactly("1 proxy stored", "1 client stored", "1 client failed 11000");

        Message needsNoChange = insert("{_id: 2}").encode(2).compressed(compressor);
        connection.send(needsNoChange);
        connection.receive();
        assertThat(lastForwarded().bytes()).isEqualTo(needsNoChange.bytes());
    }

    @Test
    void aWrongChecksumIsNotRepaired() throws IOException {
        RawConnection connection = startWatched();
        Message wrong = insert("{}").withFlags(OpMsg.CHECKSUM_PRESENT).encode(1);
        wrong.payload()[wrong.payload().length - 1]++;
        connection.send(wrong);

        assertThat(connection.read()).isEmpty();
        assertThat(lastForwarded().bytes()).isEqualTo(wrong.bytes());
        assertThat(stored()).isEmpty();
        assertThat(proxy.writes(namespace)).extracting(Event.Write::untouched).containsExactly(Reason.BAD_CHECKSUM);
    }

    @Test
    void whatCannotBeReadGoesAsItCameLeavesARecordAndHidesNoLaterInsert() throws IOException {
        RawConnection connection = startWatched();
        connection.run(command("{noSuchCommand: 1}"));
        for (OpMsg unreadable : List.of(
                insert("{}").with(new Section.Other(9, new byte[] {1, 2, 3})),
                insert("{}").withFields(json("{documents: [{}]}")))) {
            int requestId = connection.send(unreadable);
            assertThat(connection.receive().body().getNumber("ok").intValue()).isZero();
            assertThat(lastForwarded().bytes())
                    .isEqualTo(unreadable.encode(requestId).bytes());
        }
        connection.run(insert("{}"));

        assertThat(proxy.events(Event.Unread.class))
                .extracting(Event.Unread::reason)
                .containsExactly(Reason.UNKNOWN_SECTION, Reason.MALFORMED);
        assertThat(logged()).containsExactly("1 proxy stored");
    }

    /** No released server takes this section, so a mock stands in. */
    @Test
    void tracingContextIsKeptAndTheInsertHandledAsUsual() throws IOException {
        MockServer server = closing(MockServer.answering(request -> {
            note(request);
            return json("{n: 1, cursor: {firstBatch: []}, maxWireVersion: 29, ok: 1}");
        }));
        byte[] context = Documents.bytes(json("{otel: {traceparent: '00-abc-def-01'}}"));
        int requestId = startBefore(server.uri()).send(insert("{a: 1}").with(new Section.Other(3, context)));

        await().untilAsserted(() -> assertThat(logged()).containsExactly("1 proxy stored"));
        String withId = "{_id: {$oid: '" + proxy.storedIds(namespace).get(0) + "'}, a: 1}";
        assertThat(lastForwarded().bytes())
                .isEqualTo(insert(withId)
                        .with(new Section.Other(3, context))
                        .encode(requestId)
                        .bytes());
    }

    @Test
    void aFortyMegabyteBatchGetsItsIdsAndAFullMessageGoesWithout() throws IOException {
        RawConnection connection = start();
        List<BsonDocument> documents =
                new ArrayList<>(Collections.nCopies(4, Documents.padded(json("{}"), 10_000_000)));
        connection.run(OpMsg.insert(database, "c", documents));
        int room = 48_000_000 - OpMsg.insert(database, "c", documents).encode(1).size();
        documents.add(Documents.padded(json("{}"), room));
        connection.run(OpMsg.insert(database, "c", documents));
        connection.run(command("{drop: 'c'}"));

        assertThat(logged()).containsExactly("4 proxy stored", "5 server stored");
        assertThat(proxy.writes(namespace).get(1).untouched()).isEqualTo(Reason.MESSAGE_TOO_LARGE);
    }

    @ParameterizedTest
    @CsvSource({
        "474554202f20485454502f312e310d0a0d0a, HTTP",
        "1603010200010001fc0303a1a2a3a4a5a6a7a8a9b0b1b2b3b4b5b6b7b8b9c0, TLS",
        "016cdc02, 48000001 bytes",
        "0f000000, 15 bytes",
        "1c0000000100000000000000dc070000dd070000ffffff7f02000000, claims 2147483663 bytes"
    })
    void garbageCostsOnlyItsOwnConnection(String hex, String complaint) throws IOException {
        RawConnection neighbour = start();
        try (StandardError log = StandardError.capture()) {
            RawConnection bad = connect();
            bad.write(HexFormat.of().parseHex(hex));
            assertThat(bad.readToEnd()).isEmpty();
            assertThat(log.text()).contains(complaint).doesNotContain("\tat ");
        }
        neighbour.require("admin", json("{ping: 1}"));
    }

    @Test
    void requestsBeforeABombAreAnsweredAndTheBombNeverLeaves() throws IOException {
        RawConnection connection = startWatched();
        Message bomb = insert("{}")
                .encode(2)
                .wrapped(100, Compressor.ZLIB.id(), Compressor.ZLIB.compress(new byte[10_000_000]));
        connection.send(insert("{}"));
        connection.send(bomb);

        assertThat(connection.receive().body().getNumber("n").intValue()).isEqualTo(1);
        assertThat(connection.read()).isEmpty();
        assertThat(lastForwarded().compressor()).isEmpty();
    }

    @Test
    void anUpstreamThatAnswersInHttpIsNamed() throws IOException {
        MockServer web = closing(MockServer.start(client -> {
            client.read();
            client.write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
            client.readToEnd();
        }));
        RawConnection connection = startBefore(web.uri());
        try (StandardError log = StandardError.capture()) {
            connection.send(command("{ping: 1}"));
            assertThat(connection.readToEnd()).isEmpty();
            assertThat(log.text()).contains("speaks HTTP");
        }
    }

    @Test
    void aHalfSentMessageIsCutAndAnIdleNeighbourIsNot() throws IOException {
        RawConnection idle = start("stall-timeout", "200ms");
        RawConnection stalled = connect();
        stalled.write(Arrays.copyOf(insert("{}").encode(1).bytes(), 40));

        assertThat(stalled.readToEnd()).isEmpty();
        idle.require("admin", json("{ping: 1}"));
    }

    @Test
    void aHalfCloseStillGetsItsReply() throws IOException {
        RawConnection connection = start();
        connection.send(insert("{}"));
        connection.halfClose();

        assertThat(connection.receive().body().getNumber("n").intValue()).isEqualTo(1);
        assertThat(connection.read()).isEmpty();
        assertThat(logged()).containsExactly("1 proxy stored");
    }

    @ParameterizedTest
    @EnumSource(names = {"NOOP", "ZSTD"})
    void anInsertPipelinedBehindAStreamGetsItsOwnReply(Compressor compressor) throws IOException {
        RawConnection connection = start();
        connection.run(insert("{}", "{}", "{}", "{}"));
        long cursor = connection
                .run(command("{find: 'c', batchSize: 1}"))
                .getDocument("cursor")
                .getInt64("id")
                .getValue();
        Message getMore = command("{getMore: {$numberLong: '%d'}, collection: 'c', batchSize: 1}", cursor)
                .withFlags(OpMsg.EXHAUST_ALLOWED)
                .encode(7);
        connection.send(compressor == Compressor.NOOP ? getMore : getMore.compressed(compressor));
        connection.send(insert("{}", "{}").encode(7));

        assertThat(connection.receiveStream()).hasSizeGreaterThan(2);
        assertThat(connection.receive().body().getNumber("n").intValue()).isEqualTo(2);
        assertThat(logged()).containsExactly("4 proxy stored", "2 proxy stored");
    }

    @Test
    void noLogHoldsAnythingOfADocument() throws IOException {
        String marker = "MARKER-7f3a9";
        String document = "{_id: '%1$s', '%1$s': '%1$s'}".formatted(marker);
        StringBuilder logs = new StringBuilder();
        try (StandardError log = StandardError.capture()) {
            RawConnection connection = start();
            assertThat(connection
                            .run(insert(document, "{note: '" + marker + "'}", document))
                            .toJson())
                    .contains(marker);
            connection.run(
                    command("{update: 'c', updates: [{q: {_id: '%s2'}, u: {$set: {a: 1}}, upsert: true}]}", marker));
            connection.run(command(
                    "{find: 'c', filter: {_id: {$gt: {$oid: '%s'}}, a: '%s'}, sort: {_id: 1}}",
                    "0".repeat(24), marker));
            connection.run(insert(document).with(new Section.Other(9, marker.getBytes(StandardCharsets.UTF_8))));
            connection.write(marker.getBytes(StandardCharsets.UTF_8));
            connection.readToEnd();
            proxy.close();
            logs.append(log.text());
        }
        logs.append(proxy.logText());
        assertThat(logs).contains("11000", "closed client").doesNotContain(marker);
    }
}
