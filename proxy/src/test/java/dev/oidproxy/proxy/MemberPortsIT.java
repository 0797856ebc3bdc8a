package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.proxy.Traffic.idsIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.MockServer;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which member gets which port, and keeps it. The set has a primary, a secondary that stays one, and an arbiter. */
@Tag("clusters")
class MemberPortsIT {
    @AutoClose
    private static ReplicaSet set;

    private static ServerProcess primary;
    private static ServerProcess secondary;
    private static ServerProcess arbiter;

    @TempDir
    Path audit;

    private final int first = Uris.freePorts(5);
    private final String database = TestServers.newDatabase();

    @BeforeAll
    static void startSet() {
        set = ReplicaSet.startSteady(
                List.of("{}", "{priority: 0, votes: 0}", "{arbiterOnly: true}"), ServerOptions.forTests());
        primary = set.members().get(0);
        secondary = set.members().get(1);
        arbiter = set.members().get(2);
    }

    /** The test before may have restarted a member. */
    @BeforeEach
    void awaitTheSet() {
        set.awaitSettled();
    }

    private TestProxy start(String upstream, String... settings) throws IOException {
        return TestProxy.start(
                upstream,
                audit,
                Stream.concat(Stream.of("listen", address(0)), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private String address(int step) {
        return "127.0.0.1:" + (first + step);
    }

    private BsonDocument hello(int step) throws IOException {
        try (RawConnection connection = RawConnection.open("127.0.0.1", first + step)) {
            return connection.run("admin", json("{hello: 1}"));
        }
    }

    private void assertLeadsTo(int step, ServerProcess member) throws IOException {
        assertThat(processOf(hello(step))).isEqualTo(processOf(member.run(json("{hello: 1}"))));
    }

    private static BsonValue processOf(BsonDocument hello) {
        return hello.getDocument("topologyVersion").get("processId");
    }

    private void assertServes(TestProxy proxy) {
        try (MongoClient client =
                Endpoint.of("mongodb://" + address(0) + "/?replicaSet=rs").driver()) {
            client.getDatabase(database).getCollection("c").insertOne(new Document());
        }
        assertThat(proxy.storedIds(database + ".c")).hasSize(1).isEqualTo(idsIn(set, database));
    }

    @Test
    void theSeedHasTheListeningPortAndTheOthersFollow() throws IOException {
        try (TestProxy proxy = start(secondary.uri())) {
            assertThat(proxy.uri()).isEqualTo("mongodb://%s,%s,%s/?replicaSet=rs", address(0), address(1), address(2));
            assertThat(hello(0))
                    .containsAllEntriesOf(json(
                            "{me: '%1$s', passives: ['%1$s'], primary: '%2$s', hosts: ['%2$s'], arbiters: ['%3$s']}",
                            address(0), address(1), address(2)));
            assertLeadsTo(0, secondary);
            assertLeadsTo(1, primary);
            assertLeadsTo(2, arbiter);
            assertServes(proxy);
        }
    }

    @Test
    void aPortThatIsInUseIsPassedOver() throws IOException {
        try (ServerSocket squatter = new ServerSocket(first + 1, 1, InetAddress.getLoopbackAddress());
                TestProxy proxy = start(primary.uri())) {
            assertThat(Uris.hosts(proxy.uri())).containsExactly(address(0), address(2), address(3));
            assertThatThrownBy(() -> start(primary.uri(), "listen", "127.0.0.1:" + squatter.getLocalPort()))
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll("cannot listen on " + address(1), "--listen");
        }
    }

    @Test
    void settingsChooseThePortsAndTheHostThatClientsSee() throws IOException {
        try (TestProxy proxy = start(
                primary.uri(), "member-port", secondary.address() + "=" + (first + 4), "advertise", "db.example")) {
            assertThat(Uris.hosts(proxy.uri()))
                    .containsExactly("db.example:" + first, "db.example:" + (first + 1), "db.example:" + (first + 4));
            assertThat(hello(4))
                    .containsAllEntriesOf(json("{me: 'db.example:%d', primary: 'db.example:%d'}", first + 4, first));
            assertLeadsTo(4, secondary);
        }
    }

    @Test
    void aSeedUnderAnotherNameGetsOneListener() throws IOException {
        try (TestProxy proxy = start("mongodb://LocalHost:" + secondary.port())) {
            assertThat(Uris.hosts(proxy.uri())).hasSize(3);
            assertThat(hello(0).getString("me").getValue()).isEqualTo(address(0));
            assertServes(proxy);
        }
    }

    @Test
    void aSeedNameThatLeadsToSeveralMembersIsPinnedToTheFirst() throws IOException {
        AtomicReference<ServerProcess> behind = new AtomicReference<>(primary);
        try (MockServer balancer = MockServer.start(client -> {
                    try (RawConnection member = behind.get().connect()) {
                        member.send(client.receive());
                        client.send(member.receive());
                    }
                });
                TestProxy proxy = start(balancer.uri())) {
            behind.set(secondary);
            assertThat(hello(0).getString("me").getValue()).isEqualTo(address(1));

            assertLeadsTo(0, primary);
            assertServes(proxy);
        }
    }

    @Test
    void theListeningPortGoesToASeedThatIsUp() throws IOException {
        try (TestProxy proxy = start("mongodb://" + address(4) + "," + secondary.address())) {
            assertLeadsTo(0, secondary);
            assertServes(proxy);
        }
    }

    @Test
    void theMembersAreFoundOnceTheOnlySeedIsBack() throws IOException {
        secondary.kill();
        try (TestProxy proxy = start(secondary.uri())) {
            assertThat(Uris.hosts(proxy.uri())).containsExactly(address(0));
            secondary.restart();

            await().until(() -> Uris.hosts(proxy.uri()).size() == 3);
            assertServes(proxy);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anApplicationSurvivesARestartOfTheProxy(boolean seedDown) throws IOException {
        try (TestProxy proxy = start(secondary.uri());
                MongoClient client = Endpoint.of("mongodb://" + address(0) + "/?replicaSet=rs")
                        .driver();
                SteadyWriter writer = new SteadyWriter(client, database)) {
            writer.awaitProgress();
            String printed = proxy.uri();
            if (seedDown) {
                secondary.kill();
            }
            proxy.close();
            try (TestProxy again = start(secondary.uri())) {
                writer.awaitProgress();
                int acknowledged = writer.finish();

                assertThat(again.uri()).isEqualTo(printed);
                assertThat(again.storedIds(database + ".c"))
                        .hasSize(acknowledged)
                        .containsExactlyInAnyOrderElementsOf(idsIn(set, database));
            }
        } finally {
            if (seedDown) {
                secondary.restart();
            }
        }
    }

    @Test
    void portsRememberedForASetAreDroppedWhenItsSeedBecomesAStandalone() throws IOException {
        AtomicReference<BsonDocument> answer = new AtomicReference<>(primary.run(json("{isMaster: 1}")));
        try (MockServer seed = MockServer.answering(request -> answer.get())) {
            try (TestProxy proxy = start(seed.uri())) {
                assertThat(Uris.hosts(proxy.uri())).hasSize(3);
            }
            answer.set(json("{ismaster: true, ok: 1}"));
            try (TestProxy proxy = start(seed.uri())) {
                assertThat(proxy.uri()).isEqualTo("mongodb://" + address(0));
            }
        }
    }
}
