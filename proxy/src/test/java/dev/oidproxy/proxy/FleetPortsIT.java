package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.proxy.internal.fleet.SharedPorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The members of a fleet agree on which port stands for which server. They listen on 127.0.0.2 and up. */
@Tag("clusters")
class FleetPortsIT extends ProxyFixture {
    private static final int PORTS = 6;
    private static final Environment SYSTEM = Environment.system(InstantSource.system());

    @AutoClose
    private static ReplicaSet set;

    private final int first = Uris.freePorts(PORTS);
    private final String fleet = "mongodb://" + TestServers.shared().addresses().get(0) + "/" + database;

    @BeforeAll
    static void startSet() {
        set = ReplicaSet.startSteady(List.of("{}", "{priority: 0}", "{priority: 0}"), ServerOptions.forTests());
    }

    private TestProxy launch(Environment environment, int proxy, String upstream, String... settings)
            throws IOException {
        return TestProxy.start(
                environment,
                upstream,
                audit.resolve("proxy" + proxy),
                Stream.concat(Stream.of("listen", Haproxy.host(proxy) + ":" + first), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private TestProxy join(int proxy, String upstream, String... settings) throws IOException {
        return closing(launch(
                SYSTEM,
                proxy,
                upstream,
                Stream.concat(Stream.of("fleet", fleet), Stream.of(settings)).toArray(String[]::new)));
    }

    private static String seed(int member) {
        return set.members().get(member).uri();
    }

    /** The port of the server behind each open port, which is counted from the listening port. It sends no hello. */
    private Map<Integer, Integer> layout(int proxy) {
        Map<Integer, Integer> servers = new TreeMap<>();
        for (int step = 0; step < PORTS; step++) {
            try (RawConnection connection = RawConnection.open(Haproxy.host(proxy), first + step)) {
                BsonDocument options = connection.run("admin", json("{getCmdLineOpts: 1}"));
                servers.put(
                        step,
                        options.getDocument("parsed")
                                .getDocument("net")
                                .getNumber("port")
                                .intValue());
            } catch (IOException closed) {
                servers.remove(step);
            }
        }
        return servers;
    }

    private static List<Integer> portsOf(List<ServerProcess> servers) {
        return servers.stream().map(ServerProcess::port).toList();
    }

    private MongoCollection<Document> tables() {
        MongoClient store = closing(TestServers.shared().client());
        return store.getDatabase(database).getCollection(SharedPorts.COLLECTION);
    }

    @Test
    void withoutAFleetEachProxyGivesTheListeningPortToItsOwnSeed() throws IOException {
        closing(launch(SYSTEM, 0, seed(0)));
        closing(launch(SYSTEM, 1, seed(2)));

        assertThat(layout(1)).hasSize(3).isNotEqualTo(layout(0));
    }

    @Test
    void proxiesAgreeAsSoonAsTheyHaveStartedWhateverTheirSeedsAndTheirPortsBefore() throws IOException {
        String alias = "mongodb://localhost:" + set.members().get(1).port();
        launch(SYSTEM, 1, seed(2)).close();

        join(0, seed(0));
        Map<Integer, Integer> agreed = layout(0);
        join(1, seed(2));
        assertThat(layout(1)).isEqualTo(agreed);
        join(2, alias);
        assertThat(layout(2)).isEqualTo(agreed);

        assertThat(agreed).containsOnlyKeys(0, 1, 2);
        assertThat(agreed.values()).containsExactlyInAnyOrderElementsOf(portsOf(set.members()));
        assertThat(layout(0)).isEqualTo(agreed);
    }

    @Test
    void proxiesThatStartAtTheSameMomentAgree() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Callable<TestProxy>> starts = IntStream.range(0, 3)
                .<Callable<TestProxy>>mapToObj(i -> () -> launch(SYSTEM, i, seed(i), "fleet", fleet))
                .toList();
        for (Future<TestProxy> started : threads.invokeAll(starts)) {
            closing(started.get());
        }
        threads.shutdown();

        awaitAgreement(3, set.members());
        assertThat(layout(0)).containsOnlyKeys(0, 1, 2);
    }

    /** Only the first proxy has a client, so the other hears of each change from the fleet. */
    @Test
    void aMemberThatIsAddedOrRemovedIsFollowedByAll() throws IOException {
        TestProxy used = join(0, seed(0));
        join(1, seed(1));
        Map<Integer, Integer> before = layout(0);
        closing(used.client());

        ServerProcess added = set.add("{priority: 0, votes: 0}");
        try {
            awaitAgreement(2, set.members());
            assertThat(layout(1)).containsAllEntriesOf(before).containsEntry(3, added.port());
        } finally {
            set.remove(added);
        }

        await().until(() -> isOpen(1, 3), open -> !open);
        assertThat(layout(1)).isEqualTo(before);
        MongoCollection<Document> tables = tables();
        await().untilAsserted(() -> assertThat(tables.find().first().toJson()).doesNotContain(added.address()));
    }

    private boolean isOpen(int proxy, int step) {
        try (RawConnection connection = RawConnection.open(Haproxy.host(proxy), first + step)) {
            return connection.socket().isConnected();
        } catch (IOException closed) {
            return false;
        }
    }

    private void awaitAgreement(int proxies, List<ServerProcess> servers) {
        await().untilAsserted(() -> {
            Map<Integer, Integer> agreed = layout(0);
            assertThat(agreed.values()).hasSameElementsAs(portsOf(servers));
            IntStream.range(1, proxies).forEach(i -> assertThat(layout(i)).isEqualTo(agreed));
        });
    }

    @Test
    void aProxyThatCannotReadTheTableChoosesAloneAndMovesOnceItCan() throws IOException {
        join(0, seed(0));
        BsonDocument fail = json(
                "{configureFailPoint: 'failCommand', mode: 'alwaysOn', data: {failCommands: ['find'],"
                        + " closeConnection: true, namespace: '%s.%s'}}",
                database, SharedPorts.COLLECTION);
        RawConnection store = closing(TestServers.shared().connect());
        store.require("admin", fail);
        RawConnection pooled;
        try {
            join(1, seed(2));
            assertThat(layout(1))
                    .hasSize(3)
                    .containsEntry(0, set.members().get(2).port());
            pooled = closing(RawConnection.open(Haproxy.host(1), first));
            pooled.run("admin", json("{ping: 1}"));
        } finally {
            store.require("admin", json("{configureFailPoint: 'failCommand', mode: 'off'}"));
        }

        awaitAgreement(2, set.members());
        assertThat(layout(1)).containsEntry(0, set.members().get(0).port());
        assertThat(pooled.read()).as("a connection to the port's former server").isEmpty();
    }

    @Test
    void membersThatLeftWhileNoProxyRanGiveUpTheirPorts() throws IOException {
        tables().insertOne(Document.parse(
                "{_id: %d, version: 1, ports: [{port: %<d, server: '127.0.0.1:1'}]}".formatted(first)));

        join(0, seed(0));

        assertThat(layout(0)).containsOnlyKeys(0, 1, 2);
    }

    @Test
    void aFixedPortNeverMovesAndABusyOneIsTakenOnceItIsFreeAndEachIsNamedOnce() throws IOException {
        List<ServerProcess> members = set.members();
        join(0, seed(0));
        StandardError log = closing(StandardError.capture());
        try (ServerSocket squatter = new ServerSocket(first + 1, 1, InetAddress.getByName(Haproxy.host(1)))) {
            TestProxy other = join(1, seed(0), "member-port", members.get(2).address() + "=" + (first + 5));
            assertThat(other.uri()).doesNotContain(":" + squatter.getLocalPort());
        }

        await().until(() -> layout(1)
                .equals(Map.of(
                        0, members.get(0).port(),
                        1, members.get(1).port(),
                        5, members.get(2).port())));
        assertThat(log.text())
                .containsOnlyOnce(
                        "port " + (first + 1) + " stands for " + members.get(1).address())
                .containsOnlyOnce(members.get(2).address() + " stays on port " + (first + 5));
    }

    @Test
    void aDirectConnectionKeepsTheListeningPortForItsServer() throws IOException {
        join(0, seed(0));

        TestProxy direct = join(1, "mongodb://" + set.members().get(2).address() + "/?directConnection=true");

        assertThat(Uris.hosts(direct.uri())).containsExactly(Haproxy.host(1) + ":" + first);
        assertThat(layout(1)).containsEntry(0, set.members().get(2).port());
    }

    /** As far as ports go, several standalones are what several mongos are. */
    private List<ServerProcess> routers(int count) {
        return Stream.generate(() -> closing(ServerProcess.standalone(ServerOptions.forTests())))
                .limit(count)
                .toList();
    }

    @Test
    void routersAgreeInAnyOrderAndUnderOtherNames() throws IOException {
        List<ServerProcess> routers = routers(2);
        join(0, "mongodb://" + routers.get(0).address() + "," + routers.get(1).address());
        join(
                1,
                "mongodb://localhost:" + routers.get(1).port() + ",localhost:"
                        + routers.get(0).port());

        assertThat(layout(1))
                .isEqualTo(layout(0))
                .isEqualTo(Map.of(0, routers.get(0).port(), 1, routers.get(1).port()));
    }

    @Test
    void aRouterThatLeavesDnsHasTheSameStandInEverywhereUntilANewOneTakesItsPort() throws IOException {
        List<ServerProcess> routers = routers(3);
        List<String> records = new ArrayList<>();
        routers.forEach(router -> records.add("0 0 " + router.port() + " r" + records.size() + ".example.test."));
        String name = "SRV _mongodb._tcp.db.example.test";
        String srv = "mongodb+srv://db.example.test/?tls=false";
        Map<String, List<String>> dns = new ConcurrentHashMap<>(Map.of(name, records));
        closing(launch(Names.withRecords(dns), 0, srv, "fleet", fleet));
        Map<Integer, Integer> before = layout(0);

        dns.put(name, List.of(records.get(2), records.get(1)));
        awaitAgreement(1, routers.subList(1, 3));
        closing(launch(Names.withRecords(dns), 1, srv, "fleet", fleet));
        awaitAgreement(2, routers.subList(1, 3));
        assertThat(layout(1)).containsOnlyKeys(0, 1, 2);

        dns.put(name, records);
        await().until(() -> layout(0).equals(before) && layout(1).equals(before));
    }
}
