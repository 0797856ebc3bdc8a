package dev.oidproxy.proxy.internal.fence;

import static dev.oidproxy.proxy.internal.fence.Writes.NS;
import static dev.oidproxy.proxy.internal.fence.Writes.OK;
import static dev.oidproxy.proxy.internal.fence.Writes.command;
import static dev.oidproxy.proxy.internal.fence.Writes.error;
import static dev.oidproxy.proxy.internal.fence.Writes.news;
import static dev.oidproxy.proxy.internal.fence.Writes.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.Span.Kind;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteType;
import dev.oidproxy.config.Settings;
import dev.oidproxy.objectid.Oid;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How each kind of write moves the bound. The clock starts at the second 1000. */
class FenceTest {
    private static final Session TRANSACTION = new Session(1, 1, true);
    private static final Session RETRYABLE = new Session(2, 1, false);
    private static final int NO_SUCH_TRANSACTION = 251;

    private long second = 1000;
    private long serverOffsetMillis;
    private final Fence fence = fence(List.of(), 120);

    private Fence fence(List<String> apps, int maxHoldSeconds) {
        Settings.Fence settings = new Settings.Fence(
                List.of("shop.ord*", "*.events"),
                apps,
                Duration.ofSeconds(1),
                Duration.ofSeconds(10),
                Duration.ofSeconds(maxHoldSeconds));
        return new Fence(settings, () -> Instant.ofEpochSecond(second), () -> serverOffsetMillis);
    }

    private static Oid id(long second) {
        return Oid.of(second, 1, 1);
    }

    private Fence.Claim insert(Oid id, Session session) {
        return fence.arrived(command(NS, id == null ? Kind.MISSING : Kind.SUPPLIED, id), session, null);
    }

    private void statement(Oid id, Session transaction) {
        fence.ended(insert(id, transaction), OK, record(id, Outcome.UNCONFIRMED));
    }

    private long boundAt(long now) {
        second = now;
        return fence.bound(NS, false);
    }

    @Test
    void coversWildcardsAndNamedApplications() {
        assertThat(fence.coverage().covers("any.events", null)).isTrue();
        assertThat(fence.coverage().covers("shopXorders", null)).isFalse();
        Coverage named = fence(List.of("sync"), 120).coverage();
        assertThat(named.covers(NS, "sync")).isTrue();
        assertThat(named.covers(NS, "web")).isFalse();
        assertThat(named.covers(NS, null)).isFalse();
    }

    @Test
    void aWriteInFlightHoldsOnlyItsOwnNamespaceAndTheViewsOfItsDatabase() {
        Fence.Claim claim = insert(null, null);
        fence.arrived(command("shop.uncovered", Kind.SUPPLIED, id(990)), null, null);

        assertThat(boundAt(1030)).isEqualTo(1000);
        assertThat(fence.delaySeconds()).isEqualTo(30);
        assertThat(fence.bound("shop.events", false)).isEqualTo(1029);
        assertThat(fence.bound("shop.events", true)).isEqualTo(990);
        assertThat(fence.bound("any.events", true)).isEqualTo(1029);

        fence.ended(claim, OK, record(null, Outcome.STORED));
        assertThat(boundAt(1030)).isEqualTo(1029);
    }

    @Test
    void anUnconfirmedWriteHoldsForTheGrace() {
        fence.ended(insert(null, null), null, record(null, Outcome.UNCONFIRMED));

        assertThat(boundAt(1009)).isEqualTo(1000);
        assertThat(boundAt(1010)).isEqualTo(1009);
    }

    @Test
    void aWriteThatAsksForNoReplyHoldsForHalfTheGrace() {
        List<Span> spans = command(NS, Kind.MISSING, null).spans();
        WriteCommand unacknowledged =
                new WriteCommand(WriteType.INSERT, 1, spans, true, "0", false, true, null, false, null);
        fence.ended(fence.arrived(unacknowledged, null, null), null, record(null, Outcome.UNCONFIRMED));

        assertThat(boundAt(1004)).isEqualTo(1000);
        assertThat(boundAt(1005)).isEqualTo(1004);
    }

    @Test
    void aTryThatDriversRepeatHoldsUntilARetrySucceeds() {
        fence.ended(insert(null, RETRYABLE), error(10107), record(null, Outcome.FAILED));
        assertThat(boundAt(1005)).isEqualTo(1000);

        Fence.Claim retry = insert(null, RETRYABLE);
        fence.reuses(retry, id(995));
        assertThat(boundAt(1005)).isEqualTo(995);

        fence.ended(retry, OK, record(null, Outcome.STORED));
        assertThat(boundAt(1005)).isEqualTo(1004);
    }

    @Test
    void aWriteRefusedForGoodHoldsNothingAndSaysNothingOfAClock() {
        fence.ended(insert(id(900), RETRYABLE), OK, record(id(900), Outcome.FAILED));
        fence.ended(fence.arrived(command(NS, Kind.UPSERT, id(900)), RETRYABLE, null), error(11000), List.of());

        assertThat(boundAt(1000)).isEqualTo(999);
    }

    @Test
    void aTransactionHoldsUntilItsCommit() {
        statement(null, TRANSACTION);
        second = 1020;
        statement(null, TRANSACTION);
        fence.heard(news(TRANSACTION, Outcome.UNCONFIRMED, 0));
        assertThat(boundAt(1050)).isEqualTo(1000);

        fence.heard(news(TRANSACTION, Outcome.STORED, 0));
        assertThat(boundAt(1050)).isEqualTo(1049);
    }

    @Test
    void anAbortReleasesAtOnceAndNoStatementHoldsAgain() {
        Fence.Claim early = insert(id(1000), TRANSACTION);
        fence.heard(news(TRANSACTION, Outcome.ABORTED, 0));
        assertThat(boundAt(1005)).isEqualTo(1004);

        fence.ended(early, OK, record(id(1000), Outcome.UNCONFIRMED));
        fence.ended(
                insert(id(1000), TRANSACTION),
                error(251, "TransientTransactionError"),
                record(id(1000), Outcome.FAILED));
        assertThat(boundAt(1005)).isEqualTo(1004);
    }

    @Test
    void aTransactionThatItsDriverWillRunAgainKeepsAClientsIdsUntilThatCommits() {
        Session again = new Session(1, 2, true);
        statement(id(1000), TRANSACTION);
        fence.heard(news(TRANSACTION, Outcome.ABORTED, NO_SUCH_TRANSACTION));
        second = 1003;
        statement(null, again);
        assertThat(boundAt(1005)).isEqualTo(1000);

        fence.heard(news(again, Outcome.STORED, 0));
        assertThat(boundAt(1005)).isEqualTo(1004);
    }

    @Test
    void anAbandonedTransactionLetsGoOnceTheServerMustHaveEndedIt() {
        statement(null, TRANSACTION);
        assertThat(boundAt(1090)).isEqualTo(1000);
        assertThat(boundAt(1091)).isEqualTo(1090);

        statement(null, new Session(3, 1, true));
        fence.transactionLimitIs(10);
        assertThat(boundAt(1106)).isEqualTo(1091);
        assertThat(boundAt(1107)).isEqualTo(1106);
    }

    @Test
    void aReloadKeepsOpenHoldsAndWhatTheServerSaidOfItsLimit() {
        statement(null, TRANSACTION);
        fence.transactionLimitIs(300);
        second = 1095;
        fence.change(fence.settings());
        assertThat(boundAt(1100)).isEqualTo(1000);
    }

    @Test
    void aLongerTransactionIsWaitedForUpToTheCap() {
        Fence patient = fence(List.of(), 300);
        patient.arrived(command(NS, Kind.MISSING, null), TRANSACTION, null);
        second = 1299;
        assertThat(patient.bound(NS, false)).isEqualTo(1000);
        second = 1301;
        assertThat(patient.bound(NS, false)).isEqualTo(1300);
    }

    @Test
    void oneOldIdRaisesTheLagUntilTheCap() {
        fence.ended(insert(id(997), null), OK, record(id(997), Outcome.STORED));

        assertThat(boundAt(1100)).isEqualTo(1096);
        assertThat(boundAt(1120)).isEqualTo(1119);
    }

    @Test
    void anUpsertRaisesTheLagOnlyIfItInserts() {
        Fence.Claim matching = fence.arrived(command(NS, Kind.UPSERT, id(950)), null, null);
        assertThat(boundAt(1000)).isEqualTo(950);
        fence.ended(matching, OK, List.of());
        assertThat(boundAt(1000)).isEqualTo(999);

        fence.ended(fence.arrived(command(NS, Kind.UPSERT, id(995)), null, null), OK, record(id(995), Outcome.STORED));
        assertThat(boundAt(1000)).isEqualTo(994);
    }

    @Test
    void aBackfillIsCountedAsLateAndNotWaitedFor() {
        fence.announce(NS, boundAt(1000));
        Fence.Claim backfill = insert(id(500), null);
        assertThat(boundAt(1000)).isEqualTo(999);

        fence.ended(backfill, OK, record(id(500), Outcome.STORED));
        assertThat(boundAt(1000)).isEqualTo(999);
        assertThat(fence.lateDocuments()).isEqualTo(1);
    }

    @Test
    void aSlowServerClockMovesTheBoundAndAFastOneDoesNot() {
        serverOffsetMillis = 5000;
        assertThat(boundAt(1000)).isEqualTo(999);

        serverOffsetMillis = -5000;
        insert(null, null);
        assertThat(boundAt(1000)).isEqualTo(994);
        assertThat(boundAt(1030)).isEqualTo(995);
    }
}
