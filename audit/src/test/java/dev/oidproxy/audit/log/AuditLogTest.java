package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.Outcome.STORED;
import static dev.oidproxy.audit.log.Events.CLOCK;
import static dev.oidproxy.audit.log.Events.SHOP;
import static dev.oidproxy.audit.log.Events.T0;
import static dev.oidproxy.audit.log.Events.insert;
import static dev.oidproxy.audit.log.Events.run;
import static dev.oidproxy.audit.log.Events.start;
import static dev.oidproxy.audit.log.Events.timing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Run;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuditLogTest {
    @TempDir
    Path directory;

    private final AtomicLong freeBytes = new AtomicLong(Long.MAX_VALUE);
    private final AtomicLong syncs = new AtomicLong();
    private final AtomicBoolean syncFails = new AtomicBoolean();

    /** Like a full disk, it takes as much as fits before it fails. */
    private AuditLog openOnSmallDisk() throws IOException {
        return AuditLog.open(
                new AuditLog.Options(directory, Logs.LARGE, null, null),
                start("a"),
                CLOCK,
                null,
                path -> new LogFile(path) {
                    @Override
                    void write(byte[] bytes, int length) throws IOException {
                        super.write(bytes, (int) Math.min(length, freeBytes.get()));
                        if (length > freeBytes.get()) {
                            throw new IOException("No space left on device");
                        }
                    }

                    @Override
                    void sync() throws IOException {
                        if (syncFails.getAndSet(false)) {
                            throw new IOException("Input/output error");
                        }
                        syncs.incrementAndGet();
                    }
                });
    }

    @Test
    void aFlushedRecordCanBeReadWhileTheProxyRuns() throws IOException {
        try (AuditLog log = Logs.open(directory, "a", Logs.LARGE)) {
            log.append(insert(1));
            log.flush();

            assertThat(Logs.read(directory).writes()).containsExactly(insert(1));
            assertThat(Logs.read(directory).damage()).isEmpty();
        }
    }

    @Test
    void filesAndANewDirectoryArePrivate() throws IOException {
        Path fresh = directory.resolve("new/audit");
        Path file = Logs.write(fresh, Logs.LARGE, 1).get(0);

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(fresh)))
                .isEqualTo("rwx------");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(fresh.toFile().list()).hasSize(1);
    }

    @Test
    void aDirectoryThatCannotBeMadeIsNamed() throws IOException {
        Path file = Files.createFile(directory.resolve("taken"));
        assertThatThrownBy(() -> Logs.open(file, "a", Logs.LARGE))
                .hasMessageContainingAll("taken is in the way", "--audit-dir");
    }

    @Test
    void everyFileStandsAlone() throws IOException {
        Event.Server server = new Event.Server(T0, "db:27017", false, 5L, 0);
        try (AuditLog log = Logs.open(directory, "a", 2000)) {
            log.append(server);
            IntStream.rangeClosed(1, 40).mapToObj(Events::insert).forEach(log::append);
        }
        assertThat(Logs.files(directory)).hasSizeGreaterThan(4);
        for (Path file : Logs.files(directory)) {
            assertThat(Files.size(file)).isLessThan(2600);
            assertThat(Logs.read(file).events()).startsWith(start("a"), server);
            assertThat(Logs.read(file).writes())
                    .allMatch(write -> write.client().equals(SHOP));
        }
        assertThat(Logs.read(directory).writes()).hasSize(40);
        assertThat(Logs.read(directory).damage()).isEmpty();
    }

    @Test
    void aClientIsIntroducedAgainWhenDisplacedOrChanged() throws IOException {
        Client rival = new Client(SHOP.connection() + ClientTable.SLOTS, "h:1", "rival", null, null);
        Client renamed = new Client(SHOP.connection(), SHOP.address(), "renamed", null, null);
        List<Client> clients = List.of(SHOP, rival, SHOP, renamed, rival);
        try (AuditLog log = Logs.open(directory, "a", Logs.LARGE)) {
            clients.forEach(client -> log.append(insert(timing(1), client, null)));
        }
        assertThat(Logs.read(directory).writes())
                .extracting(Event.Write::client)
                .isEqualTo(clients);
    }

    @Test
    void threadsLoseNothingAcrossRotations() throws IOException {
        try (AuditLog log = Logs.open(directory, "a", 100_000)) {
            IntStream.range(0, 4)
                    .mapToObj(thread -> CompletableFuture.runAsync(
                            () -> {
                                for (int i = 0; i < 1000; i++) {
                                    log.append(insert(thread * 1000 + i));
                                    log.flush();
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        Logs logs = Logs.read(directory);
        assertThat(Set.copyOf(logs.writes())).hasSize(4000);
        assertThat(logs.damage()).isEmpty();
    }

    @Test
    void anInterruptedCallerDoesNotCloseTheLog() throws IOException {
        try (AuditLog log = Logs.open(directory, "a", 1000)) {
            Thread.currentThread().interrupt();
            IntStream.rangeClosed(1, 10).mapToObj(Events::insert).forEach(log::append);
        }
        assertThat(Thread.interrupted()).isTrue();
        assertThat(Logs.read(directory).writes()).hasSize(10);
    }

    @Test
    void aFullDiskLeavesACountedGapAndNoHalfLine() throws IOException {
        try (AuditLog log = openOnSmallDisk()) {
            log.append(insert(1));
            log.flush();
            freeBytes.set(50);
            log.append(insert(timing(2), SHOP, null, run(2, 100, STORED)));
            log.flush();
            log.append(insert(3));
            log.flush();

            assertThat(log.healthy()).isFalse();
            assertThat(log.lostRecords()).isEqualTo(2);
            assertThat(Files.readString(Logs.files(directory).get(0))).endsWith("}\n");

            freeBytes.set(Long.MAX_VALUE);
            await().until(log::healthy);
            log.append(insert(4));
        }
        Logs logs = Logs.read(directory);
        assertThat(logs.writes()).containsExactly(insert(1), insert(4));
        assertThat(logs.only(Event.Gap.class)).containsExactly(new Event.Gap(T0 + 9_000_000, T0 + 2000, 2, 101));
        assertThat(logs.damage()).isEmpty();
    }

    @Test
    void anEventThatCannotBeEncodedIsCountedInAGapAndCostsNoOther() throws IOException {
        Run withoutOutcome = run(2, 100, null);
        try (AuditLog log = Logs.open(directory, "a", Logs.LARGE)) {
            log.append(insert(1));
            log.append(insert(timing(2), SHOP, null, withoutOutcome));
            log.append(insert(3));
            log.flush();
            assertThat(log.lostRecords()).isEqualTo(1);
            assertThat(log.healthy()).isTrue();
        }

        Logs logs = Logs.read(directory);
        assertThat(logs.writes()).containsExactly(insert(1), insert(3));
        assertThat(logs.only(Event.Gap.class)).containsExactly(new Event.Gap(T0 + 9_000_000, T0 + 2000, 1, 100));
        assertThat(logs.damage()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUncheckedFailureToWriteOrToBeginAFileLeavesEveryRecordLoggedOrCounted(boolean whenWriting)
            throws IOException {
        AtomicBoolean broken = new AtomicBoolean();
        LogFile.Opener opener = path -> new LogFile(path) {
            @Override
            void write(byte[] bytes, int length) throws IOException {
                if (whenWriting == size() > 0 && broken.getAndSet(false)) {
                    throw new IllegalStateException("a fault that nobody foresaw");
                }
                super.write(bytes, length);
            }
        };
        long lost;
        try (AuditLog log =
                AuditLog.open(new AuditLog.Options(directory, 2000, null, null), start("a"), CLOCK, null, opener)) {
            broken.set(true);
            IntStream.rangeClosed(1, 40).mapToObj(Events::insert).forEach(log::append);
            log.flush();
            await().until(log::healthy);
            log.append(insert(41));
            lost = log.lostRecords();
        }

        Logs logs = Logs.read(directory);
        assertThat(broken).isFalse();
        assertThat(logs.only(Event.Gap.class)).extracting(Event.Gap::records).containsExactly(lost);
        assertThat(logs.writes()).hasSize(41 - (int) lost).endsWith(insert(41));
        assertThat(logs.damage()).isEmpty();
    }

    @Test
    void roomForOneMoreLineIsNotRecovery() throws IOException {
        try (AuditLog log = openOnSmallDisk()) {
            freeBytes.set(0);
            log.append(insert(1));
            log.flush();
            freeBytes.set(2000);
            await().during(Duration.ofMillis(500)).until(() -> !log.healthy());
        }
        assertThat(Logs.files(directory)).hasSize(1);
        assertThat(Logs.read(directory).damage()).extracting(Damage::kind).containsExactly(Damage.Kind.UNCLEAN_STOP);
    }

    @Test
    void waitersRunAfterTheSyncAndAlsoAfterClosing() throws IOException {
        CompletableFuture<Long> syncsSeen = new CompletableFuture<>();
        AuditLog log = openOnSmallDisk();
        log.append(insert(1));
        log.flush();
        log.afterSync(() -> syncsSeen.complete(syncs.get()));
        assertThat(syncsSeen.orTimeout(10, TimeUnit.SECONDS).join()).isPositive();

        log.close();
        log.close();
        AtomicBoolean ran = new AtomicBoolean();
        log.afterSync(() -> ran.set(true));
        assertThat(ran).isTrue();
    }

    @Test
    void aFailedPeriodicSyncIsOwnedUpTo() throws IOException {
        syncFails.set(true);
        try (AuditLog log = openOnSmallDisk()) {
            await().until(() -> !syncFails.get()
                    && !Logs.read(directory).only(Event.Gap.class).isEmpty()
                    && log.healthy());
        }
        assertThat(Logs.read(directory).only(Event.Gap.class))
                .extracting(Event.Gap::from)
                .containsExactly(T0);
    }

    @Test
    void retentionBySizeDeletesTheOldestAndIsNoFault() throws IOException {
        try (AuditLog log = AuditLog.open(new AuditLog.Options(directory, 2000, 7000L, null), start("a"), CLOCK)) {
            IntStream.rangeClosed(1, 100).mapToObj(Events::insert).forEach(log::append);
        }
        Logs logs = Logs.read(directory);
        assertThat(Logs.files(directory).stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum())
                .isBetween(4500L, 7000L);
        assertThat(logs.writes()).endsWith(insert(100));
        assertThat(logs.damage()).extracting(Damage::kind).containsExactly(Damage.Kind.RETENTION);

        Files.delete(Logs.files(directory).get(0));
        assertThat(Logs.read(directory).damage()).extracting(Damage::kind).containsExactly(Damage.Kind.MISSING_FILES);
    }

    @Test
    void retentionLeavesAFileWholeForWhoeverStillHoldsIt(@TempDir Path backups) throws IOException {
        Path oldest = Logs.write(directory, 2000, 20).get(0);
        byte[] contents = Files.readAllBytes(oldest);
        Path backup = Files.createLink(backups.resolve("first.jsonl"), oldest);

        try (InputStream reader = Files.newInputStream(oldest)) {
            Retention.apply(new AuditLog.Options(directory, 2000, 2000L, null), Instant.now());

            assertThat(oldest).doesNotExist();
            assertThat(reader).hasBinaryContent(contents);
            assertThat(backup).hasBinaryContent(contents);
        }
    }

    @Test
    void retentionByAgeSparesOpenFilesAndStrangers() throws IOException {
        Logs.write(directory, 2000, 20);
        Path stranger = Files.createFile(directory.resolve("notes.jsonl"));
        AuditLog.Options options = new AuditLog.Options(directory, 2000, null, Duration.ofDays(1));
        try (AuditLog running = Logs.open(directory, "b", Logs.LARGE)) {
            running.flush();
            int before = Logs.files(directory).size();
            Retention.apply(options, Instant.now());
            assertThat(Logs.files(directory)).hasSize(before);

            Retention.apply(options, Instant.now().plus(Duration.ofDays(2)));
        }
        assertThat(directory.toFile().list())
                .containsExactlyInAnyOrder(
                        "audit-20261012T011453Z-b-000001.jsonl",
                        stranger.getFileName().toString());
    }
}
