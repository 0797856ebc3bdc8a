package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ToolsTest {
    private static final String ID = "6acc348d25e7f1e741141771";
    private static final String SAMPLE = "../audit/src/test/resources/format-1";

    @Test
    void inspectSplitsIdsAndOrdersTwo() {
        assertThat(Invocation.of("inspect", "ObjectId(\"" + ID + "\")", "65A1B2C3D4E5F60718293A4B")
                        .out())
                .contains("1791767693 = 2026-10-12T01:14:53Z", "25e7f1e741", "1316721", "2024-01-12T21:44:35Z")
                .contains("65a1b2c3d4e5f60718293a4b sorts first. The time decides");

        JsonNode json = Invocation.of("inspect", "--format", "JSON", ID, ID.replace("141771", "000001"))
                .json();
        assertThat(json.at("/ids/0/counter").asInt()).isEqualTo(1_316_721);
        assertThat(json.get("decidedBy").asString()).isEqualTo("counter");
    }

    @Test
    void rangeGivesBoundsAndAFilter() {
        JsonNode json = Invocation.of(
                        "range", "--from", "2026-01-01 01:00", "--zone", "Europe/Paris", "--format", "json")
                .json();
        assertThat(json.at("/filter/_id/$gte/$oid").asString()).isEqualTo("6955b9000000000000000000");
        assertThat(json.get("to").isNull()).isTrue();
    }

    @Test
    void oddsCoverBothLayouts() {
        JsonNode layouts = Invocation.of("odds", "--hosts", "1", "--processes", "2", "--format", "json")
                .json()
                .get("layouts");
        assertThat(layouts.valueStream().map(row -> row.get("sharedGenerator").asDouble()))
                .usingComparatorForType(Comparator.comparing(Double::floatValue), Double.class)
                .containsExactly(Math.pow(2, -40), 63.0 / 4_194_303, 0.0, 0.0, Math.pow(2, -24), 1.0);
    }

    @Test
    void exportFiltersAndKeepsWarningsOffTheResult() {
        Invocation export = Invocation.of("export", SAMPLE, "--ns", "*.ord*", "--outcome", "stored,failed");
        assertThat(export.status()).isEqualTo(Exit.OK);
        assertThat(export.out().lines()).hasSize(5).allMatch(line -> line.contains("shop.orders"));
        assertThat(export.err()).contains("warning: the log could not be written");
    }

    @Test
    void helpListsTheCommands() {
        assertThat(Invocation.of("--help").out()).contains("export", "inspect", "range", "odds");
        assertThat(Invocation.of("help", "range").out()).contains("--from");
        assertThat(Invocation.of().status()).isEqualTo(Exit.USAGE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            inspcet                            | 2 | did you mean inspect?
            inspect 6acc348d                   | 2 | it has 8 hex digits, not 24
            range --fron 2026-01-01            | 2 | did you mean --from?
            range                              | 2 | give --from, --to or both
            range --from 2107-01-01            | 2 | out of range
            range --from 0 --zone Mars         | 2 | is no time zone
            odds --hosts 0                     | 2 | --hosts: expected a whole number
            odds --period 30                   | 2 | --period: expected a number and a unit
            odds mongodb://u:hunter2@h         | 2 | mongodb://(hidden)@h
            export . --format xml              | 2 | expected one of json, csv but
            export absent --format csv         | 3 | absent: no such file or directory
            export pom.xml                     | 3 | holds no audit log
            """)
    void aFailureIsOneSentenceAndAStatus(String command, int status, String sentence) {
        Invocation failure = Invocation.of(command.split(" "));
        assertThat(failure.status()).isEqualTo(status);
        assertThat(failure.err()).contains(sentence).hasLineCount(1).doesNotContain("Exception");
        assertThat(failure.out()).isEmpty();
    }
}
