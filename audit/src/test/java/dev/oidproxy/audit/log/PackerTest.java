package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.Events.CLOCK;
import static dev.oidproxy.audit.log.Events.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackerTest {
    @TempDir
    Path directory;

    private AuditLog openPacking(Long retainSize) throws IOException {
        return AuditLog.open(
                new AuditLog.Options(directory, 4000, retainSize, null, true, Duration.ofMinutes(1)),
                start("packing"),
                CLOCK);
    }

    private List<Path> named(String ending) {
        return Stream.of(directory.toFile().list())
                .filter(name -> name.endsWith(ending))
                .sorted()
                .map(directory::resolve)
                .toList();
    }

    private static Path packed(Path plain) {
        return Path.of(plain + ".zst");
    }

    private void pack() throws IOException {
        new Packer(ProcessFiles.create(directory, start("packing"))).packBefore(1);
    }

    @Test
    void finishedFilesArePackedWhileItRunsAndTheLastAtItsEnd() throws IOException {
        try (AuditLog log = openPacking(null)) {
            IntStream.rangeClosed(1, 100).mapToObj(Events::insert).forEach(log::append);
            log.flush();
            await().until(() -> named(".jsonl").size() == 1);
            assertThat(named(".jsonl.zst")).hasSizeGreaterThan(4);
        }
        assertThat(named("")).isEqualTo(named(".jsonl.zst"));
        assertThat(Logs.read(directory).writes()).hasSize(100);
        assertThat(Logs.read(directory).damage()).isEmpty();
    }

    @Test
    void aPackedFileKeepsItsBytesItsTimeAndItsPrivacy() throws IOException {
        Path plain = Logs.write(directory, Logs.LARGE, 100).get(0);
        byte[] contents = Files.readAllBytes(plain);
        FileTime written = FileTime.from(Instant.parse("2026-01-01T00:00:00Z"));
        Files.setLastModifiedTime(plain, written);
        pack();

        assertThat(named("")).containsExactly(packed(plain));
        try (InputStream unpacked = new ZstdInputStream(Files.newInputStream(packed(plain)))) {
            assertThat(unpacked).hasBinaryContent(contents);
        }
        assertThat(Files.getLastModifiedTime(packed(plain))).isEqualTo(written);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(packed(plain))))
                .isEqualTo("rw-------");
    }

    @Test
    void whatACrashLeftIsFinished() throws IOException {
        List<Path> files = Logs.write(directory, 4000, 40);
        Files.write(packed(files.get(0)), Zstd.compress(Files.readAllBytes(files.get(0))));
        Files.writeString(ProcessFiles.create(directory, start("a")).createDraft(), "half");
        assertThat(Logs.read(directory).writes()).hasSize(40);
        assertThat(Logs.read(directory).damage()).isEmpty();
        pack();

        assertThat(named("")).isEqualTo(files.stream().map(PackerTest::packed).toList());
        assertThat(Logs.read(directory).writes()).hasSize(40);
    }

    @Test
    void neitherAnotherRunningProxyNorANameThatIsTakenLosesAFile() throws IOException {
        Path plain = Logs.write(directory, Logs.LARGE, 3).get(0);
        byte[] other = Zstd.compress(new byte[] {'\n'});
        Files.write(packed(plain), other);
        try (AuditLog running = Logs.open(directory, "b", Logs.LARGE)) {
            running.flush();
            pack();
            assertThat(named(".jsonl")).hasSize(2);
            assertThat(packed(plain)).hasBinaryContent(other);
        }
    }

    @Test
    void retentionCountsAndPrunesPackedFiles() throws IOException {
        try (AuditLog log = openPacking(5000L)) {
            IntStream.rangeClosed(1, 400).mapToObj(Events::insert).forEach(log::append);
        }
        assertThat(named(".jsonl.zst").stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum())
                .isBetween(1L, 5000L);
        assertThat(Logs.read(directory).writes()).endsWith(Events.insert(400));
        assertThat(Logs.read(directory).damage()).extracting(Damage::kind).containsExactly(Damage.Kind.RETENTION);
    }
}
