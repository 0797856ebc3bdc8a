package dev.oidproxy.bench.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.log.AuditLog;
import dev.oidproxy.bench.faults.Evidence.Stored;
import dev.oidproxy.bench.faults.Violation.Kind;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test spoils one thing in the accounts of a single acknowledged insert of two documents. */
class CheckerTest {
    private static final Oid ID = Oid.of(1000, 7, 1);
    private static final long ARRIVED = 150;
    private static final Period DURING = new Period(140, 160);
    private static final Period LATER = new Period(300, 400);
    private static final Session RETRYABLE = new Session(5, 1, false);
    private static final Session TRANSACTION = new Session(5, 1, true);

    @TempDir
    Path directory;

    private final List<Stored> database =
            new ArrayList<>(List.of(new Stored("c", ID, 1, 0), new Stored("c", ID.plus(1), 1, 1)));
    private final List<Period> kills = new ArrayList<>();
    private final List<Period> fullDisks = new ArrayList<>();
    private final List<Removal> removals = new ArrayList<>();
    private int acknowledged = 2;
    private long seq;

    @Test
    void acceptsAccountsThatAgree() throws IOException {
        assertThat(check(write(ID, 2, Outcome.STORED))).isEmpty();
    }

    @Test
    void findsARemovedRecord() throws IOException {
        assertThat(check()).containsOnly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void findsARemovedRecordOfAWriteThatWasNotAcknowledged() throws IOException {
        acknowledged = 0;
        assertThat(check()).containsOnly(Kind.IN_DATABASE_BUT_NOT_LOGGED);
    }

    @Test
    void findsAFalseId() throws IOException {
        assertThat(check(write(ID.plus(1), 2, Outcome.STORED)))
                .containsOnly(Kind.LOGGED_AS_STORED_BUT_NOT_IN_DATABASE, Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void findsAnAcknowledgedWriteThatIsCalledUnconfirmed() throws IOException {
        assertThat(check(write(ID, 2, Outcome.UNCONFIRMED))).containsOnly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void findsAStoredWriteThatIsCalledFailed() throws IOException {
        acknowledged = 0;
        assertThat(check(write(ID, 2, Outcome.FAILED))).containsOnly(Kind.IN_DATABASE_BUT_NOT_LOGGED);
    }

    @Test
    void findsALostDocument() throws IOException {
        database.remove(1);
        assertThat(check(write(ID, 2, Outcome.STORED)))
                .containsOnly(Kind.ACKNOWLEDGED_BUT_NOT_IN_DATABASE, Kind.LOGGED_AS_STORED_BUT_NOT_IN_DATABASE);
    }

    @Test
    void findsADocumentThatARetryStoredAgain() throws IOException {
        database.add(new Stored("c", ID.plus(2), 1, 1));
        assertThat(check(write(ID, 3, Outcome.STORED))).containsOnly(Kind.STORED_TWICE);
    }

    @Test
    void findsAnIdIssuedTwiceEvenIfOneWriteFailed() throws IOException {
        assertThat(check(write(ID, 1, Outcome.FAILED), write(ID, 2, Outcome.STORED)))
                .contains(Kind.ISSUED_TWICE);
    }

    @Test
    void findsAnIdInTwoCollections() throws IOException {
        database.add(0, new Stored("other", ID, 2, 0));
        assertThat(check(write(ID, 2, Outcome.STORED)))
                .containsOnly(Kind.ISSUED_TWICE, Kind.IN_DATABASE_BUT_NOT_LOGGED);
    }

    @Test
    void findsAnIdThatIsListedTwice() throws IOException {
        assertThat(check(write(ID, 2, Outcome.STORED), write(ID, 2, Outcome.STORED)))
                .contains(Kind.LISTED_TWICE);
    }

    @Test
    void letsARetryKeepItsIds() throws IOException {
        assertThat(check(write(ID, 2, Outcome.UNCONFIRMED, RETRYABLE), write(ID, 2, Outcome.STORED, RETRYABLE)))
                .isEmpty();
    }

    @Test
    void aGapCoversWhatItCounts() throws IOException {
        fullDisks.add(DURING);
        assertThat(check(gap(DURING, 2))).isEmpty();
    }

    @Test
    void aGapCoversNoMoreThanItCounts() throws IOException {
        fullDisks.add(DURING);
        assertThat(check(gap(DURING, 1))).containsExactly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void aGapCoversNoOtherTime() throws IOException {
        fullDisks.add(LATER);
        assertThat(check(gap(LATER, 2))).containsOnly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void aGapNeedsAFullDisk() throws IOException {
        assertThat(check(gap(DURING, 2)))
                .containsOnly(Kind.GAP_WITHOUT_CAUSE, Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void aGapCoversARemovedFile() throws IOException {
        removals.add(new Removal(DURING, 2));
        assertThat(check(gap(DURING, 2))).isEmpty();
    }

    @Test
    void aGapCoversACallWhoseRecordWasStillInTheSpoolAtTheRemoval() throws IOException {
        assertThat(checkRemovalAt(DURING.to() + Checker.SPOOL_LAG / 10)).isEmpty();
    }

    @Test
    void aGapCoversNoCallThatEndedLongBeforeTheRemoval() throws IOException {
        assertThat(checkRemovalAt(DURING.to() + 2 * Checker.SPOOL_LAG))
                .containsOnly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    private List<Kind> checkRemovalAt(long time) throws IOException {
        removals.add(new Removal(new Period(time, time), 2));
        return check(gap(new Period(DURING.from(), time), 2));
    }

    @Test
    void aRemovedFileCoversNothingWithoutAGap() throws IOException {
        removals.add(new Removal(DURING, 2));
        assertThat(check()).containsOnly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void aGapMayNotOutlastTheFullDisk() throws IOException {
        fullDisks.add(DURING);
        assertThat(check(gap(new Period(DURING.from(), LATER.to()), 2))).contains(Kind.GAP_WITHOUT_CAUSE);
    }

    @Test
    void aGapCoversNoCallThatEndedBeforeTheDiskWasFull() throws IOException {
        fullDisks.add(LATER);
        assertThat(check(gap(new Period(DURING.from(), LATER.to()), 2)))
                .containsOnly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void aGapCoversALostCommit() throws IOException {
        fullDisks.add(DURING);
        assertThat(check(write(ID, 2, Outcome.UNCONFIRMED, TRANSACTION), gap(DURING, 0)))
                .isEmpty();
    }

    @Test
    void aGapCoversTheRetryOfAFailedTry() throws IOException {
        fullDisks.add(DURING);
        assertThat(check(write(ID, 2, Outcome.FAILED, RETRYABLE), gap(DURING, 2)))
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"UNCONFIRMED", "FAILED"})
    void aGapCoversNoFalseOutcomeOfAWriteThatHasOneTry(Outcome outcome) throws IOException {
        fullDisks.add(DURING);
        assertThat(check(write(ID, 2, outcome), gap(DURING, 2)))
                .containsOnly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void unknownIdsCoverNoMoreThanTheyCount() throws IOException {
        assertThat(check(write(null, 1, Outcome.STORED))).containsExactly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void aKillCoversAWriteInFlight() throws IOException {
        kills.add(DURING);
        acknowledged = 0;
        assertThat(check()).isEmpty();
    }

    @Test
    void aKillCoversNoAcknowledgedWrite() throws IOException {
        kills.add(DURING);
        assertThat(check()).containsOnly(Kind.ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED);
    }

    @Test
    void aKillCoversNoFalseAbort() throws IOException {
        kills.add(DURING);
        acknowledged = 0;
        assertThat(check(write(ID, 2, Outcome.ABORTED, TRANSACTION))).containsOnly(Kind.IN_DATABASE_BUT_NOT_LOGGED);
    }

    @Test
    void aKillCoversNoOtherTime() throws IOException {
        kills.add(LATER);
        acknowledged = 0;
        assertThat(check()).containsOnly(Kind.IN_DATABASE_BUT_NOT_LOGGED);
    }

    @Test
    void memoryMayGrowOnlyWhileWarmingUp() {
        assertThat(MemoryTrend.check(samples(50_000, 90_000, 91_000, 91_000))).isEmpty();
        assertThat(MemoryTrend.check(samples(50_000, 90_000, 95_000, 100_000)))
                .extracting(Violation::kind)
                .containsExactly(Kind.GROWING_MEMORY);
    }

    @Test
    void findsAGrowingHeapInAProcessThatDoesNotGrow() {
        List<Vitals.Sample> samples = IntStream.of(8000, 8000, 9000, 10_000)
                .mapToObj(heap -> new Vitals.Sample(90_000, heap, 50, 20))
                .toList();
        assertThat(MemoryTrend.check(samples)).extracting(Violation::kind).containsExactly(Kind.GROWING_MEMORY);
    }

    private static List<Vitals.Sample> samples(int... residentKb) {
        return IntStream.of(residentKb)
                .mapToObj(resident -> new Vitals.Sample(resident, 10_000, 50, 20))
                .toList();
    }

    private static Event gap(Period period, int documents) {
        return new Event.Gap(period.to(), period.from(), 1, documents);
    }

    private Event write(@Nullable Oid first, int count, Outcome outcome) {
        return write(first, count, outcome, null);
    }

    private Event write(@Nullable Oid first, int count, Outcome outcome, @Nullable Session session) {
        Timing timing = new Timing(++seq, seq + 1, ARRIVED, ARRIVED + 1);
        Client client = new Client(1, "host:1", null, null, null);
        List<Run> runs = List.of(Run.of(first, count, first == null ? Origin.UNKNOWN : Origin.PROXY, outcome));
        return new Event.Write(
                timing,
                client,
                "insert",
                "faults.c",
                session,
                "majority",
                true,
                0,
                0,
                null,
                1,
                1,
                runs,
                new Layout(false, null));
    }

    private List<Kind> check(Event... events) throws IOException {
        AuditLog.Options options = new AuditLog.Options(directory, 1 << 20, null, null);
        Event.Start start = new Event.Start(1, "a1b2c3d4", "0", "assign", "standard", ID.generator());
        try (AuditLog log = AuditLog.open(options, start, InstantSource.system())) {
            List.of(events).forEach(log::append);
        }
        List<Operation> operations = List.of(new Operation(1, "c", acknowledged, new Period(100, 200)));
        return new Checker(new Evidence(operations, database, directory, kills, fullDisks, removals))
                .violations.stream().map(Violation::kind).toList();
    }
}
