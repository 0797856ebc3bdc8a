package dev.oidproxy.lab.demo;

import com.mongodb.ServerAddress;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.connection.ServerDescription;
import com.mongodb.event.CommandListener;
import com.mongodb.event.CommandStartedEvent;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** @param callersDocument the document {@code {n: 1}} after the driver inserted it */
record Who(String callersDocument, Insert driver, Insert direct, Insert observed, Insert assigned)
        implements Measurement {
    private static final RawBsonDocument DOCUMENT = RawBsonDocument.parse("{n: 1}");

    /**
     * @param sent the document's bytes as they left the client, in hex
     * @param origin null if it passed no proxy
     * @param type what {@code $type} makes of the stored id, as {@code date} is what {@code $toDate} does
     */
    record Insert(
            String route,
            String sent,
            String stored,
            List<String> fields,
            Oid id,
            @Nullable Origin origin,
            String type,
            Instant date) {}

    static Who measure(Stage stage) throws IOException {
        try (Station assigning = stage.proxy("who-assign");
                Station observing = stage.proxy("who-observe", Map.of("mode", "observe"))) {
            Document callers = new Document("n", 1);
            BsonDocument sent = insertWithDriver(stage, assigning, callers);
            insertRaw(stage, stage.uri(), "who_direct");
            insertRaw(stage, observing.uri("who"), "who_observed");
            insertRaw(stage, assigning.uri("who"), "who_assigned");
            return new Who(
                    callers.toJson(),
                    readBack(stage, "driver", sent, assigning),
                    readBack(stage, "direct", DOCUMENT, null),
                    readBack(stage, "observed", DOCUMENT, observing),
                    readBack(stage, "assigned", DOCUMENT, assigning));
        }
    }

    /** Returns the document that the driver sent. */
    private static BsonDocument insertWithDriver(Stage stage, Station proxy, Document document) {
        List<BsonDocument> sent = new ArrayList<>();
        CommandListener listener = new CommandListener() {
            @Override
            public void commandStarted(CommandStartedEvent event) {
                if (event.getCommandName().equals("insert")) {
                    sent.add(event.getCommand()
                            .getArray("documents")
                            .get(0)
                            .asDocument()
                            .clone());
                }
            }
        };
        try (MongoClient client = MongoClients.create(Endpoint.of(proxy.uri("who"))
                .driverSettings()
                .addCommandListener(listener)
                .build())) {
            client.getDatabase(stage.databaseName()).getCollection("who_driver").insertOne(document);
        }
        return sent.get(0);
    }

    private static void insertRaw(Stage stage, String uri, String collection) throws IOException {
        Endpoint endpoint = Endpoint.of(uri);
        ServerAddress primary;
        try (MongoClient client = endpoint.driver()) {
            client.getDatabase("admin").runCommand(new Document("ping", 1));
            primary = client.getClusterDescription().getServerDescriptions().stream()
                    .filter(ServerDescription::isPrimary)
                    .findFirst()
                    .orElseThrow(() -> new IOException("no server takes writes; try again when there is a primary"))
                    .getAddress();
        }
        try (RawConnection connection = endpoint.connect(primary)) {
            BsonDocument reply = stage.whileOpen(
                    () -> connection.run(OpMsg.insert(stage.databaseName(), collection, List.of(DOCUMENT))));
            if (reply.getNumber("n", new BsonInt32(0)).intValue() != 1) {
                throw new IOException("MongoDB refused an insert: " + reply.toJson());
            }
        }
    }

    private static Insert readBack(Stage stage, String route, BsonDocument sent, @Nullable Station proxy)
            throws IOException {
        String name = "who_" + route;
        MongoCollection<Document> collection = stage.database().getCollection(name);
        RawBsonDocument stored =
                Objects.requireNonNull(collection.find(RawBsonDocument.class).first());
        Document read = Objects.requireNonNull(collection
                .aggregate(List.of(Document.parse("{$project: {type: {$type: '$_id'}, date: {$toDate: '$_id'}}}")))
                .first());
        Origin origin =
                proxy == null ? null : proxy.writes(name).get(0).runs().get(0).origin();
        return new Insert(
                route,
                hex(sent),
                hex(stored),
                List.copyOf(stored.keySet()),
                Ids.of(read),
                origin,
                read.getString("type"),
                read.getDate("date").toInstant());
    }

    private static String hex(BsonDocument document) {
        return HexFormat.of().formatHex(Documents.bytes(document));
    }

    List<Insert> inserts() {
        return List.of(driver, direct, observed, assigned);
    }

    /** Sets off the field {@code _id}: its type, its name and the id. */
    private static String marked(String hex) {
        return hex.replaceFirst("(075f696400)(.{24})", " [$1 $2] ");
    }

    @Override
    public void print(Screen screen) {
        screen.text(
                "The document {n: 1}, four times: with the driver's insertOne, then as a raw insert command sent directly,"
                        + " through a proxy in observe mode, and through one in assign mode. The field _id is in brackets.");
        screen.table(
                "insert|bytes that the client sent",
                inserts(),
                insert -> List.of(insert.route(), marked(insert.sent())));
        screen.table(
                "insert|bytes stored|field order",
                inserts(),
                insert -> List.of(insert.route(), marked(insert.stored()), String.join(", ", insert.fields())));
        screen.table(
                "insert|origin in the log|" + Ids.PARTS + "|$type|$toDate",
                inserts(),
                insert -> List.of(
                        insert.route(),
                        Objects.<Object>requireNonNullElse(insert.origin(), "(no proxy)"),
                        insert.id(),
                        insert.type(),
                        insert.date()));
        screen.text("The driver also changed the caller's document, which is now:");
        screen.verbatim(callersDocument);
    }
}
