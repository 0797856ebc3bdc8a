package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Lists.alarms;
import static dev.oidproxy.audit.analysis.Lists.count;
import static dev.oidproxy.audit.analysis.Lists.only;
import static dev.oidproxy.audit.analysis.Lists.recorded;
import static dev.oidproxy.audit.analysis.Lists.review;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.analysis.Finding.Kind;
import dev.oidproxy.objectid.Oid;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams recorded from real drivers and servers, as they were made, sorted by id, and mixed with each other. */
class RecordedStreamsTest {
    private static final List<String> HEALTHY = List.of(
            "pymongo",
            "node-bson7",
            "node-bson4",
            "node-bson1",
            "mongoose-subdocs",
            "java5",
            "java3-legacy",
            "java2-legacy",
            "go-v1",
            "ruby-bson4",
            "libbson",
            "mongod",
            "pymongo-fork",
            "libbson-fork",
            "node-bson7-workers",
            "node-bson1-pid1",
            "java5-pool-arrival",
            "mongod-concurrent",
            "java5-threads",
            "pymongo-threads-counter-order",
            "java5-backfill",
            "node-bson7-2038");
    private static final List<String> WRAPPING = List.of(
            "pymongo-wrap",
            "node-bson7-wrap",
            "java5-wrap",
            "java3-legacy-wrap",
            "libbson-wrap",
            "php-wrap",
            "node-bson1-wrap",
            "node-bson6-wrap",
            "java2-legacy-wrap");

    static List<String> healthy() {
        return HEALTHY;
    }

    static List<String> wrapping() {
        return WRAPPING;
    }

    private static List<Summary> asMadeAndSorted(String name) {
        return List.of(review(recorded(name)), review(Lists.sorted(recorded(name))));
    }

    @ParameterizedTest
    @MethodSource("healthy")
    void aHealthyStreamRaisesNoAlarmAndNoWrap(String name) {
        assertThat(asMadeAndSorted(name)).allSatisfy(summary -> {
            assertThat(alarms(summary)).isEmpty();
            assertThat(count(summary, Kind.COUNTER_WRAP)).isZero();
        });
    }

    @ParameterizedTest
    @MethodSource("wrapping")
    void aWrapCountsOnceAndSaysWhetherItInvertedOrder(String name) {
        assertThat(asMadeAndSorted(name)).allSatisfy(summary -> {
            assertThat(alarms(summary)).isEmpty();
            assertThat(only(summary, Kind.COUNTER_WRAP).count()).isEqualTo(1);
            assertThat(only(summary, Kind.COUNTER_WRAP).details()).containsEntry("inverted", !name.startsWith("java2"));
        });
    }

    @ParameterizedTest
    @CsvSource({
        "node-bson6-snapshot-clones, CLONED_GENERATOR DUPLICATE_ID",
        "java3-legacy-pid1-twins, CLONED_GENERATOR",
        "java5-full-lap, DUPLICATE_ID",
        "pymongo-clock-back, CLOCK_STEP",
        "node-bson7-2106, CLOCK_STEP"
    })
    void eachFaultIsFoundAndNoOther(String name, String expected) {
        List<Kind> kinds = Stream.of(expected.split(" ")).map(Kind::valueOf).toList();
        List<Oid> amongHealthy = Lists.mixed(
                List.of(recorded(name), recorded("pymongo-fork"), recorded("java5-backfill")), 5, new Random(1));

        assertThat(asMadeAndSorted(name)).allSatisfy(summary -> {
            assertThat(alarms(summary)).isEqualTo(kinds);
            assertThat(count(summary, Kind.COUNTER_WRAP)).isZero();
        });
        assertThat(alarms(review(amongHealthy))).isEqualTo(kinds);
    }

    @Test
    void faultsAreCountedAndMeasured() {
        assertThat(count(review(recorded("node-bson6-snapshot-clones")), Kind.DUPLICATE_ID))
                .isEqualTo(978);
        assertThat(count(review(recorded("java5-full-lap")), Kind.DUPLICATE_ID)).isEqualTo(500);
        assertThat(only(review(recorded("pymongo-clock-back")), Kind.CLOCK_STEP).details())
                .containsEntry("stepSeconds", -30L);
        assertThat(only(review(recorded("node-bson7-2106")), Kind.CLOCK_STEP).evidence())
                .contains("2106");
    }

    @ParameterizedTest
    @CsvSource({
        "java5-pool-arrival, OVERTAKEN, 349",
        "mongod-concurrent, OVERTAKEN, 210",
        "java5-threads, OVERTAKEN, 1",
        "pymongo-wrap, WRAP, 500",
        "java5-backfill, OLD_IDS, 1000"
    })
    void lateIdsHaveTheirTrueCause(String name, LateCause cause, long late) {
        Summary.NamespaceRow row = review(recorded(name)).namespaces().get(0);

        assertThat(row.lateByCause()).containsEntry(cause, late);
        assertThat(row.late()).isEqualTo(late);
    }

    @Test
    void bytesDrawnAnewForEveryIdAreOneLegacyGenerator() {
        Summary summary = review(recorded("node-bson1-pid1"));

        assertThat(summary.generators())
                .singleElement()
                .satisfies(row -> assertThat(row.count()).isEqualTo(2000));
        assertThat(only(summary, Kind.LEGACY_LAYOUT).subject()).isEqualTo("5acc25xxxx");
    }

    @Test
    void oneGeneratorAloneIsNotCalledLegacy() {
        assertThat(review(recorded("ruby-bson4")).findings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 20, 5000})
    void allHealthyStreamsTogetherRaiseNoAlarm(int burst) {
        List<Oid> ids = Lists.mixed(
                Stream.concat(HEALTHY.stream(), WRAPPING.stream())
                        .map(Lists::recorded)
                        .toList(),
                burst,
                new Random(burst));

        for (Summary summary : List.of(review(ids), review(Lists.sorted(ids)))) {
            assertThat(alarms(summary)).isEmpty();
            assertThat(count(summary, Kind.COUNTER_WRAP)).isEqualTo(WRAPPING.size());
        }
    }
}
