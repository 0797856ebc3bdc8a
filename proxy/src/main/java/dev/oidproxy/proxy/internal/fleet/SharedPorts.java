package dev.oidproxy.proxy.internal.fleet;

import com.mongodb.ErrorCategory;
import com.mongodb.MongoException;
import com.mongodb.MongoWriteException;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.ReplaceOptions;
import dev.oidproxy.config.Address;
import dev.oidproxy.proxy.internal.topology.PortStore;
import dev.oidproxy.proxy.internal.topology.PortTable;
import java.io.IOException;
import java.util.List;
import org.bson.BSONException;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonString;

/** The fleet's table of ports: one document for each listening port, changed by compare-and-set. */
public final class SharedPorts implements PortStore {
    public static final String COLLECTION = "oidproxy_fleet_ports";

    private final Store store;
    private final MongoCollection<BsonDocument> tables;
    private final int listenPort;

    public SharedPorts(Store store, int listenPort) {
        this.store = store;
        this.tables = store.database().getCollection(COLLECTION, BsonDocument.class);
        this.listenPort = listenPort;
    }

    @Override
    public PortTable read() throws IOException {
        try {
            BsonDocument table = tables.find(Filters.eq(listenPort)).first();
            return table == null ? PortTable.EMPTY : decode(table);
        } catch (MongoException e) {
            throw store.failure(e);
        } catch (BSONException | IllegalArgumentException e) {
            throw new IOException("the document " + listenPort + " in " + COLLECTION + " is damaged; delete it", e);
        }
    }

    @Override
    public boolean write(PortTable next) throws IOException {
        try {
            // If the version has moved on, the upsert collides with the document.
            tables.replaceOne(
                    Filters.and(Filters.eq(listenPort), Filters.eq("version", next.version() - 1)),
                    encode(next),
                    new ReplaceOptions().upsert(true));
            return true;
        } catch (MongoException e) {
            if (e instanceof MongoWriteException write
                    && write.getError().getCategory() == ErrorCategory.DUPLICATE_KEY) {
                return false;
            }
            throw store.failure(e);
        }
    }

    private static PortTable decode(BsonDocument table) {
        BsonArray ports = table.getArray("ports");
        if (ports.size() > PortTable.MAX_ROWS) {
            throw new IllegalArgumentException("too many rows");
        }
        return new PortTable(
                table.getNumber("version").longValue(),
                ports.stream().map(row -> decodeRow(row.asDocument())).toList());
    }

    private static PortTable.Row decodeRow(BsonDocument row) {
        int port = row.getNumber("port").intValue();
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("no port");
        }
        return new PortTable.Row(
                port,
                Address.parse(row.getString("server").getValue(), Address.MONGODB_PORT),
                row.getBoolean("standIn", BsonBoolean.FALSE).getValue(),
                row.containsKey("process") ? row.getNumber("process").longValue() : null);
    }

    private BsonDocument encode(PortTable table) {
        List<BsonDocument> rows =
                table.rows().stream().map(SharedPorts::encodeRow).toList();
        return new BsonDocument("_id", new BsonInt32(listenPort))
                .append("version", new BsonInt64(table.version()))
                .append("ports", new BsonArray(rows));
    }

    private static BsonDocument encodeRow(PortTable.Row row) {
        BsonDocument document = new BsonDocument("port", new BsonInt32(row.port()))
                .append("server", new BsonString(row.server().toString()));
        if (row.standIn()) {
            document.append("standIn", BsonBoolean.TRUE);
        }
        Long process = row.process();
        if (process != null) {
            document.append("process", new BsonInt64(process));
        }
        return document;
    }
}
