package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Bson;
import dev.oidproxy.codec.Span;
import dev.oidproxy.config.Settings;
import dev.oidproxy.objectid.Oid;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class FenceTest {
    private static final String NS = "shop.orders";
    private static final Session TRANSACTION = new Session(1, 1, true);

    private long second = 1000;
    private long serverOffsetMillis;
    private final Fence fence = fence(List.of());

    private Fence fence(List<String> apps) {
        Settings.Fence settings = new Settings.Fence(
                List.of("shop.ord*", "*.events"),
                apps,
                Duration.ofSeconds(1),
                Duration.ofSeconds(10),
                Duration.ofSeconds(120));
        return new Fence(settings, () -> Instant.ofEpochSecond(second), () -> serverOffsetMillis);
    }

    private List<Fence.Hold> writeWithoutId() {
        return fence.hold(List.of(new Span(0, 1, NS, Span.Kind.MISSING, Bson.ABSENT, null)));
    }

    private List<Fence.Hold> write(Span.Kind kind, long idSecond) {
        return fence.hold(List.of(new Span(0, 1, NS, kind, Bson.OBJECT_ID, Oid.of(idSecond, 1, 1))));
    }

    private long boundAt(long now) {
        second = now;
        return fence.bound(NS).seconds();
    }

    @Test
    void coversWildcardsAndNamedApplications() {
        assertThat(fence.restrains("any.events", null)).isTrue();
        assertThat(fence.restrains("shopXorders", null)).isFalse();
        assertThat(fence(List.of("sync")).restrains(NS, "sync")).isTrue();
        assertThat(fence(List.of("sync")).restrains(NS, "web")).isFalse();
        assertThat(fence(List.of("sync")).restrains(NS, null)).isFalse();
    }

    @Test
    void aWriteInFlightHoldsOnlyItsOwnNamespace() {
        List<Fence.Hold> holds = writeWithoutId();
        assertThat(boundAt(1030)).isEqualTo(1000);
        assertThat(fence.delaySeconds()).isEqualTo(30);
        assertThat(fence.bound("any.events").seconds()).isEqualTo(1029);
        fence.release(holds);
        assertThat(boundAt(1030)).isEqualTo(1029);
    }

    @Test
    void anUnconfirmedWriteHoldsForTheGrace() {
        fence.linger(writeWithoutId());
        assertThat(boundAt(1009)).isEqualTo(1000);
        assertThat(boundAt(1010)).isEqualTo(1009);
    }

    @Test
    void aTransactionHoldsUntilItsCommitOrTheGraceAfterItsAbort() {
        fence.holdUntilEnd(TRANSACTION, writeWithoutId());
        fence.holdUntilEnd(TRANSACTION, writeWithoutId());
        assertThat(boundAt(1050)).isEqualTo(1000);
        fence.transactionEnded(TRANSACTION, true);
        assertThat(boundAt(1050)).isEqualTo(1049);

        fence.holdUntilEnd(TRANSACTION, writeWithoutId());
        fence.transactionEnded(TRANSACTION, false);
        assertThat(boundAt(1059)).isEqualTo(1050);
        assertThat(boundAt(1060)).isEqualTo(1059);
    }

    @Test
    void aDeadTransactionLetsGoAtTheCap() {
        fence.holdUntilEnd(TRANSACTION, writeWithoutId());
        assertThat(boundAt(1120)).isEqualTo(1000);
        assertThat(boundAt(1121)).isEqualTo(1120);
    }

    @Test
    void oneOldIdRaisesTheLagUntilTheCap() {
        fence.release(write(Span.Kind.SUPPLIED, 997));
        assertThat(boundAt(1100)).isEqualTo(1096);
        assertThat(boundAt(1120)).isEqualTo(1119);
    }

    @Test
    void anUpsertOfAnOldIdHoldsButRaisesNoLag() {
        List<Fence.Hold> holds = write(Span.Kind.UPSERT, 950);
        assertThat(boundAt(1000)).isEqualTo(950);
        fence.release(holds);
        assertThat(boundAt(1000)).isEqualTo(999);
    }

    @Test
    void aBackfillIsCountedAsLateAndNotWaitedFor() {
        boundAt(1000);
        fence.release(write(Span.Kind.SUPPLIED, 500));
        assertThat(boundAt(1000)).isEqualTo(999);
        assertThat(fence.lateDocuments()).isEqualTo(1);
    }

    @Test
    void aSlowServerClockMovesTheBoundAndAFastOneDoesNot() {
        serverOffsetMillis = 5000;
        assertThat(boundAt(1000)).isEqualTo(999);
        serverOffsetMillis = -5000;
        writeWithoutId();
        assertThat(boundAt(1000)).isEqualTo(994);
        assertThat(boundAt(1030)).isEqualTo(995);
    }
}
