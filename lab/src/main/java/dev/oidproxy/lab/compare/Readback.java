package dev.oidproxy.lab.compare;

import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonInt32;

/** The query whose results are compared once a scenario has ended. */
record Readback(String database, BsonDocument find) {
    String collection() {
        return find.getString("find").getValue();
    }

    /** A sort by time and series; empty if the collection is of any other kind. */
    BsonDocument timeSeriesOrder(RawConnection connection) throws IOException {
        BsonDocument filter = Documents.json("{type: 'timeseries'}").append("name", find.get("find"));
        BsonDocument sort = new BsonDocument();
        for (BsonDocument found : Cursors.readAll(
                connection, database, Documents.json("{listCollections: 1}").append("filter", filter))) {
            BsonDocument options = found.getDocument("options").getDocument("timeseries");
            for (String role : List.of("timeField", "metaField")) {
                if (options.isString(role)) {
                    sort.append(options.getString(role).getValue(), new BsonInt32(1));
                }
            }
        }
        return sort;
    }

    List<BsonDocument> documents(RawConnection connection, BsonDocument sort) throws IOException {
        return Cursors.readAll(connection, database, find.clone().append("sort", sort));
    }
}
