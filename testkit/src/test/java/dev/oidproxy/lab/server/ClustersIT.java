package dev.oidproxy.lab.server;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("clusters")
class ClustersIT {
    private final ServerOptions secured = ServerOptions.forTests().withAuth().withTls(Certificates.shared());

    @Test
    void aReplicaSetOutlivesWhatTestsDoToIt() {
        try (ReplicaSet set = ReplicaSet.start(List.of("{}", "{}", "{priority: 0, tags: {dc: 'b'}}"), secured)) {
            ServerProcess first = set.primary();
            ServerProcess second = set.stepDown();
            assertThat(second).isNotSameAs(first);

            second.pause();
            assertThat(set.primary()).isSameAs(first);
            second.resume();
            second.restart();

            ServerProcess added = set.add("{priority: 0}");
            assertThat(added.run(json("{isMaster: 1}")).getBoolean("secondary").getValue())
                    .isTrue();
            set.remove(added);
            assertThat(set.primary().run(json("{replSetGetStatus: 1}")).getArray("members"))
                    .hasSize(3);
        }
    }

    @Test
    void aShardedCollectionLiesOnBothShards() {
        try (ShardedCluster cluster = ShardedCluster.start(secured);
                MongoClient client = cluster.client()) {
            cluster.shardByHashedId("db", "c");
            client.getDatabase("db")
                    .getCollection("c")
                    .insertMany(IntStream.range(0, 100)
                            .mapToObj(i -> new Document("i", i))
                            .toList());

            Document shards = client.getDatabase("db")
                    .runCommand(json("{collStats: 'c'}"))
                    .get("shards", Document.class);
            assertThat(shards.values())
                    .hasSize(2)
                    .allSatisfy(shard -> assertThat(((Document) shard)
                                    .get("count", Number.class)
                                    .intValue())
                            .isPositive());
        }
    }
}
