package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TraceTest {
    private static final String SLOW = SampleLog.slowId(55).toString();
    private static final String RIGHT = SampleLog.rightId(60).toString();
    private static final String UNKNOWN = "6b49d2000123456789000001";

    private static String log;

    @BeforeAll
    static void writeLog(@TempDir Path directory) throws IOException {
        log = SampleLog.write(directory);
    }

    @Test
    void severalIdsGetTheStoriesThatEachGetsAlone() {
        Invocation text = Invocation.of("trace", SLOW, "ObjectId(\"" + RIGHT + "\"),", SLOW, log);
        Invocation json = Invocation.of("trace", SLOW, RIGHT, log, "--format", "json");

        assertThat(text.out()).isEqualTo(alone(SLOW, "text") + System.lineSeparator() + alone(RIGHT, "text"));
        assertThat(json.out()).isEqualTo(alone(SLOW, "json") + alone(RIGHT, "json"));
        assertThat(text.status()).isEqualTo(Exit.OK);
    }

    @Test
    void oneUnknownIdAmongOthersSetsTheStatus() {
        Invocation trace = Invocation.of("trace", SLOW, UNKNOWN, RIGHT, log);

        assertThat(trace.out()).contains(UNKNOWN + " is not in the log.", SLOW, RIGHT);
        assertThat(trace.status()).isEqualTo(Exit.FOUND);
    }

    @Test
    void anIdOutsideTheSelectionIsNotCalledAbsentFromTheLog() {
        Invocation trace = Invocation.of("trace", SLOW, log, "--to", String.valueOf(SampleLog.START + 2));

        assertThat(trace.out())
                .contains(SLOW + " is not in the selected part of the log.")
                .doesNotContain("retries");
    }

    @Test
    void wrongUsageNamesItsCause() {
        assertRefused("after the ids, name an audit directory", SLOW, RIGHT);
        assertRefused("it has 23 hex digits", SLOW, RIGHT.substring(1), log);
        assertRefused("is not an ObjectId", log, SLOW);
        assertRefused("(hidden)@", "mongodb://me:secret@db.invalid/", SLOW);
        Stream<String> many = IntStream.rangeClosed(0, 100).mapToObj(round -> SampleLog.slowId(round) + "");
        assertRefused("up to 100 ids", Stream.concat(many, Stream.of(log)).toArray(String[]::new));
    }

    private static void assertRefused(String cause, String... arguments) {
        Invocation trace = Invocation.of(
                Stream.concat(Stream.of("trace"), Stream.of(arguments)).toArray(String[]::new));

        assertThat(trace.err()).contains(cause).doesNotContain("secret");
        assertThat(trace.status()).isEqualTo(Exit.USAGE);
    }

    private static String alone(String id, String format) {
        return Invocation.of("trace", id, log, "--format", format).out();
    }
}
