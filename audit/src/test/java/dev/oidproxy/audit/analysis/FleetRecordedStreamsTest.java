package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Lists.recorded;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The recorded streams, split over the members of a fleet. */
class FleetRecordedStreamsTest {
    static Stream<String> withoutClones() {
        return Stream.of(
                        RecordedStreamsTest.healthy(),
                        RecordedStreamsTest.wrapping(),
                        List.of("java5-full-lap", "pymongo-clock-back", "node-bson7-2106"))
                .flatMap(List::stream);
    }

    /** Arrival times were not recorded. The ids are redated to now, and arrive evenly over the seconds that they took. */
    private static Members play(List<Oid> ids, int count, double pause, IntUnaryOperator memberOfLine) {
        Members members = new Members(count, pause);
        long shift = Lists.START + 1 - ids.get(0).seconds();
        for (int i = 0; i < ids.size(); i++) {
            Oid id = new Oid(
                    (ids.get(i).seconds() + shift) & 0xffffffffL, ids.get(i).tail());
            members.send(1.9 + i * 0.002, memberOfLine.applyAsInt(i), id);
        }
        return members.play();
    }

    @ParameterizedTest
    @MethodSource("withoutClones")
    void noSplitOfAStreamWithoutClonesRaisesAnAlarm(String name) {
        List<Oid> ids = recorded(name);
        Random random = new Random(name.hashCode());
        List<IntUnaryOperator> splits = List.of(
                line -> random.nextInt(3),
                line -> line % 2,
                line -> line / 100 % 3,
                line -> 3 * line / ids.size(),
                line -> 2 * line / ids.size());

        for (IntUnaryOperator split : splits) {
            assertThat(play(ids, 3, 0.2, split).alarmed()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "node-bson6-snapshot-clones, 0.2, the same counter values",
        "node-bson6-snapshot-clones, 60, the same counter values",
        "java3-legacy-pid1-twins, 0.2, two counters",
        "java3-legacy-pid1-twins, 60, two counters"
    })
    void clonesBehindAMemberEachAreFoundOnBoth(String name, double pause, String sign) throws IOException {
        List<String> labels = Files.readAllLines(Path.of("src/test/resources/id-streams", name + ".labels"));
        List<Oid> ids = recorded(name);

        Members members = play(ids, 3, pause, line -> labels.get(line).equals("A") ? 0 : 1);

        assertThat(members.alarmedByOthers()).containsExactly(0, 1);
        for (int member = 0; member < 2; member++) {
            String other = Members.name(1 - member);
            assertThat(members.get(member).findings(Finding.Kind.CLONED_GENERATOR))
                    .isEqualTo(1);
            assertThat(members.clones(member)).singleElement().satisfies(finding -> {
                assertThat(finding.subject())
                        .isEqualTo(Oid.generatorHex(ids.get(0).generator()));
                assertThat(finding.headline()).contains("shop", other);
                assertThat(finding.evidence()).contains(sign, other);
                assertThat(finding.details()).containsEntry("members", List.of(other));
                assertThat(finding.examples()).isNotEmpty();
            });
        }
    }
}
