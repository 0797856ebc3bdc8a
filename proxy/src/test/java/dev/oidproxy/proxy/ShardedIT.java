package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.idsIn;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static dev.oidproxy.proxy.Traffic.newSession;
import static dev.oidproxy.proxy.Traffic.withoutIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.mongodb.ServerAddress;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Filters;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Run;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.ShardedCluster;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two shards behind two mongos, with a collection spread by the hash of {@code _id}. */
@Tag("clusters")
class ShardedIT extends ProxyFixture {
    @AutoClose
    private static ShardedCluster cluster;

    @BeforeAll
    static void startCluster() {
        cluster = ShardedCluster.start(ServerOptions.forTests());
    }

    @BeforeEach
    void startProxy() throws IOException {
        cluster.shardByHashedId(database, "c");
        proxy = closing(TestProxy.start(cluster.uri(), audit));
    }

    /** One try through each router. */
    private void insertHundredAndRetry(String uri) throws IOException {
        OpMsg insert = insertOf(database, 100).withFields(newSession());
        Endpoint endpoint = Endpoint.of(uri);
        assertThat(endpoint.seeds()).hasSize(2);
        for (ServerAddress router : endpoint.seeds()) {
            try (RawConnection connection = endpoint.connect(router)) {
                assertThat(connection.run(insert).getNumber("n").intValue()).isEqualTo(100);
            }
        }
    }

    @Test
    void aDirectRetryWithoutIdsStoresDocumentsTwice() throws IOException {
        insertHundredAndRetry(cluster.uri());

        assertThat(idsIn(cluster, database)).hasSizeGreaterThan(100);
    }

    @Test
    void throughTheProxyTheRetryStoresExactlyTheHundred() throws IOException {
        insertHundredAndRetry(proxy.uri());

        assertThat(proxy.export(namespace)).hasSize(100);
        assertThat(idsIn(cluster, database)).containsExactlyInAnyOrderElementsOf(proxy.storedIds(namespace));
    }

    @Test
    void theLogsOfTwoProxiesExportAsOne(@TempDir Path elsewhere) throws IOException {
        try (TestProxy second = TestProxy.start(cluster.uri(), elsewhere);
                MongoClient one = proxy.client();
                MongoClient other = second.client();
                SteadyWriter first = new SteadyWriter(one, database);
                SteadyWriter next = new SteadyWriter(other, database)) {
            first.awaitProgress();
            next.awaitProgress();
            int acknowledged = first.finish() + next.finish();

            List<Document> rows = TestProxy.export(List.of(audit, elsewhere), namespace);
            assertThat(rows)
                    .hasSize(acknowledged)
                    .extracting(row -> row.getString("id"))
                    .containsExactlyInAnyOrderElementsOf(idsIn(cluster, database));
            assertThat(rows).extracting(row -> row.getString("time")).isSorted();
            assertThat(rows.stream()
                            .filter(row -> row.get("origin").equals("proxy"))
                            .map(row -> row.get("generator"))
                            .distinct())
                    .hasSize(2);
        }
    }

    @Test
    void cursorsAndTransactionsStayWithTheirRouter() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(10);
        // The wide threshold makes the driver use both routers, however loaded the machine is.
        try (MongoClient client = Endpoint.of(Uris.with(
                        proxy.uri(), "maxPoolSize=10&localThresholdMS=10000&retryReads=false&retryWrites=false"))
                .driver()) {
            MongoCollection<RawBsonDocument> collection =
                    client.getDatabase(database).getCollection("c", RawBsonDocument.class);
            collection.insertMany(withoutIds(20));
            Callable<ServerAddress> work = () -> {
                try (ClientSession session = client.startSession()) {
                    session.startTransaction();
                    collection.insertMany(session, withoutIds(2));
                    collection.insertMany(session, withoutIds(2));
                    session.commitTransaction();
                }
                try (MongoCursor<RawBsonDocument> cursor =
                        collection.find(Filters.gte("n", 2)).batchSize(2).cursor()) {
                    ServerAddress router = cursor.getServerAddress();
                    assertThat(cursor).toIterable().hasSize(18);
                    return router;
                }
            };
            // A router that has yet to learn of a collection may fail a transaction, with or without a proxy.
            for (ServerProcess router : cluster.routers()) {
                idsIn(router, database);
            }
            Set<ServerAddress> used = new HashSet<>();
            for (Future<ServerAddress> done : pool.invokeAll(Collections.nCopies(30, work))) {
                used.add(done.get());
            }
            assertThat(used)
                    .containsExactlyInAnyOrderElementsOf(
                            Endpoint.of(proxy.uri()).seeds());
        } finally {
            pool.shutdownNow();
        }
        assertThat(proxy.storedIds(namespace))
                .hasSize(140)
                .containsExactlyInAnyOrderElementsOf(idsIn(cluster, database));
    }

    @Test
    void mongosIsNeverAskedAboutCollections() throws IOException {
        BsonValue before = listings();
        try (RawConnection connection = Endpoint.of(proxy.uri())
                .connect(new ServerAddress(Uris.hosts(proxy.uri()).get(0)))) {
            connection.run(insertOf(database, 1));
            assertThat(listings()).isEqualTo(before);

            connection.run(database, json("{listCollections: 1}"));
            assertThat(listings()).isNotEqualTo(before);
        }
        assertThat(proxy.runs(namespace)).extracting(Run::origin).containsExactly(Origin.PROXY);
        assertThat(proxy.events(Event.Server.class)).hasSize(2).allMatch(Event.Server::mongos);
    }

    private static BsonValue listings() {
        return cluster.routers()
                .get(0)
                .run(json("{serverStatus: 1}"))
                .getDocument("metrics")
                .getDocument("commands")
                .getDocument("listCollections", new BsonDocument());
    }

    /** Such a mongos takes only connections that begin with the PROXY protocol. */
    @Test
    void aLoadBalancedRouterIsToldTheRealClientAndServesCursorsAndTransactions(@TempDir Path ownAudit)
            throws IOException {
        assumeTrue(wireVersion() >= 17, "mongos has a port for balancers since 6.0");
        int port = ServerProcess.freePort();
        closing(cluster.startRouter("--setParameter", "loadBalancerPort=" + port));
        proxy = closing(TestProxy.start(
                "mongodb://127.0.0.1:" + port + "/?loadBalanced=true",
                ownAudit,
                "proxy-protocol-upstream",
                "true",
                "admin",
                "127.0.0.1:0"));
        assertThat(proxy.uri()).endsWith("/?loadBalanced=true");
        assertThat(Admin.of(proxy).get("/readyz").statusCode()).isEqualTo(200);

        MongoClient client = closing(proxy.client());
        MongoCollection<RawBsonDocument> collection =
                client.getDatabase(database).getCollection("c", RawBsonDocument.class);
        collection.insertMany(withoutIds(20));
        try (ClientSession session = client.startSession()) {
            session.withTransaction(() -> collection.insertMany(session, withoutIds(5)));
        }
        assertThat(collection.find().batchSize(3).into(new ArrayList<>())).hasSize(25);
        assertThat(proxy.storedIds(namespace)).hasSize(25).hasSameElementsAs(idsIn(cluster, database));

        RawConnection raw = connect();
        raw.require("admin", json("{hello: 1, loadBalanced: true}"));
        assertThat(raw.require("admin", json("{getLog: 'global'}")).toJson())
                .contains("127.0.0.1:" + raw.socket().getLocalPort());
    }
}
