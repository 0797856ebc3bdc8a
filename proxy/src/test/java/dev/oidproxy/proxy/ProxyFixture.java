package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;

import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import dev.oidproxy.audit.Text;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.Message;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a database and a log of its own. The server is the shared standalone unless another is named. */
abstract class ProxyFixture {
    @TempDir
    Path audit;

    final String database = TestServers.newDatabase();
    final String namespace = database + ".c";
    TestProxy proxy;

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    @AfterEach
    void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    RawConnection start(String... settings) throws IOException {
        return startBefore(TestServers.shared().uri(), settings);
    }

    RawConnection startBefore(String upstream, String... settings) throws IOException {
        proxy = closing(TestProxy.start(upstream, audit, settings));
        return connect();
    }

    RawConnection connect() throws IOException {
        return closing(proxy.connect());
    }

    /** The shared server behind two functions that see, and may change, what passes. */
    String relay(UnaryOperator<Message> requests, UnaryOperator<Message> replies) throws IOException {
        ServerAddress server = Endpoint.of(TestServers.shared().uri()).seeds().get(0);
        return closing(MockServer.relay(server.getHost(), server.getPort(), requests, replies))
                .uri();
    }

    static int wireVersion() throws IOException {
        try (RawConnection direct = TestServers.shared().connect()) {
            return direct.require("admin", json("{isMaster: 1}"))
                    .getNumber("maxWireVersion")
                    .intValue();
        }
    }

    OpMsg insert(String... documents) {
        return OpMsg.insert(
                database, "c", Stream.of(documents).map(BsonDocument::parse).toList());
    }

    OpMsg command(String format, Object... arguments) {
        return OpMsg.command(database, json(format, arguments));
    }

    /** Read directly, in the order stored. */
    List<BsonDocument> stored() {
        try (MongoClient direct = TestServers.shared().client()) {
            return direct.getDatabase(database)
                    .getCollection("c", BsonDocument.class)
                    .find()
                    .into(new ArrayList<>());
        }
    }

    List<String> idsInDatabase() {
        return Traffic.idsIn(TestServers.shared(), database);
    }

    /** Each logged run as "count origin outcome", and then its code if it has one. */
    List<String> logged() {
        return proxy.runs(namespace).stream()
                .map(run -> run.count() + " " + Text.label(run.origin()) + " " + Text.label(run.outcome())
                        + (run.code() == 0 ? "" : " " + run.code()))
                .toList();
    }
}
