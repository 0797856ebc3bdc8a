package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.insertOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.ServerAddress;
import dev.oidproxy.audit.Event;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.proxy.internal.topology.Upstream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code upstream} may name, and what happens when it is not there. */
class UpstreamIT extends ProxyFixture {
    private static final String SRV = "mongodb+srv://db.example.test/?tls=false";
    private static final String SRV_RECORD = "SRV _mongodb._tcp.db.example.test";

    private static ServerAddress shared() {
        return Endpoint.of(TestServers.shared().uri()).seeds().get(0);
    }

    /** Stands in for a mongos, and tells who it is. */
    private MockServer router(String name, String host, int port) throws IOException {
        return closing(new MockServer(new ServerSocket(port, 16, InetAddress.getByName(host)), client -> {
            client.send(client.receive().answer(1, json("{ismaster: true, msg: 'isdbgrid', name: '%s', ok: 1}", name)));
            client.read();
        }));
    }

    private static String whoIsAt(String address) throws IOException {
        try (RawConnection connection = Endpoint.of("mongodb://" + address).connect()) {
            return connection.run("admin", json("{hello: 1}")).getString("name").getValue();
        }
    }

    private static String srv(String host, int port) {
        return "0 0 " + port + " " + host + ".";
    }

    @Test
    void srvRecordsNameTheServersAndTheTxtRecordsAuthSourceIsPassedOn() throws IOException {
        Environment dns = Names.withRecords(Map.of(
                SRV_RECORD,
                List.of(srv("a.example.test", shared().getPort())),
                "TXT db.example.test",
                List.of("authSource=accounts")));
        proxy = closing(TestProxy.start(dns, SRV, audit));

        assertThat(proxy.uri()).matches("mongodb://127.0.0.1:\\d+/\\?authSource=accounts");
        connect().run(insertOf(database, 1));
        assertThat(proxy.storedIds(namespace)).hasSize(1).isEqualTo(idsInDatabase());
        assertThat(closing(TestProxy.start(dns, SRV + "&authSource=own", audit)).uri())
                .endsWith("authSource=own");
    }

    @Test
    void srvImpliesTlsWhichDnsCannotTurnOff() throws IOException {
        Environment dns = Names.withRecords(Map.of("TXT db.example.test", List.of("tls=false")));
        Upstream upstream = new Upstream("mongodb+srv://db.example.test", dns.srvRecords());
        upstream.lookUpOptions();

        assertThat(upstream.usesTls()).isTrue();
    }

    @Test
    void anSrvRecordFromAnotherDomainIsRefused() {
        Environment dns = Names.withRecords(Map.of(SRV_RECORD, List.of(srv("a.elsewhere.test", shared().getPort()))));

        assertThatThrownBy(() -> TestProxy.start(dns, SRV, audit))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("a.elsewhere.test", "hosts must end in .example.test");
    }

    @Test
    void aRouterThatLeavesDnsGivesUpItsPortAndTheOthersKeepTheirsEvenWithoutDns() throws IOException {
        List<String> records = new ArrayList<>();
        for (String name : List.of("a", "b", "c")) {
            records.add(srv(name + ".example.test", router(name, "127.0.0.1", 0).port()));
        }
        String listen = "127.0.0.1:" + Uris.freePorts(3);
        List<List<String>> answers = List.of(records.subList(0, 2), records.subList(1, 3), List.of());
        List<List<String>> expected = List.of(List.of("a", "b"), List.of("c", "b"), List.of("c", "b"));

        for (int start = 0; start < answers.size(); start++) {
            try (TestProxy started = TestProxy.start(
                    Names.withRecords(Map.of(SRV_RECORD, answers.get(start))), SRV, audit, "listen", listen)) {
                assertThat(Uris.hosts(started.uri()))
                        .extracting(UpstreamIT::whoIsAt)
                        .isEqualTo(expected.get(start));
            }
        }
    }

    @Test
    void printedAddressesLeadToLiveRoutersWhileEachIsReplacedInTurnAndAfterARestart() throws IOException {
        Map<String, String> records = new HashMap<>();
        for (String name : List.of("a", "b", "c", "d")) {
            records.put(
                    name,
                    srv(name + ".example.test", router(name, "127.0.0.1", 0).port()));
        }
        Map<String, List<String>> dns = new ConcurrentHashMap<>();
        Consumer<String> list = names -> dns.put(
                SRV_RECORD, Stream.of(names.split(" ")).map(records::get).toList());
        String listen = "127.0.0.1:" + Uris.freePorts(4);
        list.accept("a b");
        proxy = closing(TestProxy.start(Names.withRecords(dns), SRV, audit, "listen", listen));
        List<String> printed = Uris.hosts(proxy.uri());
        RawConnection pooled =
                closing(Endpoint.of("mongodb://" + printed.get(0)).connect());
        pooled.run("admin", json("{hello: 1}"));

        Map<String, List<String>> steps = new LinkedHashMap<>();
        steps.put("b", List.of("b", "b"));
        steps.put("c", List.of("c", "c"));
        steps.put("a d", List.of("a", "d"));
        steps.forEach((listed, expected) -> {
            list.accept(listed);
            await().ignoreExceptions()
                    .untilAsserted(() ->
                            assertThat(printed).extracting(UpstreamIT::whoIsAt).isEqualTo(expected));
        });
        assertThat(pooled.read()).as("a connection to a router that has left").isEmpty();

        proxy.close();
        closing(TestProxy.start(Names.withRecords(dns), SRV, audit, "listen", listen));
        assertThat(printed).extracting(UpstreamIT::whoIsAt).containsExactly("a", "d");
    }

    @Test
    void aRouterWithAFixedPortGetsItBackWhenItReturnsToDns() throws IOException {
        int own = router("a", "127.0.0.1", 0).port();
        List<String> both = List.of(
                srv("a.example.test", own),
                srv("b.example.test", router("b", "127.0.0.1", 0).port()));
        Map<String, List<String>> dns = new ConcurrentHashMap<>(Map.of(SRV_RECORD, both));
        int fixed = ServerProcess.freePort();
        closing(TestProxy.start(
                Names.withRecords(dns), SRV, audit, "member-port", "a.example.test:" + own + "=" + fixed));

        dns.put(SRV_RECORD, both.subList(1, 2));
        await().ignoreExceptions().until(() -> whoIsAt("127.0.0.1:" + fixed).equals("b"));
        dns.put(SRV_RECORD, both);
        await().ignoreExceptions().until(() -> whoIsAt("127.0.0.1:" + fixed).equals("a"));
    }

    @ParameterizedTest
    @CsvSource({
        "mongodb://%2Ftmp%2Fmongodb-27017.sock, Unix socket",
        "mongodb://me:hunter2@/tmp/mongodb-27017.sock/?w=1, Unix socket",
        "SHARED/?proxyHost=socks.example.test, proxyHost",
        "SHARED/?replicaSet=rs0, 'is a standalone server, but upstream has replicaSet=rs0'"
    })
    void whatCannotWorkIsRefusedByName(String upstream, String named) {
        String uri = upstream.replace("SHARED", TestServers.shared().uri());

        assertThatThrownBy(() -> closing(TestProxy.start(Names.withRecords(Map.of()), uri, audit)))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining(named)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void discoveryGoesOnAfterAnErrorAndAnotherReplicaSetIsNotReady() throws IOException {
        AtomicReference<BsonDocument> answer = new AtomicReference<>(json("{ok: 0, code: 91}"));
        MockServer member = closing(MockServer.answering(request -> answer.get()));
        startBefore(Uris.with(member.uri(), "replicaSet=wanted"), "admin", "127.0.0.1:0");
        StandardError log = closing(StandardError.capture());
        String hello = "{ok: 1, setName: '%s', hosts: ['127.0.0.1:%d', '127.0.0.1:%d']}";
        int other = router("other", "127.0.0.1", 0).port();

        answer.set(json(hello, "foreign", member.port(), other));
        await().until(() -> log.text().contains("is a member of foreign, but upstream has replicaSet=wanted"));
        assertThat(Admin.of(proxy).get("/readyz").statusCode()).isEqualTo(503);

        answer.set(json(hello, "wanted", member.port(), other));
        await().until(() -> Uris.hosts(proxy.uri()).size() == 2);
    }

    @Test
    void aTxtRecordMaySayThatTheUpstreamIsLoadBalanced() throws IOException {
        MockServer mongos =
                closing(MockServer.answering(request -> request.body().containsKey("loadBalanced")
                        ? json("{ismaster: true, msg: 'isdbgrid', ok: 1}")
                        : json("{ok: 0}")));
        Environment dns = Names.withRecords(Map.of(
                SRV_RECORD,
                List.of(srv("a.example.test", mongos.port())),
                "TXT db.example.test",
                List.of("loadBalanced=true")));
        proxy = closing(TestProxy.start(dns, SRV, audit));

        assertThat(proxy.events(Event.Server.class))
                .extracting(Event.Server::mongos)
                .containsExactly(true);
    }

    @Test
    void bothSidesMayBeIpv6() throws IOException {
        int port = router("six", "::1", 0).port();
        proxy = closing(TestProxy.start("mongodb://[::1]:" + port, audit, "listen", "[::1]:0"));

        assertThat(proxy.uri()).matches("mongodb://\\[::1]:\\d+");
        assertThat(whoIsAt(Uris.hosts(proxy.uri()).get(0))).isEqualTo("six");
    }

    @Test
    void aNameIsResolvedAgainForEachConnectionAndNeverOnAnEventLoop() throws IOException {
        int port = ServerProcess.freePort();
        router("old", "127.0.0.1", port);
        router("new", "::1", port);
        AtomicReference<String> address = new AtomicReference<>("127.0.0.1");
        List<Thread> askers = new CopyOnWriteArrayList<>();
        Environment dns = Names.resolvedBy(host -> {
            askers.add(Thread.currentThread());
            return InetAddress.getAllByName(address.get());
        });
        String listener = Uris.hosts(closing(TestProxy.start(dns, "mongodb://db.example.test:" + port, audit))
                        .uri())
                .get(0);

        assertThat(whoIsAt(listener)).isEqualTo("old");
        address.set("::1");
        assertThat(whoIsAt(listener)).isEqualTo("new");
        assertThat(askers).allMatch(thread -> thread.getName().startsWith("oidproxy-dns"));
    }

    @Test
    void aGreetingOfAnotherShapeKeepsItsOrderAndItsUnknownFields() throws IOException {
        String shape =
                "{ok: 1, novel: {hosts: ['kept:1']}, primary: '%1$s', zeta: [1], hosts: ['%2$s', '%1$s'], me: '%1$s', setName: 's', ismaster: true}";
        AtomicReference<BsonDocument> greeting = new AtomicReference<>(json("{ismaster: true, ok: 1}"));
        RawConnection connection = startBefore(
                closing(MockServer.answering(request -> greeting.get())).uri());
        greeting.set(json(
                shape, "One.Example.Test:1", "[::1]:" + router("new", "::1", 0).port()));

        BsonDocument reply = connection.run("admin", json("{hello: 1}"));
        assertThat(whoIsAt(reply.getArray("hosts").get(0).asString().getValue()))
                .as("a port that was just announced")
                .isEqualTo("new");
        assertThat(reply.toJson())
                .isEqualTo(json(shape, Uris.hosts(proxy.uri()).toArray()).toJson());
    }

    @Test
    void aLoadBalancedUpstreamIsGreetedAndAnnouncedAsOne() throws IOException {
        MockServer mongos =
                closing(MockServer.answering(request -> request.body().containsKey("loadBalanced")
                        ? json("{ismaster: true, msg: 'isdbgrid', ok: 1}")
                        : json("{ok: 0}")));
        startBefore(Uris.with(mongos.uri(), "loadBalanced=true"));

        assertThat(proxy.uri()).endsWith("/?loadBalanced=true");
        assertThat(proxy.events(Event.Server.class))
                .extracting(Event.Server::mongos)
                .containsExactly(true);
    }

    @Test
    void aServerThatRefusesGreetingsIsNotReadyAndIsNotLoggedAsAnotherKind() throws IOException {
        AtomicReference<BsonDocument> answer = new AtomicReference<>(json(
                "{ismaster: true, msg: 'isdbgrid', topologyVersion: {processId: {$oid: '%s'}}, ok: 1}",
                "1".repeat(24)));
        startBefore(closing(MockServer.answering(request -> answer.get())).uri(), "admin", "127.0.0.1:0");
        StandardError log = closing(StandardError.capture());
        assertThat(Admin.of(proxy).get("/readyz").statusCode()).isEqualTo(200);

        answer.set(json("{ok: 0, code: 91, codeName: 'ShutdownInProgress'}"));
        assertThat(Admin.of(proxy).get("/readyz").statusCode()).isEqualTo(503);
        assertThat(log.text()).contains("it refuses with error 91");
        assertThat(proxy.events(Event.Server.class))
                .extracting(Event.Server::mongos)
                .containsExactly(true);
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "localhost"})
    void anUpstreamThatIsTheProxyItselfIsRefused(String host) {
        int port = ServerProcess.freePort();

        assertThatThrownBy(() -> startBefore("mongodb://" + host + ":" + port, "listen", "127.0.0.1:" + port))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("is this proxy itself");
        assertThat(Uris.isFree(port)).isTrue();
    }

    @Test
    void listeningBeyondLoopbackBeforeALoopbackServerNeedsASetting() throws IOException {
        String upstream = router("local", "127.0.0.1", 0).uri();
        assertThatThrownBy(() -> startBefore(upstream, "listen", "0.0.0.0:0", "advertise", "127.0.0.1"))
                .isInstanceOf(SettingsException.class)
                .hasMessageContainingAll("localhost exception", "--allow-remote-clients");

        startBefore(upstream, "listen", "0.0.0.0:0", "advertise", "127.0.0.1", "allow-remote-clients", "true");
        assertThat(whoIsAt(Uris.hosts(proxy.uri()).get(0))).isEqualTo("local");
    }

    @Test
    void thatRuleAlsoHoldsForANameThatTurnsToLoopbackLater() throws IOException {
        int port = router("local", "127.0.0.1", 0).port();
        AtomicBoolean known = new AtomicBoolean();
        Environment dns = Names.resolvedBy(host -> {
            if (!known.get()) {
                throw new UnknownHostException(host);
            }
            return InetAddress.getAllByName("127.0.0.1");
        });
        proxy = closing(TestProxy.start(
                dns, "mongodb://db.example.test:" + port, audit, "listen", "0.0.0.0:0", "advertise", "127.0.0.1"));
        StandardError log = closing(StandardError.capture());
        known.set(true);

        assertThatThrownBy(() -> whoIsAt(Uris.hosts(proxy.uri()).get(0))).isInstanceOf(IOException.class);
        assertThat(log.text()).contains("turned a client away", "--allow-remote-clients");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mongodb://me:hunter2/x@db.example.test",
                "mongodb://me:hunter2?@db.example.test",
                "mongodb://me:hunter2@db.example.test:port",
                "mongodb://me:hunter2@db.example.test/?tls=hunter2",
                "mongodb+srv://me:hunter2@db.example.test:1",
                "http://me:hunter2@db.example.test"
            })
    void aBadConnectionStringIsNotQuoted(String upstream) {
        StandardError log = closing(StandardError.capture());

        assertThatThrownBy(() -> TestProxy.start(Names.withRecords(Map.of()), upstream, audit))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("upstream")
                .hasMessageNotContaining("hunter2");
        assertThat(log.text()).doesNotContain("hunter2");
    }

    @Tag("clusters")
    @Test
    void eachOutageIsOneLineAndClientsFailAtOnceUntilItEnds() throws IOException {
        ServerProcess server = closing(ServerProcess.standalone());
        StandardError log = closing(StandardError.capture());
        server.kill();
        proxy = closing(TestProxy.start(server.uri(), audit, "admin", "127.0.0.1:0"));
        Admin admin = Admin.of(proxy);

        for (int outage = 1; outage <= 2; outage++) {
            for (int knock = 0; knock < 5; knock++) {
                assertThat(connect().read()).isEmpty();
            }
            assertThat(admin.get("/healthz").statusCode()).isEqualTo(200);
            assertThat(admin.get("/readyz").statusCode()).isEqualTo(503);
            assertThat(log.text().lines())
                    .filteredOn(line -> line.contains("cannot reach"))
                    .hasSize(outage)
                    .allMatch(line -> line.contains("MongoDB at " + server.address() + ": Connection refused"));

            server.restart();
            RawConnection served = connect();
            served.require(database, json("{insert: 'c', documents: [{}]}"));
            assertThat(admin.get("/readyz").statusCode()).isEqualTo(200);
            server.kill();
            assertThat(served.read()).isEmpty();
        }
        assertThat(logged()).containsExactly("1 proxy stored", "1 proxy stored");
    }
}
