package dev.oidproxy.audit.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.github.luben.zstd.Zstd;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.log.Damage.Kind;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Lines that are not where the proxy put them, and files that change under the reader. */
class ScatteredLinesTest {
    @TempDir
    Path directory;

    private static Logs read(LogReader reader) throws IOException {
        Logs logs = new Logs(new ArrayList<>(), new ArrayList<>());
        reader.read(logs.entries()::add, logs.damage()::add, fraction -> {});
        return logs;
    }

    private static int firstWrite(List<String> lines) {
        return IntStream.range(0, lines.size())
                .filter(line -> lines.get(line).contains("\"write\""))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void anyShuffleWithRepeatsReadsTheSameTwiceInAnyRoom() throws IOException {
        Path original = directory.resolve("original");
        try (AuditLog a = Logs.open(original, "a", 4000);
                AuditLog b = Logs.open(original, "b", 4000);
                AuditLog c = Logs.open(original, "c", 4000)) {
            IntStream.rangeClosed(1, 150)
                    .forEach(seq -> List.of(a, b, c).get(seq % 3).append(Events.insert(seq)));
        }
        Logs expected = Logs.read(original);
        assertThat(expected.writes()).hasSize(150);
        List<String> all = new ArrayList<>();
        for (Path file : Logs.files(original)) {
            all.addAll(Files.readAllLines(file));
        }
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            List<String> lines = new ArrayList<>(all);
            lines.addAll(all.subList(random.nextInt(all.size()), all.size()));
            Collections.shuffle(lines.subList(random.nextInt(all.size()), lines.size()), random);
            int cut = 1 + random.nextInt(lines.size() - 1);
            List<Path> files = List.of(
                    Files.write(directory.resolve("one.jsonl"), lines.subList(cut, lines.size())),
                    Files.write(directory.resolve("two.jsonl"), lines.subList(0, cut)));
            try (LogReader reader = LogReader.open(files, new LineSorter(random.nextInt(30_000)))) {
                assertThat(List.of(read(reader), read(reader)))
                        .as("seed " + seed)
                        .containsOnly(expected);
            }
        }
    }

    @Test
    void aRepeatCountsOnceAndIsNamedOnlyIfItDiffers() throws IOException {
        Path file = Logs.write(directory, Logs.LARGE, 3).get(0);
        Logs clean = Logs.read(directory);
        Logs.edit(file, lines -> lines.add(lines.get(firstWrite(lines))));
        assertThat(Logs.read(directory)).isEqualTo(clean);

        Logs.edit(file, lines -> lines.add(lines.get(firstWrite(lines)).replace("stored", "failed")));
        Logs logs = Logs.read(directory);
        assertThat(logs.entries()).isEqualTo(clean.entries());
        assertThat(logs.damage()).extracting(Damage::kind, Damage::count).containsExactly(tuple(Kind.BAD_LINES, 1L));
        assertThat(logs.damage().get(0).detail())
                .contains("line " + Files.readAllLines(file).size(), "differs");
    }

    @Test
    void aDamagedCopyDoesNotCostTheSoundLine() throws IOException {
        Path file = Logs.write(directory, Logs.LARGE, 3).get(0);
        Logs clean = Logs.read(directory);
        Logs.edit(file, lines -> lines.add(lines.get(firstWrite(lines)) + "garbage"));
        Logs logs = Logs.read(directory);
        assertThat(logs.entries()).isEqualTo(clean.entries());
        assertThat(logs.damage()).extracting(Damage::kind, Damage::count).containsExactly(tuple(Kind.BAD_LINES, 1L));
    }

    @Test
    void aLineThatWasShippedInPartAndThenWholeIsHarmless() throws IOException {
        Path file = Logs.write(directory, Logs.LARGE, 3).get(0);
        Logs clean = Logs.read(directory);
        Logs.edit(
                file,
                lines -> lines.add(
                        firstWrite(lines), lines.get(firstWrite(lines)).substring(0, 80)));
        assertThat(Logs.read(directory)).isEqualTo(clean);
    }

    @Test
    void anUnknownTypeIsPassedOverWithOneWarning() throws IOException {
        String common = "{'v':1,'proxy':'a','time':'2026-10-12T01:15:02.000000Z','n':";
        Stream<String> lines = Stream.of(
                "1,'type':'start','file':1,'version':'9','mode':'assign','idScheme':'standard','generator':'01'}",
                "2,'type':'weather','sky':[1]}",
                "3,'type':'tide'}",
                "4,'type':'end'}");
        Path file = directory.resolve("newer.jsonl");
        Files.write(file, lines.map(it -> (common + it).replace('\'', '"')).toList());

        Logs logs = Logs.read(file);
        assertThat(logs.events()).hasExactlyElementsOfTypes(Event.Start.class, Event.End.class);
        assertThat(logs.damage())
                .extracting(Damage::kind, Damage::count)
                .containsExactly(tuple(Kind.UNKNOWN_RECORDS, 2L));
        assertThat(logs.damage().get(0).detail()).contains("'weather'", file.toString(), "newer version");
    }

    @Test
    void whatFollowsGzipDataIsNotPassedOverInSilence() throws IOException {
        Path file = Logs.write(directory, Logs.LARGE, 3).get(0);
        Path joined = directory.resolve("joined.jsonl.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(joined))) {
            Files.copy(file, out);
        }
        Files.writeString(joined, Files.readString(file).replace("\"a\"", "\"b\""), StandardOpenOption.APPEND);
        assertThat(Logs.read(joined).damage())
                .singleElement()
                .extracting(Damage::detail)
                .asString()
                .contains("gzip data");
    }

    @Test
    void aFileThatIsPackedOrGrowsAfterOpeningReadsAsItWas() throws IOException {
        List<Path> files = Logs.write(directory, 2000, 30);
        Logs clean = Logs.read(directory);
        try (LogReader reader = LogReader.open(List.of(directory))) {
            Files.write(Path.of(files.get(0) + ".zst"), Zstd.compress(Files.readAllBytes(files.get(0))));
            Files.delete(files.get(0));
            Files.writeString(files.get(1), "more\n", StandardOpenOption.APPEND);
            assertThat(read(reader)).isEqualTo(clean);
        }
    }

    @Test
    void aFileThatShrinksAfterOpeningIsNamed() throws IOException {
        Path file = Logs.write(directory, 2000, 30).get(1);
        try (LogReader reader = LogReader.open(List.of(directory))) {
            Files.write(file, new byte[0]);
            assertThat(read(reader).damage())
                    .extracting(Damage::detail)
                    .anyMatch(it -> it.contains(file + ", line 1: the file changed"));
        }
    }

    @Test
    void theEmptiedFileOfARunningProxyIsNamed() throws IOException {
        Path file = Logs.write(directory, Logs.LARGE, 3).get(0);
        Files.write(file, new byte[0]);
        var lock = ProcessFiles.member(file).orElseThrow().process().lock();
        try (lock) {
            Logs logs = Logs.read(directory);
            assertThat(logs.only(Event.class)).isEmpty();
            assertThat(logs.damage())
                    .extracting(Damage::kind, Damage::file)
                    .containsExactly(tuple(Kind.EMPTY_FILE, file.toString()));
        }
    }
}
