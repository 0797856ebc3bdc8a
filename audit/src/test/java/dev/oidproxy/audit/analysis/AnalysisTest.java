package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Lists.alarms;
import static dev.oidproxy.audit.analysis.Lists.count;
import static dev.oidproxy.audit.analysis.Lists.only;
import static dev.oidproxy.audit.analysis.Traffic.NS;
import static dev.oidproxy.audit.analysis.Traffic.at;
import static dev.oidproxy.audit.analysis.Traffic.client;
import static dev.oidproxy.audit.analysis.Traffic.id;
import static dev.oidproxy.audit.analysis.Traffic.stored;
import static dev.oidproxy.audit.analysis.Traffic.timing;
import static dev.oidproxy.audit.analysis.Traffic.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Reason;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.analysis.Finding.Kind;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.log.Settlement;
import dev.oidproxy.objectid.IdBlock;
import dev.oidproxy.objectid.IdGenerator;
import dev.oidproxy.objectid.IdScheme;
import dev.oidproxy.objectid.Oid;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnalysisTest {
    private static final long A = 0x11_2233_4455L;
    private static final long B = 0xaa_bbcc_ddeeL;

    private final Traffic traffic = new Traffic();

    private static Run refused(Oid id, boolean onId) {
        return new Run(id, 1, IdType.OBJECT_ID, Origin.CLIENT, Outcome.FAILED, 11000, onId, false);
    }

    private static Run typed(IdType type) {
        return new Run(null, 1, type, Origin.CLIENT, Outcome.STORED, 0, false, false);
    }

    @ParameterizedTest
    @CsvSource({"-3, 100", "-3, 2", "3, 100", "-2.2, 10", "-86400, 100", "7200, 1"})
    void aWrongClockIsNamedWithItsOffset(double offset, double perSecond) {
        Summary summary = traffic.writer("right", A, 0, 0.3, 7, 50)
                .writer("wrong", B, offset, 0.3, 7, perSecond)
                .review();

        Finding skew = only(summary, Kind.CLOCK_SKEW);
        assertThat(alarms(summary)).hasSize(1);
        assertThat(skew.apps()).containsExactly("wrong");
        assertThat((double) skew.details().get("offsetSeconds")).isCloseTo(offset, within(1.0));
        Summary.NamespaceRow ns = summary.namespaces().get(0);
        assertThat(ns.lateByCause()).containsEntry(LateCause.CLOCK_SKEW, ns.late());
    }

    @Test
    void restoresQueuesAndSlowBatchesAreNotSkew() {
        traffic.writer("live", A, 0, 0, 10, 100);
        for (int i = 0; i < 1000; i++) {
            traffic.insert(i / 100.0, "restore", stored(id(-90_000 + i, B, i), 1));
            traffic.insert(i / 100.0, "batch", stored(id(0, 0x33_0000_0000L, i), 1));
            traffic.add(write(
                    timing(i / 100.0 + 5, i / 100.0 + 5),
                    client("copier"),
                    "shop.archive",
                    null,
                    stored(id(i / 100.0, A, i), 1)));
        }

        Summary summary = traffic.review();

        assertThat(alarms(summary)).isEmpty();
        assertThat(summary.namespaces().get(0).lateByCause()).containsEntry(LateCause.CLOCK_SKEW, 0L);
    }

    @Test
    void aClockThatStepsBackIsAStepAndThenSkew() {
        Summary summary = traffic.writer("app", A, 0, 0, 5, 20)
                .writer("app", A, -30, 5.1, 12, 20)
                .review();

        assertThat(alarms(summary)).containsExactly(Kind.CLOCK_SKEW, Kind.CLOCK_STEP);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 86_400})
    void twinsAreFoundAsTheyWriteOrAreReplayedAndBothAreNamed(int delay) {
        for (int i = 0; i < 6; i++) {
            traffic.insert(delay + i / 2.0, "one", stored(id(i / 2.0, A, 1000 + 50 * i), 50));
            traffic.insert(delay + i / 2.0, "two", stored(id(i / 2.0, A, 5_000_000 + 50 * i), 50));
        }

        assertThat(only(traffic.review(), Kind.CLONED_GENERATOR).apps()).containsExactly("one", "two");
    }

    @ParameterizedTest
    @EnumSource(IdScheme.class)
    void theProxysOwnGeneratorsRaiseNoAlarm(IdScheme scheme) {
        AtomicLong clock = new AtomicLong();
        IdGenerator ids = new IdGenerator(scheme, A, 0xfffffd, () -> Micros.instant(clock.get()));
        traffic.add(new Event.Start(at(0), "p", "1", "assign", Text.label(scheme), A));
        long wraps = 0;
        for (int i = 0; i < 600; i++) {
            // Twenty seconds in, the generator's clock is set back ten. The blocks are large enough for several laps.
            clock.set(at(i / 10.0 - (i < 200 ? 0 : 10)));
            IdBlock block = ids.reserve(100_000);
            int beforeWrap = Math.min(block.count(), Oid.LAP - block.first().counter());
            traffic.insert(i / 10.0, "app", Run.of(block.first(), beforeWrap, Origin.PROXY, Outcome.STORED));
            if (beforeWrap < block.count()) {
                wraps++;
                traffic.insert(
                        i / 10.0,
                        "app",
                        Run.of(block.get(beforeWrap), block.count() - beforeWrap, Origin.PROXY, Outcome.STORED));
            }
        }

        Summary summary = traffic.review();

        assertThat(alarms(summary)).isEmpty();
        assertThat(count(summary, Kind.COUNTER_WRAP)).isEqualTo(wraps).isEqualTo(4);
        assertThat(only(summary, Kind.COUNTER_WRAP).details()).containsEntry("inverted", scheme != IdScheme.MONOTONIC);
        assertThat(count(summary, Kind.LEGACY_LAYOUT)).isEqualTo(scheme == IdScheme.LEGACY ? 1 : 0);
    }

    @Test
    void onlyAnUnexplainedRefusalOfAnIdIsADuplicate() {
        traffic.insert(0, "app", stored(id(0, A, 1), 3))
                .insert(1, "app", Run.of(id(1, A, 4), 1, Origin.CLIENT, Outcome.UNCONFIRMED))
                .insert(2, "after a delete", stored(id(0, A, 1), 1))
                .insert(3, "another index", refused(id(0, A, 2), false))
                .insert(4, "unsure", refused(id(1, A, 4), true))
                .insert(5, "guilty", refused(id(0, A, 3), true));

        Summary summary = traffic.review();

        assertThat(alarms(summary)).containsExactly(Kind.DUPLICATE_ID);
        assertThat(only(summary, Kind.DUPLICATE_ID).apps()).containsExactly("guilty");
    }

    @Test
    void aTryThatStillWaitsForItsRetryExplainsARefusal() {
        Analysis analysis = new Analysis(Observer.NONE);
        Settlement settlement = new Settlement(100, analysis::write, analysis::other, analysis::tried);
        Run unsure = Run.of(id(0, A, 1), 1, Origin.CLIENT, Outcome.UNCONFIRMED);
        settlement.accept(new Entry("p", write(timing(0, 1), client("app"), NS, new Session(1, 1, false), unsure)));
        settlement.advance(at(30));
        settlement.accept(new Entry("p", write(timing(31, 32), client("app"), NS, null, refused(id(0, A, 1), true))));
        settlement.drain();

        assertThat(alarms(analysis.finish())).isEmpty();
    }

    @Test
    void aRestoreNeitherShowsSkewNorHidesIt() {
        Summary summary = traffic.writer("slow", A, -3, 0, 7, 10)
                .insert(8, "mongorestore", stored(id(-500, A, Oid.LAP - 100_000), 1))
                .writer("mongorestore", B, -600, 0, 7, 10)
                .review();

        assertThat(only(summary, Kind.CLOCK_SKEW).apps()).containsExactly("slow");
    }

    @Test
    void numbersAreOneTypeAndHexStringsAreCalledOut() {
        traffic.insert(0, "a", typed(IdType.INT)).insert(1, "a", typed(IdType.LONG));
        assertThat(alarms(traffic.review())).isEmpty();

        traffic.insert(2, "b", typed(IdType.HEX_STRING));
        assertThat(alarms(traffic.review())).containsExactly(Kind.MIXED_ID_TYPES, Kind.HEX_STRING_ID);
    }

    @ParameterizedTest
    @CsvSource({
        "mongo-java-driver, 3.4.3, 1",
        "mongo-java-driver|sync, 3.10.0, 0",
        "nodejs|Mongoose, 3.6.1|5.1, 1",
        "PyMongo|c, 4.18.2, 0",
        "mgo, globalsign, 1"
    })
    void theHandshakeShowsALegacyDriver(String driver, String version, long findings) {
        traffic.add(
                write(timing(0, 0), new Client(1, "h:1", "app", driver, version), NS, null, stored(id(0, A, 1), 1)));

        assertThat(count(traffic.review(), Kind.LEGACY_LAYOUT)).isEqualTo(findings);
    }

    @Test
    void theLagIsSetByTheCommitOfAnOvertakenTransaction() {
        traffic.writer("quick", A, 0, 0, 6, 10);
        assertThat(traffic.review().namespaces().get(0).lag()).isNull();

        Session session = new Session(7, 1, true);
        traffic.add(write(
                        timing(0.55, 0.56),
                        client("slow"),
                        NS,
                        session,
                        Run.of(id(0.5, B, 1), 1, Origin.CLIENT, Outcome.UNCONFIRMED)))
                .add(new Event.Transaction(timing(4.5, 4.6), client("slow"), session, Outcome.STORED, 0));
        Summary.Lag lag = traffic.review().namespaces().get(0).lag();

        assertThat(lag.seconds()).isEqualTo(4.6);
        assertThat(lag.id()).isEqualTo(id(0.5, B, 1));
        assertThat(lag.transaction()).isTrue();
    }

    @Test
    void unreadTrafficAndLostRecordsAreGaps() {
        traffic.add(new Event.Unread(timing(0, 0), client("old"), Reason.LEGACY_OPCODE))
                .add(new Event.Gap(at(2), at(1), 5, 9));

        assertThat(count(traffic.review(), Kind.AUDIT_GAP)).isEqualTo(6);
    }

    @Test
    void fullTablesKeepTheTotalsAndTheBusyGeneratorsAndSaySo() {
        Random random = new Random(1);
        traffic.writer("wrong", A, -5, 0, 5, 10);
        for (int i = 0; i < 3000; i++) {
            traffic.add(write(
                    timing(6, 6), client("random"), "db.c" + i % 20, null, stored(new Oid(i, random.nextLong()), 1)));
        }

        Summary summary = traffic.play(new Limits(100, 256, 10, 100, 4, 16, 100), Observer.NONE)
                .finish();

        assertThat(summary.generators()).hasSize(101);
        assertThat(summary.namespaces().stream()
                        .mapToLong(Summary.NamespaceRow::documents)
                        .sum())
                .isEqualTo(summary.documents());
        assertThat(summary.limits())
                .hasSize(4)
                .anyMatch(limit -> limit.contains("2,900 generators"))
                .anyMatch(limit -> limit.contains("Readers were followed only in the first 10"));
        assertThat(alarms(summary)).containsExactly(Kind.CLOCK_SKEW);
    }

    @Test
    void theLiveAnalysisCountsFindingsWhileItRunsAndDropsWhatDoesNotFit() {
        Event.Start start = new Event.Start(at(0), "p", "1", "assign", "standard", B);
        LiveAnalysis live = LiveAnalysis.start(start, () -> Micros.instant(at(1)));
        try (live) {
            // The reply to the second came first; in arrival order nothing is late but the id after the wrap.
            live.offer(
                    write(new Timing(2, 1, at(0.2), at(0.3)), client("app"), NS, null, stored(id(0, A, 0xffffff), 1)));
            live.offer(
                    write(new Timing(1, 3, at(0.1), at(0.4)), client("app"), NS, null, stored(id(0, A, 0xfffffe), 1)));
            live.offer(write(new Timing(3, 4, at(0.5), at(0.6)), client("app"), NS, null, stored(id(0, A, 0), 1)));

            await().until(() -> live.findings(Kind.COUNTER_WRAP) == 1);
            assertThat(live.findings(Kind.OUT_OF_ORDER)).isEqualTo(1);
            assertThat(live.dropped()).isZero();
        }
        IntStream.range(0, 70_000).forEach(i -> live.offer(new Event.End(at(2))));
        assertThat(live.dropped()).isEqualTo(70_000 - 65_536);
    }
}
