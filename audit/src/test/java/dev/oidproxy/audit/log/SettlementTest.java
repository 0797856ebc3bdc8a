package dev.oidproxy.audit.log;

import static dev.oidproxy.audit.Outcome.ABORTED;
import static dev.oidproxy.audit.Outcome.FAILED;
import static dev.oidproxy.audit.Outcome.STORED;
import static dev.oidproxy.audit.Outcome.UNCONFIRMED;
import static dev.oidproxy.audit.log.Events.SHOP;
import static dev.oidproxy.audit.log.Events.T0;
import static dev.oidproxy.audit.log.Events.id;
import static dev.oidproxy.audit.log.Events.insert;
import static dev.oidproxy.audit.log.Events.run;
import static dev.oidproxy.audit.log.Events.timing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SettlementTest {
    private static final Session TRANSACTION = new Session(1, 1, true);
    private static final Session RETRYABLE = new Session(2, 1, false);

    private final List<Settled> out = new ArrayList<>();
    private final List<Entry> others = new ArrayList<>();
    private Settlement settlement = new Settlement(1000, out::add, others::add, delayed -> {});
    private int seq;

    private void write(Session session, Run... runs) {
        settlement.accept(new Entry("a", insert(timing(++seq), SHOP, session, runs)));
    }

    private void attempt(String command, Session session, boolean answered, int part, int parts, Run... runs) {
        Timing timing = timing(part == 1 ? ++seq : seq);
        settlement.accept(new Entry(
                "a",
                new Event.Write(
                        timing,
                        SHOP,
                        command,
                        "shop.orders",
                        session,
                        null,
                        answered,
                        0,
                        0,
                        null,
                        part,
                        parts,
                        List.of(runs),
                        new Layout(false, null))));
    }

    private void end(Session session, Outcome outcome) {
        settlement.accept(new Entry("b", new Event.Transaction(timing(++seq), SHOP, session, outcome, 0)));
    }

    private List<Run> runs() {
        settlement.drain();
        return out.stream().flatMap(settled -> settled.write().runs().stream()).toList();
    }

    private static Run unknown(int count, Origin origin, Outcome outcome, boolean retried) {
        return new Run(null, count, IdType.OBJECT_ID, origin, outcome, 0, false, retried);
    }

    private static Run duplicate(int counter) {
        return new Run(id(counter), 1, IdType.OBJECT_ID, Origin.CLIENT, FAILED, 11000, true, false);
    }

    @Test
    void aClearAnswerPassesAtOnce() {
        write(null, run(1, 1, UNCONFIRMED));
        write(RETRYABLE, run(2, 1, STORED), duplicate(3), run(4, 1, FAILED));
        assertThat(out).hasSize(2);
    }

    @Test
    void aRetriedCommitOnAnotherProxyStoresTheStatementsInArrivalOrder() {
        write(TRANSACTION, run(1, 2, UNCONFIRMED));
        write(null, run(3, 1, STORED));
        end(TRANSACTION, UNCONFIRMED);
        assertThat(out).isEmpty();
        end(TRANSACTION, STORED);

        assertThat(out).hasSize(2);
        assertThat(runs()).containsExactly(run(1, 2, STORED), run(3, 1, STORED));
        assertThat(out.get(0).committed()).isEqualTo(timing(3).arrived());
        assertThat(out.get(0).visible()).isEqualTo(timing(4).replied());
        assertThat(others).hasSize(2);
    }

    @Test
    void anAbortSparesWhatWasRefused() {
        write(TRANSACTION, run(1, 1, UNCONFIRMED), duplicate(2));
        end(TRANSACTION, ABORTED);
        assertThat(runs()).containsExactly(run(1, 1, ABORTED), duplicate(2));
    }

    @Test
    void anAbortAfterACommitChangesNothingEvenIfClocksPutBothFirst() {
        end(TRANSACTION, STORED);
        end(TRANSACTION, ABORTED);
        write(TRANSACTION, run(1, 1, UNCONFIRMED));
        assertThat(runs()).containsExactly(run(1, 1, STORED));
    }

    @Test
    void withoutItsOwnReplyOrItsOwnCommitAStatementStaysUnconfirmed() {
        write(TRANSACTION, run(1, 1, UNCONFIRMED));
        Session next = new Session(1, 2, true);
        attempt("insert", next, false, 1, 1, run(2, 1, UNCONFIRMED));
        end(next, STORED);
        assertThat(runs()).containsExactly(run(1, 1, UNCONFIRMED), run(2, 1, UNCONFIRMED));
    }

    @Test
    void eachIdOfARetryAppearsOnceWithItsBestOutcome() {
        write(RETRYABLE, run(1, 1, STORED), run(2, 3, UNCONFIRMED));
        write(RETRYABLE, run(1, 1, FAILED), run(2, 2, STORED), duplicate(4));

        assertThat(runs()).containsExactly(run(1, 3, STORED), run(4, 1, UNCONFIRMED));
        assertThat(out).extracting(Settled::repeat).containsExactly(false, true);
        assertThat(out.get(0).visible()).isEqualTo(timing(2).replied());
    }

    @Test
    void aRetryOfAWriteWhoseReplyOnlyTheClientLostAddsNothing() {
        write(RETRYABLE, run(1, 5, STORED));
        write(RETRYABLE, run(1, 5, STORED));
        write(new Session(2, 2, false), run(1, 1, STORED));
        assertThat(runs()).containsExactly(run(1, 5, STORED), run(1, 1, STORED));
    }

    @Test
    void aFirstTryThatIsLoggedAfterItsRetryIsFoldedToo() {
        ArrivalOrder order = new ArrivalOrder(10, event -> settlement.accept(new Entry("a", event)));
        order.accept(insert(new Timing(2, 1, T0 + 2, T0 + 3), SHOP, RETRYABLE, run(1, 2, STORED)));
        order.accept(insert(new Timing(1, 3, T0 + 1, T0 + 9), SHOP, RETRYABLE, run(1, 2, UNCONFIRMED)));
        assertThat(runs()).containsExactly(run(1, 2, STORED));
    }

    @Test
    void unknownIdsAreNotCountedTwice() {
        write(RETRYABLE, unknown(100, Origin.SERVER, UNCONFIRMED, false));
        write(RETRYABLE, unknown(100, Origin.SERVER, STORED, true));
        assertThat(runs()).containsExactly(unknown(100, Origin.SERVER, STORED, true));
    }

    @Test
    void aRetryThroughAnotherProxyConfirmsSomeIdsAndReplacesOthers() {
        write(RETRYABLE, run(1, 3, UNCONFIRMED));
        write(RETRYABLE, unknown(2, Origin.UNKNOWN, STORED, true), run(50, 1, STORED));
        assertThat(runs())
                .extracting(Run::first, Run::count, Run::outcome)
                .containsExactly(tuple(id(1), 2, STORED), tuple(id(3), 1, UNCONFIRMED), tuple(id(50), 1, STORED));
    }

    @Test
    void anAnsweredUpdateReplacesTheGuessOfAnUnansweredOne() {
        attempt("update", RETRYABLE, false, 1, 1, unknown(3, Origin.UNKNOWN, UNCONFIRMED, false));
        attempt("update", RETRYABLE, true, 1, 1, run(9, 1, STORED));
        assertThat(runs()).containsExactly(run(9, 1, STORED));
    }

    @Test
    void triesMayBeSplitIntoPartsDifferentlyAndWrapTheCounter() {
        attempt("insert", RETRYABLE, false, 1, 1, run(0xfffffe, 2, UNCONFIRMED), run(0, 2, UNCONFIRMED));
        attempt("insert", RETRYABLE, true, 1, 2, run(0xfffffe, 2, STORED), run(0, 1, STORED));
        attempt("insert", RETRYABLE, true, 2, 2, run(1, 1, STORED));
        assertThat(runs()).containsExactly(run(0xfffffe, 2, STORED), run(0, 2, STORED));
    }

    @Test
    void aLongTransactionStepsAsideAndIsStillSettled() {
        settlement = new Settlement(3, out::add, others::add, delayed -> {});
        write(TRANSACTION, run(0, 1, UNCONFIRMED));
        IntStream.rangeClosed(1, 10).forEach(counter -> write(null, run(counter, 1, STORED)));
        assertThat(out).hasSize(10);
        end(TRANSACTION, STORED);
        assertThat(runs()).hasSize(11).endsWith(run(0, 1, STORED));
    }

    @Test
    void noMoreWritesWaitThanTheCapacity() {
        settlement = new Settlement(10, out::add, others::add, delayed -> {});
        IntStream.range(0, 100).forEach(hash -> write(new Session(hash, 1, true), run(hash, 1, UNCONFIRMED)));
        assertThat(out).hasSizeGreaterThanOrEqualTo(89);
        assertThat(runs()).hasSize(100);
    }

    @Test
    void timeAloneMovesTheLineAndEndsTheWait() {
        write(TRANSACTION, run(1, 1, UNCONFIRMED));
        write(null, run(2, 1, STORED));
        settlement.advance(T0 + 6_000_000);
        assertThat(out).hasSize(1);
        settlement.advance(T0 + 601_000_000);
        assertThat(out).hasSize(2);
    }
}
