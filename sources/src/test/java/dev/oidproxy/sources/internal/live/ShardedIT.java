package dev.oidproxy.sources.internal.live;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.sources.internal.live.Seen.documents;
import static dev.oidproxy.sources.internal.live.Seen.idsOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage.Kind;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.ShardedCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Inserts, then a chunk that moves, then a transaction over both shards. */
@Tag("clusters")
class ShardedIT {
    private static final List<Document> PLAIN = documents(40);
    private static final List<Document> TOGETHER = documents(10);
    private static final List<ObjectId> ALL = new ArrayList<>();
    private static final List<String> SHARDS = new ArrayList<>();

    private static ShardedCluster cluster;

    @BeforeAll
    static void write() {
        cluster = ShardedCluster.start(ServerOptions.forTests());
        for (List<Document> documents : List.of(PLAIN, TOGETHER)) {
            for (int i = 0; i < documents.size(); i++) {
                documents.get(i).put("key", i % 2);
            }
            ALL.addAll(idsOf(documents));
        }
        ServerProcess router = cluster.routers().get(0);
        try (MongoClient client = MongoClients.create(router.uri())) {
            router.run(json("{enableSharding: 'shop'}"));
            router.run(json("{shardCollection: 'shop.orders', key: {key: 1}}"));
            MongoCollection<Document> orders = client.getDatabase("shop").getCollection("orders");
            orders.insertMany(PLAIN);
            Document home = client.getDatabase("config")
                    .getCollection("databases")
                    .find(json("{_id: 'shop'}"))
                    .first();
            router.run(json("{split: 'shop.orders', middle: {key: 1}}"));
            String away = home.getString("primary").equals("shard0") ? "shard1" : "shard0";
            client.getDatabase("admin").runCommand(json("{moveChunk: 'shop.orders', find: {key: 1}, to: '%s'}", away));
            try (ClientSession session = client.startSession()) {
                session.withTransaction(() -> orders.insertMany(session, TOGETHER));
            }
            for (Document shard :
                    client.getDatabase("config").getCollection("shards").find()) {
                SHARDS.add("mongodb://" + shard.getString("host").split("/", 2)[1]);
            }
        }
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void aMongosGivesEachInsertOnceThroughAChangeStream() throws IOException {
        // This mongos has seen none of the writes.
        Seen seen = Seen.of(cluster.routers().get(1).uri(), null);

        assertThat(seen.coverage.kind()).isEqualTo(Kind.CHANGE_STREAM);
        assertThat(seen.ids()).containsExactlyInAnyOrderElementsOf(ALL);
        assertThat(seen.ids(Arrival::transaction)).containsExactlyInAnyOrderElementsOf(idsOf(TOGETHER));
        assertThat(seen.notes()).contains("a mongos has no oplog").doesNotContain("rolled off");
        assertThat(seen.damage).isEmpty();
        assertThat(Seen.of(cluster.uri(), null, "shop.orders").ids()).isEqualTo(seen.ids());
    }

    @Test
    void theShardsOplogsGivePreparedTransactionsAndNoMigratedChunks() throws IOException {
        List<ObjectId> ids = new ArrayList<>();
        for (String shard : SHARDS) {
            Seen seen = Seen.of(shard, null);

            assertThat(seen.coverage.kind()).isEqualTo(Kind.OPLOG);
            assertThat(seen.ids(Arrival::transaction)).hasSize(TOGETHER.size() / 2);
            assertThat(seen.notes()).contains("This is one shard");
            ids.addAll(seen.ids());
        }
        assertThat(ids).containsExactlyInAnyOrderElementsOf(ALL);
    }

    @Test
    void aScanLeavesOutWhatAMovedChunkLeftBehind() throws IOException {
        assertThat(Seen.of(cluster.uri(), Kind.SCAN).ids()).containsExactlyInAnyOrderElementsOf(ALL);
    }
}
