package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Run;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ids are added to real traffic, and the log agrees with the database. */
class AssignIT extends ProxyFixture {
    @ParameterizedTest
    @ValueSource(strings = {"", "&compressors=snappy", "&compressors=zlib", "&compressors=zstd"})
    void theJavaDriverWorksAndEveryIdIsLoggedWithItsMaker(String compression) throws IOException {
        start();
        MongoClient client = closing(
                Endpoint.of(proxy.uri() + "/?appName=shop" + compression).driver());
        MongoCollection<Document> collection = client.getDatabase(database).getCollection("c");
        collection.insertOne(new Document("by", "client"));
        collection
                .withDocumentClass(RawBsonDocument.class)
                .insertMany(Collections.nCopies(
                        3000, RawBsonDocument.parse("{by: 'proxy', pad: '" + "x".repeat(200) + "'}")));

        assertThat(proxy.export(namespace))
                .extracting(row -> tuple(row.get("id"), row.get("origin"), row.get("outcome"), row.get("app")))
                .isEqualTo(collection
                        .find()
                        .map(stored -> tuple(stored.get("_id").toString(), stored.get("by"), "stored", "shop"))
                        .into(new ArrayList<>()))
                .hasSize(3001);
    }

    @ParameterizedTest
    @CsvSource({"standard, 0", "legacy, 0", "monotonic, 1"})
    void aCounterWrapStartsANewRun(String scheme, long secondsGained) throws IOException {
        RawConnection connection = start("id-scheme", scheme, "counter-start", "fffffd");
        connection.run(OpMsg.insert(database, "c", Collections.nCopies(5, json("{}"))));

        List<Run> runs = proxy.runs(namespace);
        assertThat(runs)
                .extracting(run -> tuple(run.first().counter(), run.count()))
                .containsExactly(tuple(0xfffffd, 3), tuple(0, 2));
        assertThat(runs.get(1).first().seconds() - runs.get(0).first().seconds())
                .isEqualTo(secondsGained);
        assertThat(runs.get(0).first().generator())
                .isEqualTo(proxy.events(Event.Start.class).get(0).generator());
    }

    @Test
    void theLogSaysHowEachWriteLayOnTheWire() throws IOException {
        RawConnection connection = start();
        connection.run(OpMsg.insert(database, "c", List.of(json("{_id: 1}"), json("{a: 1, _id: 2}"))));
        connection.run(OpMsg.insert(database, "c", List.of(json("{a: 1}"), json("{a: 1, _id: 3, b: 1}"))));
        connection.run(database, json("{insert: 'c', documents: [{a: 1, _id: 4}]}"));
        connection.run(database, json("{insert: 'c', documents: [{a: {_id: 5}}]}"));

        assertThat(proxy.writes(namespace))
                .extracting(Event.Write::layout)
                .containsExactly(
                        new Layout(false, Layout.Position.FIRST),
                        new Layout(false, Layout.Position.MIDDLE),
                        new Layout(true, Layout.Position.LAST),
                        new Layout(true, null));
    }

    @Test
    void syncingEveryRecordKeepsRepliesInOrder() throws IOException {
        RawConnection connection = start("audit-sync", "always");
        List<Integer> sent = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            sent.add(connection.send(OpMsg.insert(database, "c", List.of(json("{}")))));
            sent.add(connection.send(OpMsg.command("admin", json("{ping: 1}"))));
        }
        for (int requestId : sent) {
            assertThat(connection.receive().responseTo()).isEqualTo(requestId);
        }
        assertThat(proxy.storedIds(namespace)).hasSize(20).doesNotContainNull();
    }
}
