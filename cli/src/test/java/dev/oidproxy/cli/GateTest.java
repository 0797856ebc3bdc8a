package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The sample log has the warnings clock_skew and missed_by_reader, and the notes counter_wrap and out_of_order. */
class GateTest {
    private static String log;

    @BeforeAll
    static void writeLog(@TempDir Path directory) throws IOException {
        log = SampleLog.write(directory);
    }

    private static Invocation report(String options) {
        return Invocation.of(Stream.concat(Stream.of("report", log), Stream.of(options.split(" ")))
                .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --fail-on missed_by_reader | 1
            --fail-on Missed-By-Reader | 1
            --fail-on WARNING | 1
            --fail-on duplicate_id | 0
            --fail-on error,counter_wrap | 1
            --fail-on counter_wrap --fail-on error | 1
            --fail-on warning --ignore clock_skew | 1
            --fail-on warning --ignore clock_skew --ignore missed_by_reader | 0
            --fail-on warning --ignore clock_skew,missed_by_reader | 0
            --fail-on missed_by_reader --ignore missed_by_reader:sync | 0
            --fail-on missed_by_reader --ignore missed_by_reader:shop.* | 0
            --fail-on missed_by_reader --ignore missed_by_reader:sync?on?10.0.0.3 | 0
            --fail-on missed_by_reader --ignore missed_by_reader:shop.events | 1
            --fail-on missed_by_reader --ignore missed_by_reader:shop | 1
            --fail-on missed_by_reader --ignore clock_skew:shop.orders | 1
            --fail-on clock_skew --ignore clock_skew:b0000000b0 | 0
            --fail-on clock_skew --ignore clock_skew:*onerror* | 0
            --fail-on clock_skew --ignore clock_skew:a0000000a0 | 1
            --ns typo.* --fail-on warning | 1
            --ns typo.* --fail-on error | 0
            --ns shop.events --fail-on warning | 0
            --ns shop.events --require-documents | 0
            --from 2030-01-01 --fail-on warning | 0
            --from 2030-01-01 --require-documents | 1
            """)
    void setsTheStatus(String options, int status) {
        Invocation report = report(options);

        assertThat(report.status()).as(report.err() + report.out()).isEqualTo(status);
    }

    @Test
    void anIgnoredFindingIsListedApart() {
        JsonNode report = report("--ignore clock_skew --format json").json();

        assertThat(report.get("findings").findValuesAsString("kind"))
                .isNotEmpty()
                .doesNotContain("clock_skew");
        assertThat(report.get("ignored").findValuesAsString("kind")).containsExactly("clock_skew");
    }

    @ParameterizedTest
    @CsvSource({
        "--fail-on missed, missed_by_reader",
        "--ignore warning, is not a kind of finding",
        "--ignore clock_skew:, has no subject"
    })
    void aMistypedRuleIsRefusedBeforeAnythingIsRead(String options, String words) {
        Invocation report = report(options);

        assertThat(report.status()).isEqualTo(Exit.USAGE);
        assertThat(report.out()).isEmpty();
        assertThat(report.err()).contains(words).doesNotContain("Exception");
    }
}
