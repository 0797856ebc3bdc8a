package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.Outcome.STORED;
import static dev.oidproxy.audit.log.Events.CLOCK;
import static dev.oidproxy.audit.log.Events.SHOP;
import static dev.oidproxy.audit.log.Events.run;
import static dev.oidproxy.audit.log.Events.start;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.internal.focus.Window;
import dev.oidproxy.audit.log.Damage.Kind;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SpoolTest {
    private static final long NOW = Micros.of(CLOCK.instant());
    private static final String LINK = "audit-20261012T011453Z-a.spool";

    @TempDir
    Path root;

    // A test takes the permit to make writes hang.
    private final Semaphore disk = new Semaphore(1);
    private final AtomicBoolean diskIsFull = new AtomicBoolean();
    private Path directory;
    private Path memory;
    private AuditLog log;
    private volatile int sent;

    @BeforeEach
    void open() throws IOException {
        directory = root.resolve("audit");
        memory = Files.createDirectory(root.resolve("memory"));
        var options = new AuditLog.Options(directory, 1 << 20, null, null, false, Duration.ofHours(1), memory);
        log = AuditLog.open(options, start("a"), CLOCK, null, path -> new LogFile(path) {
            @Override
            void write(byte[] bytes, int length) throws IOException {
                disk.acquireUninterruptibly();
                try {
                    if (diskIsFull.get()) {
                        throw new IOException("No space left on device");
                    }
                    super.write(bytes, length);
                } finally {
                    disk.release();
                }
            }
        });
    }

    @AfterEach
    void close() {
        disk.release();
        log.close();
    }

    private static Event.Write insert(int seq) {
        return insertAt(seq, NOW + seq);
    }

    private static Event.Write insertAt(int seq, long time) {
        return Events.insert(new Timing(seq, seq + 1, time, time), SHOP, null, run(seq, 1, STORED));
    }

    private static List<Event.Write> upTo(int last) {
        return IntStream.rangeClosed(1, last).mapToObj(SpoolTest::insert).toList();
    }

    /** As the proxy does before it lets a reply go. Says whether the spool took it. */
    private boolean send() {
        Event.Write write = insert(sent + 1);
        boolean spooled = log.spool(write);
        if (!spooled) {
            log.offer(write);
            log.flush();
        }
        sent++;
        return spooled;
    }

    private void getBusy() {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1))
                .until(() -> {
                    IntStream.range(0, Spooling.BUSY).forEach(unused -> send());
                    return send();
                });
    }

    /** Leaves the writer stuck, with so many records that are in the spool alone, and one more that it has taken. */
    private void hangWithSpooled(int records) {
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            getBusy();
            disk.acquireUninterruptibly();
            if (!log.spool(insert(sent + 1))) {
                disk.release();
                return false;
            }
            sent++;
            return true;
        });
        await().until(disk::hasQueuedThreads);
        for (int i = 0; i < records; i++) {
            assertThat(log.spool(insert(++sent))).isTrue();
        }
    }

    /** What {@code kill -9} would leave now. */
    private Path remains() throws IOException {
        Path copy = Files.createDirectory(root.resolve("remains"));
        for (Path file : Logs.files(directory)) {
            Files.copy(file, copy.resolve(file.getFileName()));
        }
        ByteBuffer spool = ByteBuffer.wrap(Files.readAllBytes(directory.resolve(LINK)));
        spool.order(ByteOrder.LITTLE_ENDIAN).putLong(Spool.HOME, Spool.homeOf(copy.resolve(LINK)));
        Files.createSymbolicLink(copy.resolve(LINK), Files.write(root.resolve("left.spool"), spool.array()));
        return copy;
    }

    private static Path lastFile(Path directory) throws IOException {
        List<Path> files = Logs.files(directory);
        return files.get(files.size() - 1);
    }

    private static void gzip(Path file) throws IOException {
        try (OutputStream packed = new GZIPOutputStream(Files.newOutputStream(Path.of(file + ".gz")))) {
            Files.copy(file, packed);
        }
        Files.delete(file);
    }

    @Test
    void aQuietLogHasNoSpoolAndACleanStopLeavesNone() throws IOException {
        assertThat(send()).isFalse();
        assertThat(memory).isEmptyDirectory();

        getBusy();
        assertThat(directory.resolve(LINK).toRealPath()).hasParent(memory.toRealPath());
        log.close();
        assertThat(memory).isEmptyDirectory();
        assertThat(Files.exists(directory.resolve(LINK), NOFOLLOW_LINKS)).isFalse();
        assertThat(Logs.read(directory).writes()).isEqualTo(upTo(sent));
        assertThat(Logs.read(directory).damage()).isEmpty();
    }

    enum Death {
        BEFORE_THE_WRITE,
        IN_THE_WRITE,
        AFTER_THE_WRITE,
        AND_THEN_PACKED
    }

    @ParameterizedTest
    @EnumSource
    void aKillLosesNothingAndTheNextStartMovesItIntoTheFile(Death death) throws IOException {
        hangWithSpooled(1000);
        Path remains = remains();
        Path last = lastFile(remains);
        assertThat(Files.readString(last)).doesNotContain("\"seq\":" + sent + ",");
        disk.release();
        log.flush();
        switch (death) {
            case BEFORE_THE_WRITE -> {}
            case IN_THE_WRITE -> {
                byte[] later = Files.readAllBytes(directory.resolve(last.getFileName()));
                Files.write(last, Arrays.copyOf(later, (int) (Files.size(last) + later.length) / 2));
            }
            case AFTER_THE_WRITE -> {
                for (Path file : Logs.files(directory)) {
                    Files.write(remains.resolve(file.getFileName()), Files.readAllBytes(file));
                }
            }
            case AND_THEN_PACKED -> gzip(last);
        }
        assertWholeButForItsEnd(remains);

        Logs.open(remains, "b", Logs.LARGE).close();
        assertThat(root.resolve("left.spool")).doesNotExist();
        assertThat(Files.exists(remains.resolve(LINK), NOFOLLOW_LINKS)).isFalse();
        assertWholeButForItsEnd(remains);
        if (death != Death.AND_THEN_PACKED) {
            // A script does not know that a line can be repeated.
            List<String> lines = new ArrayList<>();
            for (Path file : Logs.files(remains)) {
                lines.addAll(Files.readAllLines(file));
            }
            assertThat(lines).allMatch(line -> line.startsWith("{\"v\"") && line.lastIndexOf("{\"v\"") == 0);
            assertThat(lines).filteredOn(line -> line.contains("\"write\"")).hasSize(sent);
        }
    }

    private void assertWholeButForItsEnd(Path remains) throws IOException {
        Logs logs = Logs.read(remains);
        assertThat(logs.writes()).isEqualTo(upTo(sent));
        assertThat(logs.damage()).extracting(Damage::kind).containsExactly(Kind.UNCLEAN_STOP);
        assertThat(logs.damage().get(0).detail()).doesNotContain("may be missing");
    }

    @Test
    void aReaderBesideTheProxyGetsEachAcknowledgedWriteOnce() throws IOException {
        getBusy();
        CompletableFuture<Long> spooled = CompletableFuture.supplyAsync(
                () -> IntStream.range(0, 60_000).filter(unused -> send()).count());
        do {
            int acknowledged = sent;
            Logs logs = Logs.read(directory);
            assertThat(logs.writes()).hasSizeGreaterThanOrEqualTo(acknowledged);
            assertThat(logs.writes()).isEqualTo(upTo(logs.writes().size()));
            assertThat(logs.damage()).isEmpty();
        } while (!spooled.isDone());
        assertThat(spooled.join()).as("enough to go round the ring").isGreaterThan(10_000);
    }

    @Test
    void aFocusedReadingRepeatsNoWriteThatIsInBothPlaces() throws IOException {
        hangWithSpooled(2000);
        Path remains = remains();
        disk.release();
        log.flush();
        // A seal, so that the lines before it could be left out.
        log.offer(insertAt(++sent, NOW + 2 * LineEncoder.MAX_STRETCH));
        log.flush();
        for (Path file : Logs.files(directory)) {
            Files.write(remains.resolve(file.getFileName()), Files.readAllBytes(file));
        }

        Seals seals = new Seals(List.of());
        List<Damage> damage = new ArrayList<>();
        try (LogReader reader = LogReader.focused(List.of(remains), new Window(0, 1))) {
            reader.read(entry -> {}, damage::add, fraction -> {}, seals);
        }
        assertThat(seals.sealing().unsealed()).isEqualTo(1);
        assertThat(damage).isEqualTo(Logs.read(remains).damage());
    }

    @Test
    void spooledRecordsCountAsUnsealed() throws IOException {
        hangWithSpooled(10);
        Path remains = remains();
        long withSpool = unsealed(remains);
        Files.delete(remains.resolve(LINK));
        assertThat(withSpool - unsealed(remains))
                .isEqualTo(sent - Logs.read(remains).writes().size())
                .isGreaterThan(10);
    }

    private static long unsealed(Path directory) throws IOException {
        Seals seals = new Seals(List.of());
        try (LogReader reader = LogReader.open(List.of(directory))) {
            reader.read(entry -> {}, damage -> {}, fraction -> {}, seals);
        }
        return seals.sealing().unsealed();
    }

    @Test
    void aFullDiskOnlyDelaysWhatTheSpoolHasTaken() throws IOException {
        hangWithSpooled(500);
        diskIsFull.set(true);
        disk.release();
        log.flush();
        assertThat(log.healthy()).isFalse();
        assertThat(log.spool(insert(sent + 1))).isFalse();
        assertThat(log.lostRecords()).isZero();
        log.offer(insert(sent + 1));
        log.flush();
        assertThat(Logs.read(directory).writes()).isEqualTo(upTo(sent));

        diskIsFull.set(false);
        await().until(log::healthy);
        log.close();
        Logs logs = Logs.read(directory);
        assertThat(memory).isEmptyDirectory();
        assertThat(logs.writes()).isEqualTo(upTo(sent));
        assertThat(logs.only(Event.Gap.class)).extracting(Event.Gap::records).containsExactly(1L);
        assertThat(logs.damage()).isEmpty();
    }

    @Test
    void theGapOfARemovedFileReachesBackToWhatWasStillInTheSpool() throws IOException {
        hangWithSpooled(0);
        long answered = NOW - Spooling.TRUST / 2;
        assertThat(log.spool(insertAt(++sent, answered))).isTrue();
        Files.delete(lastFile(directory));
        disk.release();
        log.flush();
        log.close();

        Logs logs = Logs.read(directory);
        // A look at the file may come just before that record is written, and then it is in the new file.
        assertThat(logs.writes().contains(insertAt(sent, answered))
                        || logs.only(Event.Gap.class).get(0).from() == answered)
                .isTrue();
    }

    @Test
    void aStopWithAFullDiskLeavesTheSpoolToTheNextStart() throws IOException {
        hangWithSpooled(500);
        diskIsFull.set(true);
        disk.release();
        log.close();
        assertThat(memory).isNotEmptyDirectory();

        Logs.open(directory, "b", Logs.LARGE).close();
        assertThat(memory).isEmptyDirectory();
        assertWholeButForItsEnd(directory);
    }

    @Test
    void behindAHungDiskItTakesNoMoreThanASecondOrItsRoom() throws IOException {
        hangWithSpooled(0);
        assertThat(log.spool(insertAt(sent + 1, NOW + Spooling.TRUST + 1))).isFalse();
        int before = sent;
        while (log.spool(insert(sent + 1))) {
            sent++;
        }
        assertThat(sent - before).isBetween(1000, 10_000);
        assertWholeButForItsEnd(remains());
    }

    @Test
    void noWriteOvertakesARecordThatIsNotInTheSpool() {
        hangWithSpooled(1);
        log.offer(new Event.Server(NOW, "db:27017", false, null, 0));
        assertThat(log.spool(insert(sent + 1))).isFalse();
    }

    @Test
    void aSpoolThatIsRemovedIsMadeAgain() throws IOException {
        getBusy();
        Path first = directory.resolve(LINK).toRealPath();
        Files.delete(first);
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            getBusy();
            return Files.exists(directory.resolve(LINK));
        });
        log.close();
        assertThat(Logs.read(directory).writes()).isEqualTo(upTo(sent));
    }

    @Test
    void anOldCopyOfTheDirectoryIsNotContinuedByTheLiveSpool() throws IOException {
        hangWithSpooled(0);
        Path copy = remains();
        Files.delete(copy.resolve(LINK));
        List<Event.Write> copied = Logs.read(copy).writes();
        Files.copy(directory.resolve(LINK), copy.resolve(LINK), NOFOLLOW_LINKS);
        disk.release();
        log.flush();
        log.flush();
        hangWithSpooled(10);

        assertThat(Logs.read(copy).writes()).isEqualTo(copied);
        Logs.open(copy, "b", Logs.LARGE).close();
        assertThat(Logs.read(copy).writes()).isEqualTo(copied);
        assertThat(directory.resolve(LINK)).exists();
    }

    @Test
    void aProxyOnACopyOfTheDirectoryLeavesTheOriginalItsSpool() throws IOException {
        hangWithSpooled(10);
        Path copy = remains();
        Files.delete(copy.resolve(LINK));
        Files.copy(directory.resolve(LINK), copy.resolve(LINK), NOFOLLOW_LINKS);

        Logs.open(copy, "b", Logs.LARGE).close();
        assertWholeButForItsEnd(copy);
        assertThat(Logs.read(directory).writes()).isEqualTo(upTo(sent));
    }

    @Test
    void aProxyWhoseLockWasDeletedIsNotTakenForKilled() throws IOException {
        hangWithSpooled(10);
        ProcessFiles own = ProcessFiles.ownerOfSpool(directory.resolve(LINK)).orElseThrow();
        Files.delete(own.lockFile());
        SpoolDrain.besides(own);
        disk.release();
        await().until(own::isRunning);

        log.close();
        assertThat(Logs.read(directory).writes()).isEqualTo(upTo(sent));
        assertThat(Logs.read(directory).damage()).isEmpty();
    }

    @Test
    void aFileIsNotPackedWhileANeighbourMayStillAddToIt() throws IOException {
        hangWithSpooled(10);
        Path remains = remains();
        List<Path> plain = Logs.files(remains);
        ProcessFiles neighbour = ProcessFiles.create(remains, start("b"));
        new Packer(neighbour).packBefore(1);
        assertThat(plain).allMatch(Files::exists);

        SpoolDrain.besides(neighbour);
        new Packer(neighbour).packBefore(1);
        assertThat(plain).noneMatch(Files::exists);
        assertWholeButForItsEnd(remains);
    }

    @Test
    void retentionDoesNotKeepDrainedLinesWithoutTheirPackedFile() throws IOException {
        hangWithSpooled(10);
        Path remains = remains();
        gzip(lastFile(remains));
        SpoolDrain.besides(ProcessFiles.create(remains, start("b")));
        Path drained = remains.resolve(lastFile(directory).getFileName());
        long packedSize = Files.size(Path.of(drained + ".gz"));

        long roomForOne = Math.max(packedSize, Files.size(drained));
        Retention.apply(new AuditLog.Options(remains, Logs.LARGE, roomForOne, null), CLOCK.instant());
        assertThat(remains).isEmptyDirectory();
    }

    enum Loss {
        REBOOT("it leads to nothing on this machine"),
        EMPTIED("it is not a spool"),
        OVERWRITTEN("it is damaged");

        final String reason;

        Loss(String reason) {
            this.reason = reason;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSpoolThatCannotBeReadIsNamedEvenAfterTheNextStart(Loss loss) throws IOException {
        hangWithSpooled(10);
        Path remains = remains();
        Path left = root.resolve("left.spool");
        byte[] bytes = Files.readAllBytes(left);
        Arrays.fill(bytes, Spool.HEADER, bytes.length, (byte) 0x55);
        switch (loss) {
            case REBOOT -> Files.delete(left);
            case EMPTIED -> Files.write(left, new byte[0]);
            case OVERWRITTEN -> Files.write(left, bytes);
        }
        Logs.open(remains, "b", Logs.LARGE).close();
        assertThat(Logs.read(remains).damage())
                .singleElement()
                .extracting(Damage::detail)
                .asString()
                .contains(LINK, loss.reason, "acknowledged in its last second may be missing");
    }

    @Test
    void retentionRemovesTheLinkWithTheLastFile() throws IOException {
        hangWithSpooled(0);
        Path remains = remains();
        Files.delete(root.resolve("left.spool"));
        Retention.apply(new AuditLog.Options(remains, Logs.LARGE, 1L, null), CLOCK.instant());
        assertThat(remains).isEmptyDirectory();
    }
}
