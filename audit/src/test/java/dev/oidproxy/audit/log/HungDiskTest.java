package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.Outcome.STORED;
import static dev.oidproxy.audit.log.Events.CLOCK;
import static dev.oidproxy.audit.log.Events.SHOP;
import static dev.oidproxy.audit.log.Events.insert;
import static dev.oidproxy.audit.log.Events.run;
import static dev.oidproxy.audit.log.Events.start;
import static dev.oidproxy.audit.log.Events.timing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HungDiskTest {
    private static final Duration SHORT = Duration.ofMillis(200);
    private static final Duration NEVER = Duration.ofHours(1);

    @TempDir
    Path directory;

    // A test takes the permit to make that call hang.
    private final Semaphore writes = new Semaphore(1);
    private final Semaphore syncs = new Semaphore(1);
    private AuditLog log;

    private void open(Duration timeout) throws IOException {
        AuditLog.Options options = new AuditLog.Options(directory, Logs.LARGE, null, null, false, timeout);
        log = AuditLog.open(options, start("a"), CLOCK, null, path -> new LogFile(path) {
            @Override
            void write(byte[] bytes, int length) throws IOException {
                pass(writes);
                super.write(bytes, length);
            }

            @Override
            void sync() {
                pass(syncs);
            }
        });
    }

    private static void pass(Semaphore gate) {
        gate.acquireUninterruptibly();
        gate.release();
    }

    /** A log that has given up on its disk still ends well if the disk comes back. */
    @AfterEach
    void mendAndClose() {
        writes.release();
        syncs.release();
        log.close();
        await().until(() -> Arrays.stream(directory.toFile().list()).noneMatch(name -> name.endsWith(".lock")));
    }

    private CompletableFuture<Void> offer(Event event) {
        CompletableFuture<Void> written = new CompletableFuture<>();
        log.offer(event);
        log.afterWrite(() -> written.complete(null));
        log.writeSoon();
        return written;
    }

    @Test
    void aWaiterWaitsForItsRecordAndNobodyElseDoes() throws IOException {
        open(NEVER);
        writes.acquireUninterruptibly();
        CompletableFuture<Void> first = offer(insert(1));
        await().until(writes::hasQueuedThreads);
        CompletableFuture<Void> second = offer(insert(2));
        log.writeHereIfQuick();
        assertThat(first).isNotDone();
        assertThat(second).isNotDone();

        writes.release();
        second.join();
        assertThat(Logs.read(directory).writes()).containsExactly(insert(1), insert(2));
    }

    @Test
    void pastTheTimeoutTheLogIsFailingAndYetLosesNothing() throws IOException {
        open(SHORT);
        writes.acquireUninterruptibly();
        CompletableFuture<Void> synced = new CompletableFuture<>();
        log.offer(insert(1));
        log.afterSync(() -> synced.complete(null));
        await().until(writes::hasQueuedThreads);
        synced.join();
        await().until(() -> !log.healthy());
        assertThat(offer(insert(2))).isDone();

        writes.release();
        await().until(() -> log.healthy() && Logs.read(directory).writes().size() == 2);
        assertThat(log.lostRecords()).isZero();
        assertThat(Logs.read(directory).only(Event.Gap.class)).isEmpty();
    }

    @Test
    void aHungSyncIsAFailureThatHoldsUpNoWrite() throws IOException {
        open(SHORT);
        syncs.acquireUninterruptibly();
        CompletableFuture<Void> synced = new CompletableFuture<>();
        log.offer(insert(1));
        log.afterSync(() -> synced.complete(null));
        synced.join();
        await().until(() -> syncs.hasQueuedThreads() && !log.healthy());

        log.offer(insert(2));
        await().until(() -> Logs.read(directory).writes().size() == 2);
        assertThat(log.healthy()).isFalse();
        syncs.release();
        await().until(log::healthy);
    }

    @Test
    void whatDoesNotFitInMemoryIsCountedInAGap() throws IOException {
        open(NEVER);
        writes.acquireUninterruptibly();
        offer(insert(1));
        await().until(writes::hasQueuedThreads);
        Run[] runs = new Run[Event.Write.MAX_RUNS];
        Arrays.fill(runs, run(1, 1, STORED));
        int offered = 1;
        while (log.lostRecords() < 10 && offered < 10_000) {
            log.offer(insert(timing(++offered), SHOP, null, runs));
        }
        assertThat(log.healthy()).isFalse();

        writes.release();
        offer(insert(offered + 1)).join();
        log.close();
        Logs logs = Logs.read(directory);
        Event.Gap gap = logs.only(Event.Gap.class).get(0);
        assertThat(gap.records()).isEqualTo(log.lostRecords()).isBetween(10L, 11L);
        assertThat(gap.documents()).isEqualTo(10L * runs.length + gap.records() - 10);
        assertThat(logs.writes().size() + gap.records()).isEqualTo(offered + 1);
        assertThat(logs.damage()).isEmpty();
    }

    @Test
    void aDiskThatIsOnlySlowLosesNothingOfSeveralHugeWrites() throws IOException {
        open(NEVER);
        writes.acquireUninterruptibly();
        Run[] runs = new Run[Event.Write.MAX_RUNS];
        Arrays.fill(runs, run(1, 1, STORED));
        for (int part = 1; part <= 10 * 100_000 / runs.length; part++) {
            log.offer(insert(timing(part), SHOP, null, runs));
        }

        assertThat(log.lostRecords()).isZero();
        assertThat(log.healthy()).isTrue();
    }

    @Test
    void anActionThatWaitedForTheLogMayFlushIt() throws IOException {
        open(NEVER);
        CompletableFuture<Void> flushed = new CompletableFuture<>();
        log.afterWrite(() -> {
            log.append(insert(1));
            log.flush();
            flushed.complete(null);
        });

        flushed.join();
        assertThat(Logs.read(directory).writes()).containsExactly(insert(1));
    }

    @Test
    void closingDoesNotWaitForAHungWrite() throws IOException {
        open(SHORT);
        writes.acquireUninterruptibly();
        log.offer(insert(1));
        log.close();
        assertThat(Logs.read(directory).only(Event.End.class)).isEmpty();
    }

    @Test
    void closingDoesNotWaitForAHungSync() throws IOException {
        open(SHORT);
        syncs.acquireUninterruptibly();
        log.offer(insert(1));
        log.close();
        await().until(() -> Logs.read(directory).only(Event.End.class).size() == 1);
    }
}
