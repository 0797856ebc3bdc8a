package dev.oidproxy.proxy.internal.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.config.Address;
import dev.oidproxy.config.SettingsLoader;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.net.DialGuard;
import dev.oidproxy.proxy.internal.net.Ports;
import dev.oidproxy.proxy.internal.net.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which member gets which port, from replies that no server has to give. */
class TopologyTest {
    private static final Address A = new Address("a.test", 27017);
    private static final Address B = new Address("b.test", 27017);
    private static final Address C = new Address("c.test", 27017);

    private final Transport transport = Transport.start(1, Duration.ofMinutes(2));
    private final Ports ports = new Ports(transport, new DialGuard(InetAddress.getLoopbackAddress(), false), null);
    private final Topology topology = new Topology(
            SettingsLoader.load(Map.of("listen", "127.0.0.1:0"), Map.of()).network(),
            "proxy.test",
            address -> new Member(address, null, null),
            ports,
            null,
            new PortFile(null, ""));

    @AfterEach
    void stop() {
        ports.closeAll();
        topology.close();
        transport.loops().shutdownGracefully(0, 5, TimeUnit.SECONDS);
    }

    private Member seed(Address address) throws IOException {
        Member seed = topology.member(address);
        topology.seed(List.of(seed), false);
        return seed;
    }

    private Map<Address, Address> hear(Member from, Address me, boolean primary, Address... members)
            throws IOException {
        Hello hello = new Hello(new LinkedHashSet<>(List.of(members)), me, "rs", primary, false, 25, null, 0, null);
        return topology.adopt(Map.of(from, hello));
    }

    @Test
    void eachMemberGetsAPortOfItsOwnAndKeepsIt() throws IOException {
        Member seed = seed(A);

        Map<Address, Address> announced = hear(seed, A, true, A, B, C);

        assertThat(announced.values())
                .hasSize(3)
                .doesNotHaveDuplicates()
                .allMatch(own -> own.host().equals("proxy.test"));
        assertThat(topology.addresses()).containsExactly(announced.get(A), announced.get(B), announced.get(C));
        assertThat(hear(topology.member(B), B, false, C, B, A)).isEqualTo(announced);
        assertThat(topology.setName()).isEqualTo("rs");
    }

    @Test
    void aSeedUnderAnotherNameSharesThePortOfThatMember() throws IOException {
        Member seed = seed(new Address("alias.test", 27017));
        Address first = topology.addresses().get(0);

        assertThat(hear(seed, A, true, A, B).get(A)).isEqualTo(first);
        assertThat(topology.members()).hasSize(2);
        assertThat(topology.member(A)).isSameAs(seed);
    }

    @Test
    void onlyAPrimaryRetiresAMemberAndNeverASeed() throws IOException {
        Member seed = seed(A);
        hear(seed, A, true, A, B, C);

        hear(topology.member(B), B, false, B);
        assertThat(topology.members()).map(Member::address).containsExactly(A, B, C);

        hear(topology.member(B), B, true, B);
        assertThat(topology.members()).map(Member::address).containsExactly(A, B);
    }

    /** The newest so far was chosen in election 5 and has version 5 of the configuration. */
    @ParameterizedTest(name = "wire version {0}, election {1}, setVersion {2}: believed {3}")
    @CsvSource({
        "25, 4, 9, false", "25, 5, 4, false", "25, 5, 5, true", "25, 6, 4, true",
        "13, 9, 4, false", "13, 4, 5, false", "13, 4, 6, true", "13, 6, 5, true"
    })
    void aStalePrimaryRetiresNobody(int wireVersion, int election, int setVersion, boolean believed)
            throws IOException {
        topology.adopt(Map.of(seed(A), primary(A, wireVersion, 5, 5, A, B, C)));

        topology.adopt(Map.of(topology.member(B), primary(B, wireVersion, election, setVersion, A, B)));

        assertThat(topology.members()).hasSize(believed ? 2 : 3);
    }

    private static Hello primary(Address me, int wireVersion, int election, int setVersion, Address... members) {
        Hello.Term term = new Hello.Term(Oid.parse("7fffffff%016x".formatted(election)), setVersion);
        return new Hello(new LinkedHashSet<>(List.of(members)), me, "rs", true, false, wireVersion, null, 0, term);
    }

    @Test
    void seedsThatAreAllThereIsReplaceTheEarlierOnes() throws IOException {
        topology.seed(List.of(topology.member(A), topology.member(B)), true);
        Address kept = topology.addresses().get(1);

        topology.seed(List.of(topology.member(B), topology.member(C)), true);

        assertThat(topology.members()).map(Member::address).containsExactly(B, C);
        assertThat(topology.addresses()).hasSize(2).startsWith(kept);
    }
}
