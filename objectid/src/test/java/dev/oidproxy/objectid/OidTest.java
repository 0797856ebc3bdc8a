package dev.oidproxy.objectid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OidTest {
    private static final Oid ID = Oid.parse("6acc348d25e7f1e741141771");

    @Test
    void anIdHasThreeParts() {
        assertThat(ID.time()).isEqualTo("2026-10-12T01:14:53Z");
        assertThat(Oid.generatorHex(ID.generator())).isEqualTo("25e7f1e741");
        assertThat(ID.counter()).isEqualTo(1_316_721);
        assertThat(Oid.of(1_791_767_693, 0x25e7f1e741L, 1_316_721)).isEqualTo(ID);
        assertThat(LegacyReading.of(ID)).isEqualTo(new LegacyReading("25e7f1", 0xe741));
    }

    @Test
    void timesAreRightPast2038AndUpTo2106() {
        assertThat(Oid.parse("80000000" + "0".repeat(16)).time()).isEqualTo("2038-01-19T03:14:08Z");
        assertThat(Oid.parse("f".repeat(24)).time()).isEqualTo("2106-02-07T06:28:15Z");
        assertThatThrownBy(() -> Oid.firstOf(Oid.MAX_SECONDS + 1)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void idsSortAsTheirHexDoes() {
        Random random = new Random(1);
        List<Oid> ids = Stream.generate(() -> new Oid((long) random.nextInt(4) << 30, random.nextLong()))
                .limit(2000)
                .sorted()
                .toList();

        assertThat(ids.stream().map(Oid::toString).toList()).isSorted();
        assertThat(ids).allMatch(id -> Oid.parse(id.toString()).equals(id));
    }

    @Test
    void theCounterWrapsWithoutTouchingTheGenerator() {
        assertThat(Oid.of(5, 9, Oid.MAX_COUNTER).plus(2)).isEqualTo(Oid.of(5, 9, 1));
    }

    @Test
    void theFirstPartThatDiffersDecidesTheOrder() {
        assertThat(IdOrder.of(Oid.of(2, 0, 0), Oid.of(1, 9, 9)))
                .isEqualTo(new IdOrder(Oid.of(1, 9, 9), Oid.of(2, 0, 0), IdOrder.Part.TIME));
        assertThat(IdOrder.of(Oid.of(1, 1, 9), Oid.of(1, 2, 0)).decidedBy()).isEqualTo(IdOrder.Part.GENERATOR);
        assertThat(IdOrder.of(ID, ID.plus(1)).decidedBy()).isEqualTo(IdOrder.Part.COUNTER);
        assertThat(IdOrder.of(ID, ID).decidedBy()).isEqualTo(IdOrder.Part.NOTHING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"%S", " %s\r", "\"%s\",", "ObjectId(\"%s\")", "ObjectID('%s')", "{ \"$oid\" : \"%s\" }"})
    void usualSpellingsAreRead(String spelling) {
        assertThat(IdText.parse(spelling.formatted(ID))).contains(ID);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "%s0", "0%s", "%1$s,%1$s", "x%s", "6acc348d25e7f1e74114177g"})
    void anythingElseIsNot(String spelling) {
        assertThat(IdText.parse(spelling.formatted(ID))).isEmpty();
    }
}
