package dev.oidproxy.bench.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.bench.faults.Period;
import dev.oidproxy.bench.fleet.Evidence.Call;
import dev.oidproxy.bench.fleet.Evidence.Miss;
import dev.oidproxy.bench.fleet.Evidence.Stored;
import dev.oidproxy.bench.fleet.Violation.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Made-up evidence, in seconds, with a lease of 3. */
class CheckerTest {
    private static final String READER = "sorted-1";
    private static final String PROXY = "proxy-a";

    private final List<Strike> strikes = new ArrayList<>();
    private final Map<Long, Call> calls = new HashMap<>();
    private final List<Stored> documents = new ArrayList<>();
    private final Map<ObjectId, Long> received = new HashMap<>();
    private final Map<String, List<Period>> uncovered = new HashMap<>();
    private final Set<Miss> named = new HashSet<>();
    private long reportedPeriods;

    private static Period period(long from, long to) {
        return new Period(from * Micros.SECOND, to * Micros.SECOND);
    }

    private ObjectId write(long from, long to) {
        long number = calls.size();
        calls.put(number, new Call("writer", period(from, to), 1));
        ObjectId id = new ObjectId();
        documents.add(new Stored(id, number, from * Micros.SECOND));
        return id;
    }

    private void deliver(long written, long read) {
        received.put(write(written, written), read * Micros.SECOND);
    }

    private void loseAndName(long from, long to) {
        named.add(new Miss(READER, write(from, to)));
    }

    private void strike(Fault fault, long from, long to) {
        strikes.add(new Strike(fault, PROXY, period(from, to)));
    }

    private void logUncovered(String proxy, long from, long to) {
        uncovered.computeIfAbsent(proxy, first -> new ArrayList<>()).add(period(from, to));
        reportedPeriods++;
    }

    private void pauseFrom100To115() {
        strike(Fault.LONGEST_PAUSE, 100, 115);
        logUncovered(PROXY, 103, 116);
    }

    private Checker check() {
        return new Checker(
                new Evidence(strikes, calls, documents, Map.of(READER, received), uncovered, reportedPeriods, named));
    }

    private List<Kind> violations() {
        return check().violations.stream().map(Violation::kind).toList();
    }

    @BeforeEach
    void deliverSome() {
        deliver(1, 2);
        deliver(2, 4);
        deliver(3, 9);
    }

    @Test
    void aReaderThatGotEverythingPasses() {
        assertThat(violations()).isEmpty();
        assertThat(check().readers)
                .containsEntry(READER, new Checker.Account(3, 0, 2 * Micros.SECOND, 6 * Micros.SECOND));
    }

    @Test
    void aLossWithoutAFaultFailsEvenIfNamed() {
        loseAndName(50, 51);
        assertThat(violations()).containsExactly(Kind.LOST_WHILE_COVERED);
    }

    @ParameterizedTest
    @CsvSource({"99, 115", "110, 111", "116, 117"})
    void aNamedLossUnderWayInAnUncoveredPeriodIsExcusedAndCounted(long from, long to) {
        pauseFrom100To115();
        loseAndName(from, to);
        assertThat(violations()).isEmpty();
        assertThat(check().losses).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"100, 102", "117, 118"})
    void aLossJustOutsideThePeriodFails(long from, long to) {
        pauseFrom100To115();
        loseAndName(from, to);
        assertThat(violations()).containsExactly(Kind.LOST_WHILE_COVERED);
    }

    @Test
    void aLossMustBeNamedForTheReaderThatHadIt() {
        pauseFrom100To115();
        named.add(new Miss("another", write(110, 111)));
        assertThat(violations()).containsExactly(Kind.LOSS_NOT_NAMED);
    }

    @Test
    void aFaultWithinTheLeaseExcusesNothingWhateverTheLogSays() {
        strike(Fault.SHORT_PAUSE, 100, 102);
        logUncovered(PROXY, 100, 105);
        loseAndName(101, 102);
        assertThat(violations()).containsExactly(Kind.LOST_WHILE_COVERED);
    }

    @ParameterizedTest
    @EnumSource(names = {"KILL", "RESTART", "STEP_DOWN", "CLOCK_FORWARD", "CLOCK_BACK"})
    void otherFaultsExcuseNothingHoweverLong(Fault fault) {
        strike(fault, 100, 115);
        logUncovered(PROXY, 103, 116);
        loseAndName(110, 111);
        assertThat(violations()).containsExactly(Kind.LOST_WHILE_COVERED);
    }

    @Test
    void aPeriodThatNeverEndsExcusesOnlyItsBeginning() {
        strike(Fault.LONG_CUT_OFF, 100, 105);
        logUncovered(PROXY, 0, 1000);
        loseAndName(50, 51);
        loseAndName(106, 107);
        loseAndName(200, 201);
        assertThat(violations()).containsExactly(Kind.LOST_WHILE_COVERED, Kind.LOST_WHILE_COVERED);
    }

    @ParameterizedTest
    @CsvSource({"proxy-b, 103, 116", "proxy-a, 105, 116", "proxy-a, 103, 113", "proxy-a, 10, 20"})
    void theProxyItselfMustLogAllOfThePeriodEvenWithoutALoss(String proxy, long from, long to) {
        strike(Fault.LONGEST_CUT_OFF, 100, 115);
        logUncovered(proxy, from, to);
        assertThat(violations()).containsExactly(Kind.PERIOD_NOT_LOGGED);
    }

    @Test
    void aPeriodMayComeInPartsButHaveNoHole() {
        strike(Fault.LONGEST_CUT_OFF, 100, 115);
        logUncovered(PROXY, 110, 116);
        logUncovered(PROXY, 103, 107);
        assertThat(violations()).containsExactly(Kind.PERIOD_NOT_LOGGED);
        logUncovered(PROXY, 107, 110);
        assertThat(violations()).isEmpty();
    }

    @Test
    void aShortFaultThatInFactOutlastedTheLeaseMustBeReported() {
        strike(Fault.SHORT_PAUSE, 100, 104);
        assertThat(violations()).containsExactly(Kind.PERIOD_NOT_LOGGED, Kind.PERIOD_NOT_REPORTED);
    }

    @Test
    void reportMustCountEveryPeriod() {
        pauseFrom100To115();
        strike(Fault.LONG_PAUSE, 200, 205);
        logUncovered(PROXY, 203, 205);
        reportedPeriods = 1;
        assertThat(violations()).containsExactly(Kind.PERIOD_NOT_REPORTED);
    }

    @Test
    void anAcknowledgedDocumentMustBeInTheDatabase() {
        documents.remove(0);
        assertThat(violations()).containsExactly(Kind.ACKNOWLEDGED_BUT_NOT_IN_DATABASE);
    }

    @Test
    void aFenceThatHidesEverythingUntilTheEndFails() {
        for (int second = 10; second < 40; second++) {
            deliver(second, 40);
        }
        assertThat(violations()).containsExactly(Kind.SLOW_READER);
    }

    @Test
    void oneLongStandstillFails() {
        deliver(10, 70);
        assertThat(violations()).containsExactly(Kind.SLOW_READER);
    }

    @Test
    void aReaderThatGotNothingFails() {
        received.clear();
        assertThat(violations()).contains(Kind.SLOW_READER, Kind.LOST_WHILE_COVERED);
    }
}
