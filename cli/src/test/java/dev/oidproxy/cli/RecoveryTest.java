package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Picking documents from logs and files, with no server. */
class RecoveryTest {
    private static final String ORDERS = "shop.orders";

    @TempDir
    static Path directory;

    private static String log;

    @BeforeAll
    static void writeLog() throws IOException {
        log = SampleLog.write(directory.resolve("log"));
    }

    private static List<String> ids(IntFunction<Oid> writer, int from, int to) {
        return IntStream.range(from, to).mapToObj(writer).map(Oid::toString).toList();
    }

    @SafeVarargs
    private static String file(List<String>... ids) throws IOException {
        Path file = Files.createTempFile(directory, "ids", ".txt");
        for (List<String> some : ids) {
            Files.write(file, some, StandardOpenOption.APPEND);
        }
        return file.toString();
    }

    private static List<String> column(List<JsonNode> rows, String name) {
        return rows.stream().map(row -> row.get(name).asString()).toList();
    }

    @Test
    void theSlowClocksDocumentsAreAtRisk() {
        Invocation run = Invocation.of("export", log, "--at-risk", "--ns", ORDERS);

        assertThat(column(run.rows(), "id")).isEqualTo(ids(SampleLog::slowId, 0, SampleLog.ROUNDS));
        assertThat(column(run.rows(), "late")).containsOnly("certain");
        assertThat(column(run.rows(), "cause")).containsOnly("slow_clock");
        assertThat(column(run.rows(), "overtakenBy")).isEqualTo(ids(SampleLog::rightId, 0, SampleLog.ROUNDS));
        assertThat(run.err()).contains("Of 200 documents, 100 became visible after a higher id, and 0 more");
    }

    @Test
    void anotherApplicationsIdsStillOvertakeThoseThatAreSelected() {
        String from = Long.toString(SampleLog.START + 2);
        String to = Long.toString(SampleLog.START + 3);
        for (String pick : List.of("--at-risk", "--missed")) {
            Invocation run = Invocation.of("export", log, pick, "--app", "=<*", "--from", from, "--to", to);

            assertThat(column(run.rows(), "id")).as(pick).isEqualTo(ids(SampleLog::slowId, 20, 30));
        }
        assertThat(column(
                        Invocation.of("export", log, "--app", "shop", "--ns", ORDERS, "--to", from)
                                .rows(),
                        "id"))
                .isEqualTo(ids(SampleLog::rightId, 0, 20));
    }

    @Test
    void aReaderIsChosenByItsNameAndAWrongNameIsTold() {
        assertThat(Invocation.of("export", log, "--missed", "--reader", "sync").rows())
                .hasSize(100);
        assertThat(Invocation.of("export", log, "--missed", "--reader", "s* on 10.0.0.3")
                        .rows())
                .hasSize(100);

        JsonNode finding = Invocation.of("report", log, "--format", "json").finding("missed_by_reader");
        assertThat(Invocation.advised(finding, 0).rows()).hasSize(100);

        Invocation wrong = Invocation.of("export", log, "--missed", "--reader", "snyc");
        assertThat(wrong.out()).isEmpty();
        assertThat(wrong.err()).contains("warning: no reader named snyc");
    }

    @Test
    void eachDocumentThatACopyLacksHasItsCause() throws IOException {
        String copy =
                file(ids(SampleLog::rightId, 6, 90), ids(SampleLog::slowId, 2, 100), ids(SampleLog::rightId, 0, 5));

        Invocation run = Invocation.of("export", log, "--missed", "--copy", copy, "--ns", ORDERS, "--fail-on", "error");

        assertThat(run.status()).isEqualTo(Exit.FOUND);
        assertThat(run.rows().stream()
                        .map(row -> row.get("id").asString() + " "
                                + row.get("cause").asString()))
                .containsExactlyElementsOf(Stream.of(
                                ids(SampleLog::slowId, 0, 2).stream().map(id -> id + " slow_clock"),
                                Stream.of(SampleLog.rightId(5) + " unexplained"),
                                ids(SampleLog::rightId, 90, 100).stream().map(id -> id + " newer"))
                        .flatMap(some -> some)
                        .toList());

        JsonNode finding = Invocation.of("report", log, "--copy", copy, "--ns", ORDERS, "--format", "json")
                .finding("missing_from_copy");
        assertThat(finding.get("count").asInt()).isEqualTo(13);
        assertThat(finding.at("/details/causes").toString())
                .isEqualTo("{\"newer\":10,\"slow_clock\":2,\"unexplained\":1}");
        assertThat(Invocation.advised(finding, 0).out()).isEqualTo(run.out());
    }

    @Test
    void aWholeCopyIsSaidToBeWhole() throws IOException {
        String copy = file(ids(SampleLog::slowId, 0, 100), ids(SampleLog::rightId, 0, 100));

        Invocation run = Invocation.of("report", log, "--copy", copy, "--ns", ORDERS, "--fail-on", "missing_from_copy");

        assertThat(run.status()).isEqualTo(Exit.OK);
        assertThat(run.out()).containsIgnoringWhitespaces("The copy has all 200 documents of shop.orders");
    }

    @Test
    void idsThatTheLogDoesNotKnowAreNotTakenAsCopied() throws IOException {
        Invocation run = Invocation.of("export", log, "--copy", file(), "--ns", "shop.events");

        assertThat(run.err()).contains("Not compared with the copy: 200 documents of shop.events");
    }

    @Test
    void aListsOrderStandsInForTimesAndThatIsSaid() throws IOException {
        String list = file(ids(SampleLog::rightId, 0, 3), ids(SampleLog::slowId, 0, 1), ids(SampleLog::rightId, 3, 5));

        Invocation run = Invocation.of("export", "--ids", list, "--at-risk");

        assertThat(column(run.rows(), "id")).isEqualTo(ids(SampleLog::slowId, 0, 1));
        assertThat(run.err()).contains("no commit times");
        assertThat(Invocation.advised(
                                Invocation.of("report", "--ids", list, "--format", "json")
                                        .finding("out_of_order"),
                                0)
                        .out())
                .isEqualTo(run.out());
    }

    @Test
    void twoFilesOfMoreIdsThanAreSortedInMemoryAreCompared() throws IOException {
        IntFunction<Oid> scattered = n -> Oid.of(SampleLog.START + n * 7919L % 1000, 5, n);

        Invocation run = Invocation.of(
                "export",
                "--ids",
                file(ids(scattered, 0, 120_000)),
                "--copy",
                file(ids(scattered, 50, 120_000), ids(scattered, 0, 40)));

        assertThat(column(run.rows(), "id")).containsExactlyInAnyOrderElementsOf(ids(scattered, 40, 50));
    }

    @Test
    void aFilterThatMatchesNothingIsAWarning() {
        Invocation run = Invocation.of("export", log, "--ns", "typo.*", "--fail-on", "warning");

        assertThat(run.status()).isEqualTo(Exit.FOUND);
        assertThat(run.err()).contains("no document is in what was selected");
    }

    @ParameterizedTest
    @CsvSource({
        "export LOG --at-risk --missed, give one of them",
        "export LOG --reader sync, --reader goes with --missed",
        "export LOG --copy-ns a.b, add --copy",
        "export LOG --documents, needs the connection string",
        "export LOG --documents me:secret@db, is not a connection string",
        "export LOG --documents env:PATH --format csv, would lose the types",
        "export LOG --copy FILE, name one with --ns",
        "export LOG --copy FILE --copy-ns a.b, leave out --copy-ns",
        "export LOG --copy FILE --ns typo.x, nothing to compare",
        "export --ids FILE --missed, add --copy",
        "export --ids - --copy -, only one",
        "export --ids mongodb://me:secret@db, takes a file",
        "report --ids FILE --ns a.b, leave out --ns"
    })
    void wrongUsageNamesTheWayOut(String line, String expected) throws IOException {
        String file = file(ids(SampleLog::rightId, 0, 3));

        Invocation run = Invocation.of(Stream.of(line.split(" "))
                .map(word -> word.equals("LOG") ? log : word.equals("FILE") ? file : word)
                .toArray(String[]::new));

        assertThat(run.status()).as(run.err()).isEqualTo(Exit.USAGE);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).hasLineCount(1).contains(expected).doesNotContain("secret");
    }
}
