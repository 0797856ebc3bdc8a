package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.Events.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.log.Damage.Kind;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogReaderTest {
    @TempDir
    Path directory;

    private void assertDamage(Kind kind, long count, int writes) throws IOException {
        Logs logs = Logs.read(directory);
        assertThat(logs.damage()).extracting(Damage::kind, Damage::count).containsExactly(tuple(kind, count));
        assertThat(logs.writes()).hasSize(writes);
    }

    private void assertDamageUnderASeal(Kind kind, long count, int writes) throws IOException {
        Logs logs = Logs.read(directory);
        assertThat(logs.damage()).extracting(Damage::kind).containsExactlyInAnyOrder(kind, Kind.ALTERED);
        assertThat(logs.damage()).extracting(Damage::kind, Damage::count).contains(tuple(kind, count));
        assertThat(logs.writes()).hasSize(writes);
    }

    private static Path gzip(Path file) throws IOException {
        Path packed = Path.of(file + ".gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            Files.copy(file, out);
        }
        return packed;
    }

    @Test
    void proxiesAreMergedByTimeFromOneDirectoryOrSeveral() throws IOException {
        try (AuditLog a = Logs.open(directory.resolve("x"), "a", 1500);
                AuditLog b = Logs.open(directory.resolve("x"), "b", 1500);
                AuditLog c = Logs.open(directory.resolve("y"), "c", 1500)) {
            IntStream.rangeClosed(1, 60)
                    .forEach(seq -> List.of(a, b, c).get(seq % 3).append(insert(seq)));
        }
        Logs logs = Logs.read(directory.resolve("y"), directory.resolve("x"));

        assertThat(logs.writes())
                .isEqualTo(IntStream.rangeClosed(1, 60).mapToObj(Events::insert).toList());
        assertThat(logs.only(Event.Start.class)).hasSize(3);
        assertThat(logs.damage()).isEmpty();
    }

    @Test
    void gzippedRenamedAndRepeatedFilesCountOnce() throws IOException {
        List<Path> files = Logs.write(directory, 2000, 30);
        List<Event> expected = Logs.read(directory).events();
        gzip(files.get(0));
        Files.delete(files.get(0));
        gzip(files.get(1));
        Files.move(files.get(2), directory.resolve("0 renamed.jsonl"));
        Files.writeString(directory.resolve("export.jsonl"), "{\"id\":null}\n");

        assertThat(Logs.read(directory, directory).events()).isEqualTo(expected);
        assertThat(Logs.read(directory).damage()).isEmpty();
    }

    @Test
    void windowsLineEndsAByteOrderMarkAndBlankLinesChangeNothing() throws IOException {
        Path file = Logs.write(directory, Logs.LARGE, 3).get(0);
        Logs clean = Logs.read(directory);
        Files.writeString(
                file,
                "\ufeff" + Files.readString(file).replace("\n", "\r\n\r\n").strip());
        assertThat(Logs.read(directory)).isEqualTo(clean);
    }

    @Test
    void aKilledProxyLeavesOnlyAnUncleanStopWhereverItsLastLineIsTorn() throws IOException {
        Path file = Logs.write(directory, Logs.LARGE, 3).get(0);
        String whole = Files.readString(file);
        Files.createFile(ProcessFiles.member(file).orElseThrow().process().lockFile());
        int lastWrite = whole.lastIndexOf('\n', whole.lastIndexOf("\"write\""));
        for (int length = lastWrite; length < whole.indexOf('\n', lastWrite + 1); length += 7) {
            Files.writeString(file, whole.substring(0, length));
            assertDamage(Kind.UNCLEAN_STOP, 1, 2);
        }
    }

    @Test
    void aRemovedFileIsMissed() throws IOException {
        List<Path> files = Logs.write(directory, 2000, 30);
        int inIt = Logs.read(files.get(1)).writes().size();
        Files.delete(files.get(1));
        assertDamage(Kind.MISSING_FILES, 1, 30 - inIt);
    }

    @Test
    void removedRecordsAreMissed() throws IOException {
        Logs.edit(
                Logs.write(directory, Logs.LARGE, 10).get(0),
                lines -> lines.subList(4, 6).clear());
        assertDamageUnderASeal(Kind.MISSING_RECORDS, 2, 8);
    }

    @Test
    void aFileCutShortIsMissedAtTheNext() throws IOException {
        Logs.edit(
                Logs.write(directory, 2000, 30).get(0),
                lines -> lines.subList(lines.size() - 2, lines.size()).clear());
        assertDamageUnderASeal(Kind.MISSING_RECORDS, 2, 29);
    }

    @Test
    void writesOutliveTheirClientRecord() throws IOException {
        Logs.edit(Logs.write(directory, Logs.LARGE, 3).get(0), lines -> lines.remove(2));
        assertDamageUnderASeal(Kind.MISSING_RECORDS, 1, 3);
    }

    @Test
    void badLinesAreCountedOnceAndNamed() throws IOException {
        Logs.edit(Logs.write(directory, Logs.LARGE, 10).get(0), lines -> {
            lines.set(3, lines.get(3).replace("stored", "stolen"));
            lines.set(5, "x".repeat(3 << 20));
            lines.set(7, "{\"deep\":" + "[".repeat(100_000));
        });
        assertDamageUnderASeal(Kind.BAD_LINES, 3, 7);
        assertThat(Logs.read(directory).damage())
                .filteredOn(damage -> damage.kind() == Kind.BAD_LINES)
                .allMatch(damage -> damage.detail().contains("000001.jsonl, line 4"));
    }

    @Test
    void aCutGzipGivesWhatItHas() throws IOException {
        Path file = Logs.write(directory, Logs.LARGE, 3000).get(0);
        Path packed = gzip(file);
        Files.delete(file);
        Files.write(packed, Arrays.copyOf(Files.readAllBytes(packed), (int) Files.size(packed) / 2));

        Logs logs = Logs.read(directory);
        assertThat(logs.writes()).hasSizeBetween(1000, 2000);
        assertThat(logs.damage()).extracting(Damage::kind).containsExactly(Kind.BAD_LINES, Kind.UNCLEAN_STOP);
    }

    @Test
    void aNewerFormatAndADirectoryWithoutALogAreRefused() throws IOException {
        assertThatThrownBy(() -> Logs.read(directory)).hasMessageContaining("holds no audit log");

        Logs.edit(
                Logs.write(directory, Logs.LARGE, 1).get(0),
                lines -> lines.replaceAll(line -> line.replace("\"v\":1", "\"v\":2")));
        assertThatThrownBy(() -> Logs.read(directory)).hasMessageContainingAll("format 2", "newer version");
    }

    @Test
    void progressRisesToOne() throws IOException {
        Logs.write(directory, 1 << 20, 10_000);
        List<Double> fractions = new ArrayList<>();
        LogReader.read(List.of(directory), entry -> {}, damage -> {}, fractions::add);

        assertThat(fractions).isSorted().endsWith(1.0);
        assertThat(fractions.get(0)).isBetween(0.35, 0.5);
    }
}
