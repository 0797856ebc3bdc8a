package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.model.Sorts;
import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.wire.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A driver, HAProxy as it is shipped, and a fleet of three proxies that each have another member as their seed. */
@Tag("clusters")
@ParameterizedClass(name = "with TLS and logins: {0}")
@ValueSource(booleans = {false, true})
class ClientFailoverIT extends ProxyFixture {
    private static ReplicaSet set;

    @Parameter
    boolean secured;

    private final int first = Uris.freePorts(Haproxy.PORTS + 1);
    private final int admin = first + Haproxy.PORTS;
    private final String store = TestServers.newDatabase();
    private final TestProxy[] proxies = new TestProxy[3];
    private Haproxy haproxy;
    private MongoClient client;

    @BeforeParameterizedClassInvocation
    static void startSet(boolean secured) {
        ServerOptions plain = ServerOptions.forTests();
        set = ReplicaSet.startSteady(
                List.of("{}", "{}", "{}"), secured ? plain.withAuth().withTls(Certificates.shared()) : plain);
    }

    @AfterParameterizedClassInvocation
    static void stopSet() {
        set.close();
    }

    @BeforeEach
    void startFleet() throws IOException {
        for (int i = 0; i < proxies.length; i++) {
            startProxy(i);
        }
        haproxy = closing(new Haproxy(first, admin));
        IntStream.range(0, proxies.length).forEach(haproxy::awaitUp);
        String uri = proxies[0].uri();
        client = closing(Endpoint.of(secured ? trusting(Uris.asRoot(uri)) : uri).driver());
    }

    private void startProxy(int i) throws IOException {
        String members = String.join(",", set.addresses()) + "/" + store;
        String upstream = set.members().get(i).anonymousUri();
        List<String> settings = new ArrayList<>();
        Collections.addAll(settings, "listen", Haproxy.host(i) + ":" + first, "admin", Haproxy.host(i) + ":" + admin);
        Collections.addAll(settings, "advertise", "127.0.0.1", "proxy-protocol-from", "127.0.0.1");
        if (secured) {
            Path password = Files.writeString(audit.resolve("password"), ServerOptions.PASSWORD);
            String fleet = "mongodb://" + ServerOptions.USER + "@" + members + "?authSource=admin&tls=true";
            Collections.addAll(settings, "fleet", trusting(fleet), "fleet-password-file", password.toString());
            Collections.addAll(
                    settings,
                    "tls-certificate-key-file",
                    Certificates.shared().server().toString());
        } else {
            Collections.addAll(settings, "fleet", "mongodb://" + members);
        }
        proxies[i] = closing(TestProxy.start(upstream, audit.resolve("proxy" + i), settings.toArray(String[]::new)));
    }

    private static String trusting(String uri) {
        return Uris.with(uri, "tlsCAFile=" + Certificates.shared().authority());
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
