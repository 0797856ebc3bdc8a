package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.log.Events.CLOCK;
import static dev.oidproxy.audit.log.Events.insert;
import static dev.oidproxy.audit.log.Events.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RemovedFileTest {
    enum Removal {
        FILE,
        DIRECTORY,
        MOVE_AND_GZIP,
        MOVE_AND_CREATE,
        COPY_AND_TRUNCATE;

        void apply(Path file) throws IOException {
            Path rotated = Path.of(file + ".1");
            switch (this) {
                case FILE -> Files.delete(file);
                case DIRECTORY -> PathUtils.deleteDirectory(file.getParent());
                case MOVE_AND_GZIP -> {
                    Files.move(file, rotated);
                    try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(Path.of(rotated + ".gz")))) {
                        Files.copy(rotated, gzip);
                    }
                    Files.delete(rotated);
                }
                case MOVE_AND_CREATE -> Files.copy(Files.move(file, rotated), file);
                case COPY_AND_TRUNCATE -> {
                    Files.copy(file, rotated);
                    Files.write(file, new byte[0]);
                }
            }
        }
    }

    interface Harm {
        void to(Path file) throws IOException;
    }

    private final AtomicReference<Harm> beforeNextWrite = new AtomicReference<>();
    private Path directory;

    @BeforeEach
    void nameDirectory(@TempDir Path root) {
        directory = root.resolve("audit");
    }

    /** The harm comes at the worst moment, so that the write after it is sure to go astray. */
    private AuditLog open(long fileSize) throws IOException {
        AuditLog.Options options = new AuditLog.Options(directory, fileSize, null, null);
        return AuditLog.open(options, start("a"), CLOCK, null, path -> new LogFile(path) {
            @Override
            void write(byte[] bytes, int length) throws IOException {
                Harm harm = beforeNextWrite.getAndSet(null);
                if (harm != null) {
                    harm.to(path);
                }
                super.write(bytes, length);
            }
        });
    }

    private Logs newestFile() throws IOException {
        List<Path> files = Logs.files(directory);
        return Logs.read(files.get(files.size() - 1));
    }

    @ParameterizedTest
    @EnumSource
    void theLogGoesOnInANewFileThatOwnsUpToTheLoss(Removal removal) throws IOException {
        try (AuditLog log = open(Logs.LARGE)) {
            beforeNextWrite.set(removal::apply);
            log.append(insert(1));
            await().until(() -> log.lostRecords() == 1);
            log.append(insert(2));
            log.flush();

            assertThat(log.healthy()).isTrue();
            assertThat(newestFile().damage()).extracting(Damage::kind).doesNotContain(Damage.Kind.UNCLEAN_STOP);
        }
        assertThat(newestFile().writes()).containsExactly(insert(2));
        assertThat(newestFile().only(Event.Gap.class)).singleElement().satisfies(gap -> {
            assertThat(gap.records()).isOne();
            assertThat(gap.documents()).isOne();
            assertThat(gap.from()).isLessThanOrEqualTo(insert(1).time());
        });
        for (Path file : Logs.files(directory)) {
            assertThat(Files.readString(file)).doesNotContain("\0");
        }
    }

    @Test
    void aRemovalJustBeforeTheEndIsNoticed() throws IOException {
        try (AuditLog log = open(Logs.LARGE)) {
            beforeNextWrite.set(Files::delete);
            log.append(insert(1));
        }
        assertThat(newestFile().only(Event.Gap.class))
                .extracting(Event.Gap::records)
                .containsExactly(1L);
        assertThat(newestFile().only(Event.End.class)).hasSize(1);
    }

    @Test
    void aRemovalJustBeforeTheNextFileIsNoticed() throws IOException {
        try (AuditLog log = open(1)) {
            beforeNextWrite.set(Files::delete);
            log.append(insert(1));
            log.flush();
            assertThat(log.lostRecords()).isOne();
        }
        assertThat(Logs.read(directory).only(Event.Gap.class)).hasSize(1);
    }

    @Test
    void theLogIsFailingUntilItsDirectoryCanBeMadeAgain() throws IOException {
        try (AuditLog log = open(Logs.LARGE)) {
            beforeNextWrite.set(file -> {
                PathUtils.deleteDirectory(directory);
                Files.createFile(directory);
            });
            log.append(insert(1));
            await().until(() -> !log.healthy());
            log.append(insert(2));
            log.flush();
            assertThat(log.lostRecords()).isEqualTo(2);

            Files.delete(directory);
            await().until(log::healthy);
            log.append(insert(3));
        }
        assertThat(newestFile().writes()).containsExactly(insert(3));
        assertThat(newestFile().only(Event.Gap.class))
                .extracting(Event.Gap::records)
                .containsExactly(2L);
    }
}
