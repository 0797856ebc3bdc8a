package dev.oidproxy.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A real log, as it was written and as packers, logrotate, log shippers and accidents leave it. */
class HandledLogTest {
    private static final List<List<String>> COMMANDS = List.of(
            List.of("export", "--fail-on", "warning"),
            List.of("export", "--missed", "--fail-on", "warning"),
            List.of("report", "--format", "json"),
            List.of("trace", ReleasedLog.LOST.get(0)));
    private static final byte[] XZ = HexFormat.of().parseHex("fd377a585a000004e6d6b446");

    @TempDir
    Path directory;

    @Test
    void theLogOfTheReleaseOpensWhole() throws IOException {
        String log = ReleasedLog.DIRECTORY.toString();
        Invocation export = Invocation.of("export", log, "--fail-on", "info");
        assertThat(export.status()).isEqualTo(Exit.OK);
        assertThat(export.err()).isEmpty();
        assertThat(export.out().lines()).hasSize(31).isEqualTo(Files.readAllLines(ReleasedLog.EXPORT));

        var report = Invocation.of("report", log, "--format", "json").json();
        assertThat(report.at("/outcomes/stored").asInt()).isEqualTo(27);
        assertThat(report.at("/outcomes/aborted").asInt()).isEqualTo(4);
        assertThat(report.get("findings").findValuesAsString("kind"))
                .containsOnly("clock_skew", "missed_by_reader", "out_of_order");
        assertThat(TestCli.output("export", log, "--missed", "--format", "csv")
                        .lines()
                        .skip(1))
                .map(row -> row.split(",")[0])
                .isEqualTo(ReleasedLog.LOST);
    }

    static Stream<Named<IOConsumer<List<Path>>>> harmless() {
        return Stream.of(
                named("zstd", files -> replace(files.subList(0, 3), ".zst", Zstd::compress)),
                named("zstd, gzip and plain", files -> {
                    replace(files.subList(0, 1), ".zst", Zstd::compress);
                    replace(files.subList(2, 4), ".gz", HandledLogTest::gzip);
                }),
                named("UTF-16", files -> replace(files, "", all -> new String(all, UTF_8).getBytes(UTF_16))),
                named("packed under a plain name", files -> replace(files, "", Zstd::compress)),
                named("short beside its gzip", files -> cutBeside(files.get(0), ".gz", HandledLogTest::gzip)),
                named("short beside its zstd", files -> cutBeside(files.get(2), ".zst", Zstd::compress)),
                named("half packed", files -> {
                    Files.write(beside(files.get(0), ".gz"), half(gzip(Files.readAllBytes(files.get(0)))));
                    Files.write(beside(files.get(1), ".zst"), half(Zstd.compress(Files.readAllBytes(files.get(1)))));
                    Files.createFile(beside(files.get(2), ".zst"));
                    Files.write(beside(files.get(3), ".part"), Arrays.copyOf(Files.readAllBytes(files.get(3)), 30));
                }),
                named("logrotate", files -> {
                    replace(files.subList(0, 1), ".2.gz", HandledLogTest::gzip);
                    replace(files.subList(1, 3), ".1", same -> same);
                    replace(files.subList(3, 5), "-20261226", same -> same);
                    Files.createFile(files.get(0));
                    Files.createFile(files.get(3));
                }),
                named("copytruncate", files -> {
                    String whole = Files.readString(files.get(0));
                    int cut = whole.indexOf('\n', 2000) + 1;
                    Files.writeString(beside(files.get(0), ".1"), whole.substring(0, cut));
                    Files.writeString(files.get(0), "\0".repeat(3 << 20) + whole.substring(cut));
                }),
                named("joined, in the first file", files -> Files.write(files.get(0), take(files))),
                named("interleaved", files -> Files.write(shipped(files, ""), byTime(take(files)))),
                named("interleaved across rotated files", files -> {
                    List<String> lines = byTime(take(files));
                    Files.write(shipped(files, ".2.gz"), gzip(text(lines.subList(0, 20))));
                    Files.write(shipped(files, ".1"), lines.subList(15, lines.size()));
                    Files.createFile(shipped(files, ""));
                }),
                named(
                        "every line twice",
                        files -> Files.write(
                                shipped(files, ""),
                                take(files).stream()
                                        .flatMap(it -> Stream.of(it, it))
                                        .toList())),
                named("newest first", files -> {
                    List<String> lines = byTime(take(files));
                    Collections.reverse(lines);
                    Files.write(shipped(files, ""), lines);
                }),
                named("joined on Windows", files -> {
                    StringBuilder all = new StringBuilder();
                    for (Path file : files) {
                        all.append('\ufeff').append(Files.readString(file).replace("\n", "\r\n\r\n"));
                    }
                    Files.writeString(shipped(files, ""), all);
                }),
                named(
                        "a shipper's field first",
                        files -> Files.write(
                                shipped(files, ""),
                                take(files).stream()
                                        .map(it -> "{\"host\": \"a\", " + it.substring(1))
                                        .toList())));
    }

    @ParameterizedTest
    @MethodSource
    void harmless(IOConsumer<List<Path>> handling) throws IOException {
        handling.accept(ReleasedLog.copyTo(directory));
        for (List<String> command : COMMANDS) {
            assertThat(run(command, directory)).isEqualTo(run(command, ReleasedLog.DIRECTORY));
        }
    }

    static Stream<Named<IOFunction<byte[], byte[]>>> standardInput() {
        return Stream.of(
                named("plain", same -> same), named("gzip", HandledLogTest::gzip), named("zstd", Zstd::compress));
    }

    /** As from {@code cat}, with a pause after each file. */
    @ParameterizedTest
    @MethodSource
    void standardInput(IOFunction<byte[], byte[]> packing) throws IOException {
        List<Path> files = ReleasedLog.copyTo(directory);
        InputStream before = System.in;
        try {
            for (List<String> command : COMMANDS) {
                List<InputStream> parts = new ArrayList<>();
                for (Path file : files) {
                    parts.add(new ByteArrayInputStream(packing.apply(Files.readAllBytes(file))));
                }
                System.setIn(new SequenceInputStream(Collections.enumeration(parts)));
                assertThat(run(command, Path.of("-"))).isEqualTo(run(command, directory));
            }
        } finally {
            System.setIn(before);
        }
    }

    /** Each harms the two files of the poller's proxy, so that no hole in the numbers gives it away. */
    static Stream<Arguments> harmful() {
        return Stream.of(
                harm("is empty", files -> replace(files, "", all -> new byte[0])),
                harm("packed with xz", files -> replace(files, ".xz", all -> XZ)),
                harm("zstd data is damaged", files -> replace(files, ".zst", all -> half(Zstd.compress(all)))),
                harm("not the JSON", files -> replace(files, "", all -> Arrays.copyOf(all, 30))),
                harm("levels deep", files -> {
                    for (Path file : files) {
                        Path deep = Files.createDirectories(file.resolveSibling("a/b/c"));
                        Files.move(file, deep.resolve(file.getFileName()));
                    }
                }),
                harm("link to nothing", files -> {
                    for (Path file : files) {
                        Files.delete(file);
                        Files.createSymbolicLink(file, file.resolveSibling("gone"));
                    }
                }));
    }

    @ParameterizedTest
    @MethodSource
    void harmful(String words, IOConsumer<List<Path>> harm) throws IOException {
        List<Path> files = ReleasedLog.copyTo(directory).subList(3, 5);
        String[] names = files.stream().map(it -> it.getFileName().toString()).toArray(String[]::new);
        harm.accept(files);

        assertThat(run(COMMANDS.get(2), directory).json().get("findings"))
                .filteredOn(finding -> finding.get("kind").asString().equals("audit_gap"))
                .map(finding -> finding.get("evidence").asString())
                .satisfiesExactlyInAnyOrder(
                        first -> assertThat(first).contains(names[0], words),
                        second -> assertThat(second).contains(names[1], words));
        for (List<String> command : List.of(COMMANDS.get(0), COMMANDS.get(1), COMMANDS.get(3))) {
            Invocation result = run(command, directory);
            assertThat(result.err()).hasLineCount(2).contains(names).contains(words);
            assertThat(result.status()).isEqualTo(command.contains("--fail-on") ? Exit.FOUND : Exit.OK);
        }
        assertThat(TestCli.output("export", directory.toString())).hasLineCount(31);
        assertThat(TestCli.output("export", directory.toString(), "--fail-on", "error"))
                .hasLineCount(31);
    }

    @Test
    void anEmptiedLogIsNeverWell() throws IOException {
        replace(ReleasedLog.copyTo(directory), "", all -> new byte[0]);
        assertThat(TestCli.output("report", directory.toString())).startsWith("The log is incomplete.");
    }

    @Test
    void recordsInAnEnvelopeAreNamedAndAloneAreRefused() throws IOException {
        List<Path> files = ReleasedLog.copyTo(directory);
        Files.write(
                shipped(files, ""),
                take(files).stream()
                        .map(it -> "{\"message\":\"" + it.replace("\"", "\\\"") + "\"}")
                        .toList());

        Invocation alone = Invocation.of("export", directory.toString());
        assertThat(alone.status()).isEqualTo(Exit.COULD_NOT_RUN);
        assertThat(alone.err()).contains("all.jsonl was not read", "envelope");

        ReleasedLog.copyTo(directory);
        assertThat(run(COMMANDS.get(0), directory).err()).contains("warning", "all.jsonl was not read");
    }

    private static Arguments harm(String words, IOConsumer<List<Path>> harm) {
        return Arguments.of(words, harm);
    }

    /** Without the commands in a report's findings, which name the place of the log. */
    private static Invocation run(List<String> command, Path log) {
        Invocation result = Invocation.of(
                Stream.concat(command.stream(), Stream.of(log.toString())).toArray(String[]::new));
        if (!command.get(0).equals("report")) {
            return result;
        }
        JsonNode report = result.json();
        report.get("findings").forEach(finding -> ((ObjectNode) finding).remove("commands"));
        return new Invocation(result.status(), report.toPrettyString(), result.err());
    }

    private static void replace(List<Path> files, String suffix, IOFunction<byte[], byte[]> change) throws IOException {
        for (Path file : files) {
            byte[] changed = change.apply(Files.readAllBytes(file));
            Files.delete(file);
            Files.write(beside(file, suffix), changed);
        }
    }

    private static void cutBeside(Path file, String suffix, IOFunction<byte[], byte[]> packing) throws IOException {
        byte[] whole = Files.readAllBytes(file);
        Files.write(beside(file, suffix), packing.apply(whole));
        Files.write(file, half(whole));
    }

    /** Deletes the files and gives their lines. */
    private static List<String> take(List<Path> files) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path file : files) {
            lines.addAll(Files.readAllLines(file));
            Files.delete(file);
        }
        return lines;
    }

    private static List<String> byTime(List<String> lines) {
        lines.sort(Comparator.comparing(line -> line.substring(line.indexOf("\"time\""))));
        return lines;
    }

    private static Path shipped(List<Path> files, String suffix) {
        return files.get(0).resolveSibling("all.jsonl" + suffix);
    }

    private static Path beside(Path file, String suffix) {
        return Path.of(file + suffix);
    }

    private static byte[] text(List<String> lines) {
        return (String.join("\n", lines) + "\n").getBytes(UTF_8);
    }

    private static byte[] half(byte[] bytes) {
        return Arrays.copyOf(bytes, bytes.length / 2);
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }
}
