package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.objectid.Oid;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ReportTest {
    private static String log;

    @BeforeAll
    static void writeLog(@TempDir Path directory) throws IOException {
        log = SampleLog.write(directory);
    }

    private static List<String> kinds(JsonNode report) {
        return report.get("findings")
                .valueStream()
                .map(finding -> finding.get("kind").asString())
                .toList();
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\s+", " ");
    }

    @Test
    void theJsonHasTheFieldsThatScriptsRelyOn() {
        JsonNode report = Invocation.of("report", log, "--format", "json").json();

        assertThat(report.get("documents").asLong()).isEqualTo(400);
        assertThat(report.at("/origins/client").asLong()).isEqualTo(200);
        assertThat(report.at("/origins/server").asLong()).isEqualTo(200);
        assertThat(report.get("generators")).hasSize(2);
        assertThat(kinds(report)).containsExactly("clock_skew", "missed_by_reader", "counter_wrap", "out_of_order");
        assertThat(report.at("/findings/0/severity").asString()).isEqualTo("warning");
        assertThat(report.at("/findings/0/apps/0").asString()).isEqualTo(SampleLog.HOSTILE);
        assertThat(report.at("/findings/1/count").asLong()).isEqualTo(SampleLog.ROUNDS);
    }

    @Test
    void theTextLeadsWithTheVerdictAndNamesTheWriteThatSetsTheLag() {
        String text = Invocation.of("report", log).out();

        assertThat(oneLine(text))
                .startsWith("sync on 10.0.0.3 missed 100 of 200 documents in shop.orders since 2027-01-15 08:00:00 UTC."
                        + " The clock of =</script>")
                .contains("had to stay 4.0 s behind", "set by " + SampleLog.slowId(9), "100 from clock skew");
    }

    @Test
    void aHostileNameStaysText() {
        for (String[] command : new String[][] {
            {"report", log},
            {"report", log, "--format", "json"},
            {"report", log, "--format", "html"},
            {"trace", SampleLog.slowId(5).toString(), log},
            {"export", log},
            {"export", log, "--missed", "--format", "csv"}
        }) {
            assertThat(Invocation.of(command).out())
                    .contains("onerror")
                    .doesNotContain("\u001b", "\u202e", "\u007f", "[2J\n");
        }
        assertThat(Invocation.of("export", log, "--missed", "--format", "csv").out())
                .contains("'=</script>");
    }

    @ParameterizedTest
    @CsvSource({"info, 1", "warning, 1", "error, 0"})
    void failOnSetsTheStatus(String severity, int status) {
        assertThat(Invocation.of("report", log, "--fail-on", severity).status()).isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({
        "--ns, *.events, 200",
        "--app, shop, 300",
        "--from, 1800000008, 80",
        "--to, 2027-01-15T08:00:01Z, 40",
        "--app, nobody, 0"
    })
    void filtersChooseTheWrites(String flag, String value, long documents) {
        assertThat(Invocation.of("report", log, flag, value, "--format", "json")
                        .json()
                        .get("documents")
                        .asLong())
                .isEqualTo(documents);
    }

    @Test
    void aLogWithoutItsEndIsAGap(@TempDir Path directory) throws IOException {
        SampleLog.write(directory);
        try (Stream<Path> files = Files.list(directory)) {
            Path file = files.filter(path -> path.toString().endsWith(".jsonl"))
                    .findAny()
                    .orElseThrow();
            List<String> lines = Files.readAllLines(file);
            Files.write(file, lines.subList(0, lines.size() - 2));
        }

        assertThat(kinds(Invocation.of("report", directory.toString(), "--format", "json")
                        .json()))
                .contains("audit_gap");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "json", "html"})
    void aClosedPipeKeepsTheStatusAndAFullDiskIsNamed(String format, @TempDir Path directory) throws IOException {
        // Enough generators to fill any buffer while the report is being written.
        List<String> ids = IntStream.range(0, 200)
                .mapToObj(i -> Oid.of(SampleLog.START, (i / 2 + 1L) << 24, 0).toString())
                .toList();
        String file = Files.write(directory.resolve("ids.txt"), ids).toString();
        String[] command = {"report", "--ids", file, "--format", format, "--fail-on", "error"};

        assertThat(failingWith(new StandardOutput.Closed(), command)).isEqualTo(new Invocation(Exit.FOUND, "", ""));
        assertThat(failingWith(new IOException("no space"), command))
                .isEqualTo(new Invocation(Exit.COULD_NOT_RUN, "", "oidproxy: no space" + System.lineSeparator()));
    }

    /** As {@link StandardOutput} fails: once, and through the {@code PrintWriter}. */
    private static Invocation failingWith(IOException failure, String... command) {
        OutputStream broken = new OutputStream() {
            private boolean failed;

            @Override
            public void write(int value) {
                if (!failed) {
                    failed = true;
                    throw new UncheckedIOException(failure);
                }
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                write(0);
            }
        };
        StringWriter err = new StringWriter();
        int status = Main.run(new PrintWriter(broken, true, StandardCharsets.UTF_8), new PrintWriter(err), command);
        return new Invocation(status, "", err.toString());
    }

    @Test
    void aListIsReadFromAFileOrStandardInput(@TempDir Path directory) throws IOException {
        String twice = SampleLog.slowId(1) + "\n" + SampleLog.slowId(1) + "\n";
        Path file = Files.writeString(directory.resolve("ids.txt"), twice);
        Invocation fromFile = Invocation.of("report", "--ids", file.toString(), "--fail-on", "error");
        InputStream in = System.in;
        try {
            System.setIn(new ByteArrayInputStream(twice.getBytes(StandardCharsets.UTF_8)));
            assertThat(Invocation.of("report", "--ids", "-", "--format", "json")
                            .json()
                            .get("findings"))
                    .isEqualTo(Invocation.of("report", "--ids", file.toString(), "--format", "json")
                            .json()
                            .get("findings"));
        } finally {
            System.setIn(in);
        }
        assertThat(fromFile.status()).isEqualTo(Exit.FOUND);
        assertThat(fromFile.out()).contains("duplicate_id");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "report",
                "report dir --ids file",
                "report --ids file --app a",
                "report dir --from soon",
                "report dir --from 1800000000000",
                "report dir --from 2026-02-01 --to 2026-01-01"
            })
    void wrongUsageIsRefused(String line) {
        assertThat(Invocation.of(line.split(" ")).status()).isEqualTo(Exit.USAGE);
    }

    @Test
    void traceTellsWhatOvertookAnIdAndWhichPollPassedIt() {
        String text = oneLine(
                Invocation.of("trace", SampleLog.slowId(55).toString(), log).out());

        assertThat(text)
                .contains(
                        "The client",
                        "10.0.0.2:4000",
                        "stored",
                        "overtaken by 26 higher ids. The first was " + SampleLog.rightId(30),
                        "Certainly, by sync at 10.0.0.3:4000",
                        "ids above " + SampleLog.rightId(30),
                        "clock_skew");
    }

    @ParameterizedTest
    @CsvSource({"5e5e5e5e5e, server, 0", "9c00000001, proxy, 0", "a0000000a0, , 1", "0123456789, , 1"})
    void traceAttributesAnIdThatIsNotInTheLog(String generator, String origin, int status) {
        Invocation trace = Invocation.of(
                "trace", Long.toHexString(SampleLog.START + 1) + generator + "123456", log, "--format", "json");

        assertThat(trace.json().get("origin").stringValue(null)).isEqualTo(origin);
        assertThat(trace.status()).isEqualTo(status);
    }

    @Test
    void progressIsDrawnOnlyOnATerminalAndThenWiped() {
        for (boolean terminal : new boolean[] {true, false}) {
            StringWriter err = new StringWriter();
            try (Progress progress = new Progress(new PrintWriter(err), terminal)) {
                progress.accept(0.5);
            }
            assertThat(err.toString()).matches(terminal ? "\rReading \\[#+ +] 50%\r +\r" : "");
        }
    }
}
