package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.lab.server.Certificates;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.lab.server.Workspace;
import dev.oidproxy.lab.wire.Endpoint;
import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The PROXY protocol from a balancer. {@link ShardedIT} sends it on to a mongos. */
class BalancerIT extends ProxyFixture {
    private static final String HEADER = "PROXY TCP6 2001:db8::7 2001:db8::1 4711 27117\r\n";

    private List<String> loggedClients() {
        return proxy.writes(namespace).stream()
                .map(write -> write.client().address())
                .toList();
    }

    private void sendWith(RawConnection connection, String header) throws IOException {
        byte[] insert = insert("{}").encode(1).bytes();
        connection.write(
                (header + new String(insert, StandardCharsets.ISO_8859_1)).getBytes(StandardCharsets.ISO_8859_1));
    }

    @Tag("faults")
    @ParameterizedTest
    @CsvSource({"send-proxy, false", "send-proxy-v2, false", "send-proxy-v2, true"})
    void theLogNamesTheClientBehindHaproxy(String version, boolean tls) throws IOException {
        Certificates certificates = Certificates.shared();
        String[] secure = {
            "proxy-protocol-from",
            "127.0.0.0/30",
            "tls-certificate-key-file",
            certificates.server().toString()
        };
        proxy = closing(TestProxy.start(TestServers.shared().uri(), audit, Arrays.copyOf(secure, tls ? 4 : 2)));
        StandardError log = closing(StandardError.capture());
        Workspace workspace = closing(Workspace.create());
        int front = ServerProcess.freePort();
        Path config = Files.writeString(workspace.directory().resolve("haproxy.cfg"), """
                global
                  maxconn 100
                listen mongodb
                  mode tcp
                  timeout connect 1m
                  timeout client 1m
                  timeout server 1m
                  bind 127.0.0.1:%d
                  server only %s %s source 127.0.0.2 check inter 100ms fall 1000
                """.formatted(
                        front, Uris.hosts(proxy.uri()).get(0), version));
        workspace.start(
                List.of("haproxy", "-db", "-f", config.toString()),
                workspace.directory().resolve("log"));
        Endpoint balanced = Endpoint.of("mongodb://127.0.0.1:" + front + (tls ? "/?" + certificates.uriOptions() : ""));

        RawConnection client = closing(await().ignoreExceptions().until(balanced::connect, opened -> true));
        client.run(insert("{}"));

        assertThat(loggedClients())
                .containsExactly("127.0.0.1:" + client.socket().getLocalPort());
        assertThat(log.text()).as("health checks are no fault").doesNotContain("WARN", "ERROR");
    }

    @Test
    void aRequestInTheSamePacketAsTheHeaderIsServed() throws IOException {
        RawConnection connection = start("proxy-protocol-from", "127.0.0.1");
        sendWith(connection, HEADER);
        connection.halfClose();

        assertThat(connection.receive().body().getNumber("n").intValue()).isOne();
        assertThat(loggedClients()).containsExactly("[2001:db8::7]:4711");
    }

    @Test
    void anAddressThatIsNotListedCannotNameAnother() throws IOException {
        RawConnection connection = start("proxy-protocol-from", "10.0.0.0/8,::1");
        StandardError log = closing(StandardError.capture());
        sendWith(connection, HEADER);

        assertThat(connection.read()).isEmpty();
        assertThat(log.text()).contains("its address is not in proxy-protocol-from");
        connect().run(insert("{}"));
        assertThat(loggedClients()).singleElement().asString().startsWith("127.0.0.1:");
    }

    @ParameterizedTest
    @ValueSource(strings = {"no header at all\r\n", "PROXY TCP4 secret.example.test 10.0.0.1 1 2\r\n"})
    void aListedAddressMustSendAProperHeader(String header) throws IOException {
        RawConnection connection = start("proxy-protocol-from", "127.0.0.1");
        StandardError log = closing(StandardError.capture());
        sendWith(connection, header);

        assertThat(connection.read()).isEmpty();
        await().until(() -> log.text().contains("sent no PROXY protocol header"));
        assertThat(log.text()).doesNotContain("secret");
        assertThat(idsInDatabase()).isEmpty();
    }
}
