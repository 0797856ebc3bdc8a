package dev.oidproxy.objectid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdRangeTest {
    private static Instant time(String text) {
        return TimeText.parse(text, ZoneOffset.UTC);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-01-01",
                "2026/1/1",
                " 2026-01-01 0:00 ",
                "2026-01-01t00:00:00.000z",
                "2026-01-01 00:00:00 UTC",
                "2026-01-01T02:00+02:00",
                "2025-12-31 18:30:00 -0530",
                "1767225600",
                "1767225600.9"
            })
    void theNewYearInAnySpelling(String text) {
        assertThat(IdRange.between(time(text), null).from()).hasToString("6955b9000000000000000000");
    }

    @ParameterizedTest
    @CsvSource({
        "01/02/2026, cannot read",
        "2026-02-30, no such time",
        "2026-01-01T25:00, no such time",
        "20260101, could be a date",
        "1969-12-31, out of range",
        "2106-02-07T06:28:16Z, out of range",
        "1767225600000, milliseconds"
    })
    void doubtfulAndImpossibleTimesAreRefused(String text, String reason) {
        assertThatThrownBy(() -> IdRange.between(time(text), null)).hasMessageContaining(reason);
    }

    @Test
    void aZoneAppliesOnlyWithoutAnOffsetAndNotWhileItsClocksChange() {
        ZoneId paris = ZoneId.of("Europe/Paris");
        assertThat(TimeText.parse("2026-07-01", paris)).isEqualTo("2026-06-30T22:00:00Z");
        assertThat(TimeText.parse("2026-07-01T00:00Z", paris)).isEqualTo("2026-07-01T00:00:00Z");
        assertThatThrownBy(() -> TimeText.parse("2026-10-25 02:30", paris)).hasMessageContaining("comes twice");
    }

    @Test
    void fractionsWidenTheRangeAndAnEmptyOneIsRefused() {
        assertThat(IdRange.between(time("@1.5"), time("@2.5"))).isEqualTo(new IdRange(Oid.firstOf(1), Oid.firstOf(3)));
        assertThatThrownBy(() -> IdRange.between(time("@2"), time("@2"))).hasMessageContaining("empty");
    }

    @Test
    void filtersLeaveOutAnOpenEnd() {
        IdRange range = IdRange.between(null, time("2026-01-01"));
        assertThat(range.shellFilter()).isEqualTo("{_id: {$lt: ObjectId(\"6955b9000000000000000000\")}}");
        assertThat(range.jsonFilter()).isEqualTo("{\"_id\": {\"$lt\": {\"$oid\": \"6955b9000000000000000000\"}}}");
    }
}
