package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A driver, HAProxy as it is shipped, and a fleet of three proxies that each have another member as their seed. */
@Tag("clusters")
class ClientFailoverIT extends ProxyFixture {
    @AutoClose
    private static ReplicaSet set;

    private final int first = Uris.freePorts(Haproxy.PORTS + 1);
    private final int admin = first + Haproxy.PORTS;
    private final String store = TestServers.newDatabase();
    private final TestProxy[] proxies = new TestProxy[3];
    private Haproxy haproxy;
    private MongoClient client;

    @BeforeAll
    static void startSet() {
        set = ReplicaSet.startSteady(List.of("{}", "{}", "{}"), ServerOptions.forTests());
    }

    @BeforeEach
    void startFleet() throws IOException {
        for (int i = 0; i < proxies.length; i++) {
            startProxy(i);
        }
        haproxy = closing(new Haproxy(first, admin));
        IntStream.range(0, proxies.length).forEach(haproxy::awaitUp);
        client = closing(MongoClients.create(proxies[0].uri()));
    }

    private void startProxy(int i) throws IOException {
        String[] settings = {
            "fleet", "mongodb://" + String.join(",", set.addresses()) + "/" + store,
            "listen", Haproxy.host(i) + ":" + first,
            "admin", Haproxy.host(i) + ":" + admin,
            "advertise", "127.0.0.1",
            "proxy-protocol-from", "127.0.0.1"
        };
        proxies[i] = closing(TestProxy.start(set.members().get(i).uri(), audit.resolve("proxy" + i), settings));
    }

    private int writesThrough(int proxy) {
        return proxies[proxy].writes(namespace).size();
    }

    @Test
    void aRunningDriverGoesOnWhenItsProxyStops() {
        SteadyWriter writer = closing(new SteadyWriter(client, database));
        writer.awaitProgress();
        List<Integer> used = IntStream.range(0, proxies.length)
                .filter(i -> writesThrough(i) > 0)
                .boxed()
                .toList();
        assertThat(used).hasSize(1);

        proxies[used.get(0)].close();
        writer.awaitProgress();

        int acknowledged = writer.finish();
        assertThat(Traffic.idsIn(set, database)).hasSize(acknowledged);
    }

    @Test
    void aRollingRestartUnderLoadGivesTheApplicationNoError() throws IOException {
        MixedLoad load = closing(new MixedLoad(client, database));
        load.awaitProgress();
        List<Integer> waiting = new ArrayList<>(List.of(0, 1, 2));
        int moves = 0;
        while (!waiting.isEmpty()) {
            // The one in use goes first, which moves the driver most often.
            waiting.sort(Comparator.comparing(this::writesThrough).reversed());
            int next = waiting.remove(0);
            moves += writesThrough(next) > 0 ? 1 : 0;
            proxies[next].close();
            startProxy(next);
            haproxy.awaitUp(next);
            load.awaitProgress();
        }
        load.close();

        assertThat(load.errors()).isEmpty();
        assertThat(moves).isGreaterThanOrEqualTo(2);
        try (MongoClient direct = set.client()) {
            assertThat(direct.getDatabase(database)
                            .getCollection("c")
                            .find()
                            .sort(Sorts.ascending("n"))
                            .map(document -> document.getInteger("n"))
                            .into(new ArrayList<>()))
                    .isEqualTo(load.acknowledged());
        }
    }
}
