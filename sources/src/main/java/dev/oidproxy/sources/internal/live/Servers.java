package dev.oidproxy.sources.internal.live;

import com.mongodb.MongoServerException;
import com.mongodb.ReadPreference;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.connection.ServerDescription;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import java.time.Instant;
import java.util.List;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.conversions.Bson;

/**
 * What a deployment says of itself when reading begins.
 *
 * @param upToDate whether reads go where the writes do, and so cannot lag
 * @param now by the server's clock
 * @param latest the timestamp of the last write that the server knows
 */
record Servers(Shape shape, boolean upToDate, Instant now, BsonTimestamp latest, List<Event.Server> members) {
    enum Shape {
        STANDALONE,
        REPLICA_SET,
        SHARD,
        MONGOS
    }

    private static final int DISCOVERY_MILLIS = 2000;
    private static final int GLANCE_MILLIS = 10;

    static Servers of(MongoClient client) {
        ReadPreference preference = client.getReadPreference();
        BsonDocument hello = client.getDatabase("admin")
                .runCommand(BsonDocument.parse("{isMaster: 1}"), preference, BsonDocument.class);
        Instant now = Instant.ofEpochMilli(hello.getDateTime("localTime").getValue());
        Shape shape = shape(client, hello);
        boolean primary = hello.getBoolean("ismaster", BsonBoolean.FALSE).getValue();
        return new Servers(
                shape,
                primary && (shape == Shape.STANDALONE || preference.equals(ReadPreference.primary())),
                now,
                hello.getTimestamp("operationTime", new BsonTimestamp()),
                discovered(client).stream()
                        .filter(ServerDescription::isOk)
                        .map(server -> member(server, shape, now))
                        .toList());
    }

    boolean hasGenerator(long generator) {
        for (Event.Server member : members) {
            Long own = member.generator();
            if (own != null && own == generator) {
                return true;
            }
        }
        return false;
    }

    /** Which of the servers' own ids cannot be told from a client's. */
    String unknownOrigins() {
        if (members.stream().allMatch(member -> member.generator() == null)) {
            return "This version of MongoDB does not tell its generator, so no id is known to be the server's.";
        }
        return "An id is known to be the server's only if "
                + (shape == Shape.MONGOS ? "a mongos in the connection string" : "a server that was reached")
                + " made it since it last started.";
    }

    private static Shape shape(MongoClient client, BsonDocument hello) {
        if (hello.isString("msg") && hello.getString("msg").getValue().equals("isdbgrid")) {
            return Shape.MONGOS;
        }
        if (!hello.containsKey("setName")) {
            return Shape.STANDALONE;
        }
        try {
            MongoCollection<Document> versions = client.getDatabase("admin").getCollection("system.version");
            Bson identity = Filters.eq("shardIdentity");
            return Retries.get(() -> versions.countDocuments(identity)) > 0 ? Shape.SHARD : Shape.REPLICA_SET;
        } catch (MongoServerException e) {
            // Only a note depends on it, and few users may look there.
            return Shape.REPLICA_SET;
        }
    }

    /** Any member may have been primary, so each is given a moment to answer the driver's first heartbeat. */
    private static List<ServerDescription> discovered(MongoClient client) {
        for (int waited = 0; ; waited += GLANCE_MILLIS) {
            List<ServerDescription> servers = client.getClusterDescription().getServerDescriptions();
            if (waited >= DISCOVERY_MILLIS
                    || servers.stream().allMatch(server -> server.isOk() || server.getException() != null)) {
                return servers;
            }
            Retries.pause(GLANCE_MILLIS);
        }
    }

    /** A process names itself with an ObjectId from the generator that also makes its documents' ids. */
    private static Event.Server member(ServerDescription server, Shape shape, Instant now) {
        Long generator = server.getTopologyVersion() == null
                ? null
                : Ids.oid(server.getTopologyVersion().getProcessId().toByteArray())
                        .generator();
        return new Event.Server(Micros.of(now), server.getAddress().toString(), shape == Shape.MONGOS, generator, 0);
    }
}
