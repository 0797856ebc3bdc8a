package dev.oidproxy.audit.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.focus.Focus;
import dev.oidproxy.audit.internal.focus.Window;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.LogReader;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A reading that leaves lines out must answer as a full one does. {@code -Dseeds=200} tries more logs. */
class FocusTest {
    enum Harm {
        NONE,
        EDITED_AND_CUT,
        NO_SEALS,
        BAD_AND_LOST_LINES,
        LOST_FILE_AND_SEAL,
        PACKED_AND_JOINED,
        COPIED
    }

    @TempDir
    Path directory;

    static Stream<Arguments> logs() {
        Harm[] harms = Harm.values();
        return IntStream.range(0, Integer.getInteger("seeds", harms.length))
                .mapToObj(seed -> Arguments.of(seed, 1 + seed % 3, harms[seed % harms.length]));
    }

    @ParameterizedTest(name = "seed {0}, {1} proxies, {2}")
    @MethodSource("logs")
    void windowsAndTracesAreThoseOfAFullReading(int seed, int proxies, Harm harm) throws IOException {
        BusyDay day = new BusyDay(seed, proxies);
        day.writeTo(directory);
        SplittableRandom random = new SplittableRandom(seed);
        harm(harm, random);

        for (int i = 0; i < 3; i++) {
            long moment = any(day.oddMoments, random);
            long length = random.nextLong(1, 900 * Micros.SECOND);
            long from = i == 0 ? moment - length : moment;
            List<String> names = i == 1 ? List.of("shop.orders", "shop.rare", "shop.typo") : List.of();
            List<String> apps = i == 2 ? List.of("app-?", "app-91") : List.of();
            Selection window = new Selection(names, apps, Micros.instant(from), Micros.instant(from + length));
            Report full = Review.ofLogs(List.of(directory), window, fraction -> {}, List.of(), new EventSink() {});
            assertThat(json(Review.ofLogs(List.of(directory), window, fraction -> {})))
                    .isEqualTo(json(full));
        }

        List<Oid> ids = List.of(
                any(day.ids, random),
                any(day.lateIds, random),
                any(day.oddIds, random),
                any(day.oddIds, random),
                any(day.ids, random).plus(1 << 20));
        Tracing.Result full = inFull(ids);
        for (int i = 0; i < ids.size(); i++) {
            Tracing.Result one = Tracing.ofLogs(List.of(ids.get(i)), List.of(directory), Selection.ALL, fraction -> {});
            assertThat(one.traces()).containsExactly(full.traces().get(i));
            assertThat(one.warnings()).isEqualTo(full.warnings());
        }
    }

    @Test
    void mostOfALogIsLeftOutAndAMissIsStillFound() throws IOException {
        BusyDay day = new BusyDay(1, 1);
        day.writeTo(directory);
        long all = entries(null, damage -> {});
        Trace missed = inFull(day.lateIds.subList(200, 230)).traces().stream()
                .filter(trace -> !trace.missedBy().isEmpty())
                .findFirst()
                .orElseThrow();

        assertThat(entries(new Window(day.now - Micros.SECOND, day.now), damage -> {}))
                .isLessThan(all / 3);
        assertThat(entries(new IdFocus(List.of(missed.id())), damage -> {})).isLessThan(all / 2);
        try (LogReader log = LogReader.focused(List.of(directory), new IdFocus(List.of(missed.id())))) {
            Tracing.Result result = new Tracing(List.of(missed.id()), Selection.ALL).read(log, fraction -> {});
            assertThat(result.needsWholeLog()).isFalse();
            assertThat(result.traces()).containsExactly(missed);
        }
    }

    @Test
    void anEditFarOutsideTheWindowIsReported() throws IOException {
        BusyDay day = new BusyDay(1, 1);
        day.writeTo(directory);
        for (Path file : files()) {
            edit(file, lines -> changeAnId(lines, 500));
        }
        List<Damage> found = new ArrayList<>();

        entries(new Window(0, 1), found::add);

        assertThat(found).extracting(Damage::kind).containsOnly(Damage.Kind.ALTERED);
        assertThat(found).hasSameSizeAs(files());
    }

    private Tracing.Result inFull(List<Oid> ids) throws IOException {
        try (LogReader log = LogReader.open(List.of(directory))) {
            return new Tracing(ids, Selection.ALL).read(log, fraction -> {});
        }
    }

    private long entries(Focus focus, Consumer<Damage> damage) throws IOException {
        AtomicLong count = new AtomicLong();
        try (LogReader log = LogReader.focused(List.of(directory), focus)) {
            log.read(entry -> count.incrementAndGet(), damage, fraction -> {});
        }
        return count.get();
    }

    private void harm(Harm harm, SplittableRandom random) throws IOException {
        List<Path> files = files();
        Path one = any(files, random);
        Path other = any(files, random);
        switch (harm) {
            case NONE -> {}
            case EDITED_AND_CUT -> {
                edit(one, lines -> changeAnId(lines, random.nextInt(lines.size())));
                byte[] bytes = Files.readAllBytes(other);
                Files.write(other, Arrays.copyOf(bytes, random.nextInt(bytes.length)));
            }
            case NO_SEALS -> {
                Map<String, Integer> numbers = new HashMap<>();
                for (Path file : files) {
                    String proxy = file.getFileName().toString().split("-", -1)[2];
                    edit(file, lines -> {
                        lines.removeIf(FocusTest::isSeal);
                        lines.replaceAll(line ->
                                line.replaceFirst("\"n\":\\d+", "\"n\":" + numbers.merge(proxy, 1, Integer::sum)));
                    });
                }
                edit(one, lines -> lines.remove(random.nextInt(lines.size())));
            }
            case BAD_AND_LOST_LINES -> {
                edit(one, lines -> lines.add(random.nextInt(lines.size()), "garbage"));
                edit(one, lines -> lines.remove(random.nextInt(lines.size())));
                edit(other, lines -> {
                    int line = random.nextInt(lines.size());
                    lines.set(line, lines.get(line).replace("\"time\":\"2", "\"time\":\"x"));
                });
            }
            case LOST_FILE_AND_SEAL -> {
                edit(
                        one,
                        lines -> lines.remove(
                                any(lines.stream().filter(FocusTest::isSeal).toList(), random)));
                edit(files.get(0), lines -> lines.removeIf(FocusTest::isSeal));
                Files.delete(other);
            }
            case PACKED_AND_JOINED -> {
                try (OutputStream packed = new GZIPOutputStream(Files.newOutputStream(Path.of(files.get(0) + ".gz")))) {
                    for (Path file : files.subList(0, 2)) {
                        Files.copy(file, packed);
                        Files.delete(file);
                    }
                }
            }
            case COPIED -> {
                Path copy = Files.copy(one, directory.resolve("copy.jsonl"));
                edit(copy, lines -> changeAnId(lines, random.nextInt(lines.size())));
            }
        }
    }

    private static boolean isSeal(String line) {
        return line.contains("\"type\":\"seal\"");
    }

    /** The first at or after that line. */
    private static void changeAnId(List<String> lines, int from) {
        IntStream.range(from, lines.size())
                .filter(i -> lines.get(i).contains("\"first\":\"6"))
                .findFirst()
                .ifPresent(i -> lines.set(i, lines.get(i).replace("\"first\":\"6", "\"first\":\"5")));
    }

    private static void edit(Path file, Consumer<List<String>> change) throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(file));
        change.accept(lines);
        Files.write(file, lines);
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".jsonl"))
                    .sorted()
                    .toList();
        }
    }

    private static <T> T any(List<T> choices, SplittableRandom random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String json(Report report) {
        StringWriter text = new StringWriter();
        JsonReport.write(report, new PrintWriter(text));
        return text.toString();
    }
}
