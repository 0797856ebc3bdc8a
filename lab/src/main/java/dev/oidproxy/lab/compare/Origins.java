package dev.oidproxy.lab.compare;

import static dev.oidproxy.lab.wire.Documents.json;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.types.ObjectId;

/** Tells who made an id from its generator bytes. A generator that is neither ours nor a server's is the proxy's. */
final class Origins {
    private final String driver = generator(new ObjectId());
    private final Set<String> servers = new HashSet<>();

    /** Has the server make some ids. Behind mongos, it makes an insert's and the database's shard an upsert's. */
    void learn(RawConnection direct, String database) throws IOException {
        direct.require(database, json("{insert: 'oidproxy_origins', documents: [{}]}"));
        direct.require(
                database,
                json("{update: 'oidproxy_origins', updates: [{q: {new: 1}, u: {$set: {new: 0}}, upsert: true}]}"));
        for (BsonDocument document : Cursors.readAll(direct, database, json("{find: 'oidproxy_origins'}"))) {
            servers.add(generator(document.getObjectId("_id").getValue()));
        }
    }

    /** The proxy may lead to another mongos than the direct route does. A process id has its process's generator. */
    void learn(BsonDocument hello) {
        if (hello.isDocument("topologyVersion")) {
            servers.add(generator(hello.getDocument("topologyVersion")
                    .getObjectId("processId")
                    .getValue()));
        }
    }

    Origin of(BsonDocument stored, Masks masks) {
        BsonValue id = stored.get("_id");
        if (id == null) {
            return Origin.NONE;
        }
        if (!id.isObjectId() || !masks.isGenerated(id.asObjectId().getValue())) {
            return Origin.CLIENT;
        }
        String generator = generator(id.asObjectId().getValue());
        if (generator.equals(driver)) {
            return Origin.CLIENT;
        }
        return servers.contains(generator) ? Origin.SERVER : Origin.PROXY;
    }

    private static String generator(ObjectId id) {
        return id.toHexString().substring(8, 18);
    }
}
