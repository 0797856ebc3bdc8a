package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;

import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.server.Deployment;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.RawBsonDocument;

/** What the tests of deployments send, and how they ask the database what became of it. */
final class Traffic {
    private Traffic() {}

    /** Raw documents, to which the driver adds no id. */
    static List<RawBsonDocument> withoutIds(int count) {
        return IntStream.range(0, count)
                .mapToObj(n -> RawBsonDocument.parse("{n: " + n + "}"))
                .toList();
    }

    static OpMsg insertOf(String database, int count) {
        return OpMsg.insert(database, "c", withoutIds(count));
    }

    /** The fields that make a write retryable. */
    static BsonDocument newSession() {
        return new BsonDocument("lsid", new BsonDocument("id", new BsonBinary(UUID.randomUUID())))
                .append("txnNumber", new BsonInt64(1));
    }

    /** The ids in the collection {@code c}, in hex, read directly. */
    static List<String> idsIn(Deployment deployment, String database) {
        try (MongoClient direct = deployment.client()) {
            return direct.getDatabase(database)
                    .getCollection("c")
                    .find()
                    .projection(json("{_id: 1}"))
                    .map(document -> document.get("_id").toString())
                    .into(new ArrayList<>());
        }
    }

    /** Makes the server fail the next such command in the way that the fields of {@code how} say. */
    static void failNext(Deployment server, String command, String how) throws IOException {
        try (RawConnection direct = server.connect()) {
            direct.require(
                    "admin",
                    json(
                            "{configureFailPoint: 'failCommand', mode: {times: 1}, data: {failCommands: ['%s'], %s}}",
                            command, how));
        }
    }

    /** The code of a command error, else 0. */
    static int code(BsonDocument reply) {
        return reply.getNumber("code", new BsonInt32(0)).intValue();
    }
}
