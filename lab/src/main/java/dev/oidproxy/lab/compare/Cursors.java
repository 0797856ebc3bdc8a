package dev.oidproxy.lab.compare;

import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bson.BsonDocument;
import org.bson.BsonString;

/** Following a cursor on a raw connection. */
final class Cursors {
    private Cursors() {}

    static List<BsonDocument> readAll(RawConnection connection, String database, BsonDocument find) throws IOException {
        List<BsonDocument> documents = new ArrayList<>();
        String batch = "firstBatch";
        for (Optional<BsonDocument> next = Optional.of(find); next.isPresent(); batch = "nextBatch") {
            BsonDocument reply = connection.require(database, next.get());
            reply.getDocument("cursor").getArray(batch).forEach(document -> documents.add(document.asDocument()));
            next = getMore(reply);
        }
        return documents;
    }

    /** The command that continues the reply's cursor, if it has a live one. */
    static Optional<BsonDocument> getMore(BsonDocument reply) {
        if (!reply.isDocument("cursor")
                || reply.getDocument("cursor").getInt64("id").getValue() == 0) {
            return Optional.empty();
        }
        BsonDocument cursor = reply.getDocument("cursor");
        String namespace = cursor.getString("ns").getValue();
        return Optional.of(new BsonDocument("getMore", cursor.get("id"))
                .append("collection", new BsonString(namespace.substring(namespace.indexOf('.') + 1))));
    }
}
