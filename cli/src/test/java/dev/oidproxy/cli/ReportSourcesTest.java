package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What {@code report} makes of logs as they are found: spread out, packed, unfinished, or chosen in part. */
class ReportSourcesTest {
    private static final long START = SampleLog.START * Micros.SECOND;
    private static final long SMALL_FILES = 4096;
    private static final Client SHOP = new Client(1, "10.0.0.1:4000", "shop", "nodejs", "7.0.0");

    @TempDir
    private Path root;

    private AuditLog open(String proxy, long fileSize) throws IOException {
        return AuditLog.open(
                new AuditLog.Options(root.resolve(proxy), fileSize, null, null),
                new Event.Start(START, proxy, "1", "assign", "standard", SampleLog.PROXY),
                () -> Micros.instant(START + 60 * Micros.SECOND));
    }

    /** One client's ids, made ten a second and in order. */
    private static Oid id(int step) {
        return Oid.of(SampleLog.START + step / 10, 0xa0_0000_00a0L, 1000 + step);
    }

    private static Event insert(int step) {
        return insert(step, Run.of(id(step), 1, Origin.CLIENT, Outcome.STORED));
    }

    private static Event insert(int step, Run run) {
        long time = START + step * Micros.SECOND / 10;
        Timing timing = new Timing(step, step + 1, time, time + 1000);
        return new Event.Write(
                timing,
                SHOP,
                "insert",
                "shop.orders",
                null,
                null,
                true,
                0,
                0,
                null,
                1,
                1,
                List.of(run),
                new Layout(false, null));
    }

    private List<Path> files(String proxy) throws IOException {
        try (Stream<Path> files = Files.list(root.resolve(proxy))) {
            return files.filter(file -> file.toString().endsWith(".jsonl")).toList();
        }
    }

    private String directory(String proxy) {
        return root.resolve(proxy).toString();
    }

    /** The report, which must have no finding at all. */
    private static JsonNode cleanReport(String... arguments) {
        Invocation report = Invocation.of(
                Stream.concat(Stream.of("report", "--format", "json", "--fail-on", "info"), Stream.of(arguments))
                        .toArray(String[]::new));
        assertThat(report.status()).as(report.err() + report.out()).isEqualTo(Exit.OK);
        return report.json();
    }

    @Test
    void theDirectoriesOfSeveralProxiesAreMergedByTime() throws IOException {
        try (AuditLog even = open("even", SMALL_FILES);
                AuditLog odd = open("odd", SMALL_FILES)) {
            IntStream.range(0, 100).forEach(step -> (step % 2 == 0 ? even : odd).append(insert(step)));
        }

        JsonNode report = cleanReport(directory("odd"), directory("even"));

        assertThat(report.get("documents").asLong()).isEqualTo(100);
        assertThat(report.at("/namespaces/0/inversions").asLong()).isZero();
        assertThat(report.get("generators")).hasSize(1);
        assertThat(cleanReport(root.toString(), directory("odd"))).isEqualTo(report);
    }

    @Test
    void gzippedFilesGiveTheSameReport() throws IOException {
        try (AuditLog log = open("packed", SMALL_FILES)) {
            IntStream.range(0, 100).forEach(step -> log.append(insert(step)));
        }
        JsonNode plain = cleanReport(directory("packed"));
        assertThat(files("packed")).hasSizeGreaterThan(2);

        for (Path file : files("packed")) {
            try (OutputStream packed = new GZIPOutputStream(Files.newOutputStream(Path.of(file + ".gz")))) {
                Files.copy(file, packed);
            }
            Files.delete(file);
            assertThat(cleanReport(directory("packed"))).isEqualTo(plain);
        }
        assertThat(plain.get("documents").asLong()).isEqualTo(100);
    }

    @Test
    void aLogThatIsStillBeingWrittenHasNoGap() throws IOException {
        try (AuditLog log = open("live", 1 << 20)) {
            IntStream.range(0, 31).forEach(step -> log.append(insert(step)));
            log.flush();
            assertThat(cleanReport(directory("live")).get("documents").asLong()).isEqualTo(31);

            // The log would notice a change to its own file, so the half-written line is in a copy, beside the lock.
            Path file = files("live").get(0);
            Path torn = Files.createDirectory(root.resolve("torn"));
            String lock = file.getFileName().toString().replace("-000001.jsonl", ".lock");
            Files.createSymbolicLink(torn.resolve(lock), file.resolveSibling(lock));
            String text = Files.readString(file);
            Files.writeString(torn.resolve(file.getFileName()), text.substring(0, text.lastIndexOf("\"ids\"")));
            assertThat(cleanReport(directory("torn")).get("documents").asLong()).isEqualTo(30);
        }
    }

    @Test
    void aTryThatAFilterLeavesOutStillExplainsARefusal() throws IOException {
        try (AuditLog log = open("resent", SMALL_FILES)) {
            log.append(insert(0, Run.of(id(0), 1, Origin.CLIENT, Outcome.UNCONFIRMED)));
            log.append(
                    insert(20, new Run(id(0), 1, IdType.OBJECT_ID, Origin.CLIENT, Outcome.FAILED, 11000, true, false)));
        }

        JsonNode report = cleanReport(directory("resent"), "--from", Long.toString(SampleLog.START + 1));

        assertThat(report.at("/outcomes/failed").asLong()).isEqualTo(1);
    }
}
