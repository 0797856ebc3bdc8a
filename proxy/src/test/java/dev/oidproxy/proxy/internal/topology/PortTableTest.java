package dev.oidproxy.proxy.internal.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.config.Address;
import dev.oidproxy.proxy.internal.topology.PortTable.Row;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** How the claims of several proxies become one table. */
class PortTableTest {
    private static final Address A = new Address("a.test", 27017);
    private static final Address B = new Address("b.test", 27017);
    private static final Address C = new Address("c.test", 27017);
    private static final List<Integer> SPARE = List.of(1, 2, 3, 4);

    private final PortTable table = PortTable.EMPTY.with(claims(at(A, 1)));

    private static Claims.Server at(Address name, int port) {
        return new Claims.Server(name, port, false, null);
    }

    private static Claims claims(Claims.Server... servers) {
        return new Claims(List.of(servers), Set.of(), Map.of(), Set.of(), SPARE);
    }

    private static Claims standIn(Address server, Set<Integer> refilled) {
        return new Claims(List.of(), Set.of(A), Map.of(1, server), refilled, SPARE);
    }

    @Test
    void aServerKeepsItsPortWhateverOthersClaimOrDoNotKnow() {
        assertThat(table.with(claims(at(A, 3)))).isSameAs(table);
        assertThat(table.with(claims())).isSameAs(table);
    }

    @Test
    void aNewcomerWhosePortIsTakenDoesNotDisplaceAnother() {
        PortTable next = table.with(claims(at(B, 1), at(C, 2)));

        assertThat(next.rows()).map(Row::server).containsExactly(A, C, B);
        assertThat(next.version()).isEqualTo(table.version() + 1);
    }

    @Test
    void aFixedServerWhosePortIsTakenGetsNoOther() {
        assertThat(table.with(claims(new Claims.Server(B, 1, true, null)))).isSameAs(table);
    }

    @Test
    void onlyAProxyThatHasJustChosenAStandInReplacesAnother() {
        PortTable filled = table.with(standIn(B, Set.of(1)));

        assertThat(filled.rows()).containsExactly(new Row(1, B, true, null));
        assertThat(filled.with(standIn(C, Set.of()))).isSameAs(filled);
        assertThat(filled.with(standIn(C, Set.of(1))).rows()).containsExactly(new Row(1, C, true, null));
    }
}
