package dev.oidproxy.lab.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.cli.TestCli;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each experiment's conclusion, from the data that it prints. */
class ExperimentsIT {
    @TempDir
    static Path logs;

    private static Stage stage;

    @BeforeAll
    static void open() throws IOException {
        String uri = TestServers.shared().uri();
        stage = new Stage(uri, TestCli.PROXIES, new Demo.Options(uri, logs, Duration.ZERO));
    }

    @AfterAll
    static void close() throws IOException {
        stage.close();
    }

    private static String printed(Measurement measurement) {
        StringWriter text = new StringWriter();
        measurement.print(new Screen(new PrintWriter(text)));
        return text.toString();
    }

    @Test
    void theTourShowsThreeMakersThreeProcessesAndAWrap() throws IOException {
        Tour tour = Tour.measure(stage);

        assertThat(tour.makers())
                .extracting(made -> tuple(made.how(), made.origin()))
                .containsExactly(
                        tuple("an ordinary insert", Origin.CLIENT),
                        tuple("an insert without _id", Origin.PROXY),
                        tuple("an upsert", Origin.SERVER));
        assertThat(tour.writers().ids().stream().map(Oid::generator).distinct()).hasSize(3);
        assertThat(tour.writers().inversions()).isPositive();
        assertThat(tour.wrap().places()).containsExactly(3, 4, 5, 1, 2);
        assertThat(tour.report().summary().documents()).isEqualTo(3 + 9 + 5);
        assertThat(tour.pids())
                .doesNotHaveDuplicates()
                .hasSize(3)
                .allMatch(pid -> ProcessHandle.of(pid).isEmpty());
        assertThat(printed(tour)).contains(Screen.parts(tour.makers().get(2).id()), "counter_wrap");
    }

    @Test
    void inConsecutiveIdsOnlyTheCounterMoves() throws IOException {
        Anatomy anatomy = Anatomy.measure(stage);

        assertThat(anatomy.generators()).isOne();
        assertThat(anatomy.steps()).containsExactly(1, 1, 1, 1);
        assertThat(anatomy.seconds()).as("the clock may tick once").isBetween(1L, 2L);
        assertThat(printed(anatomy)).contains(anatomy.ids().get(4).toString());
    }

    @Test
    void aBurstHasOneGeneratorAndCanBeQueriedByTime() throws IOException {
        Burst burst = Burst.measure(stage);

        assertThat(burst.documents()).isEqualTo(100_000);
        assertThat(burst.generators()).isOne();
        // The driver takes a few values for itself.
        assertThat(burst.counterSpan()).isBetween(100_000, 100_100);
        assertThat(burst.seconds()).allMatch(second -> second.found() == second.logged());
        assertThat(burst.seconds().stream().mapToLong(Burst.Second::found).sum())
                .isEqualTo(100_000);
        assertThat(printed(burst)).contains("100,000 ids");
    }

    @Test
    void withinASecondTheGeneratorDecidesTheOrder() throws IOException {
        Processes processes = Processes.measure(stage);

        assertThat(processes.writers())
                .hasSize(3)
                .extracting(writer -> writer.first().generator())
                .doesNotHaveDuplicates();
        assertThat(processes.writers())
                .extracting(writer -> writer.first().counter())
                .doesNotHaveDuplicates();
        assertThat(processes.ordering().sorted())
                .containsExactlyInAnyOrderElementsOf(processes.ordering().ids())
                .isSortedAccordingTo(Comparator.comparingLong(Oid::seconds).thenComparingLong(Oid::generator))
                .isNotEqualTo(processes.ordering().ids());
        assertThat(printed(processes)).contains("lower than the one before");
    }

    @Test
    void aWrapBreaksTheOrderUnlessTheSchemeIsMonotonic() throws IOException {
        Wrap wrap = Wrap.measure(stage);

        assertThat(List.of(wrap.standard(), wrap.monotonic()))
                .allSatisfy(ordering -> assertThat(ordering.ids())
                        .extracting(Oid::counter)
                        .containsExactly(0xfffffd, 0xfffffe, 0xffffff, 0, 1));
        assertThat(wrap.standard().places()).containsExactly(3, 4, 5, 1, 2);
        assertThat(wrap.monotonic().places()).containsExactly(1, 2, 3, 4, 5);
        assertThat(printed(wrap)).contains("1 with standard, 0 with monotonic");
    }

    @Test
    void processesIncreaseAloneButNotTogether() throws IOException {
        Interleave interleave = Interleave.measure(stage);

        assertThat(interleave.alone()).hasSize(3).allMatch(series -> series.descents() <= (series.wrapped() ? 1 : 0));
        assertThat(interleave.all().pairs()).isEqualTo(7049);
        assertThat(interleave.all().descents()).isGreaterThan(70);
        assertThat(printed(interleave)).contains("7,049");
    }

    @Test
    void whoeverMakesTheIdTheStoredDocumentIsAlike() throws IOException {
        Who who = Who.measure(stage);

        assertThat(who.inserts())
                .extracting(Who.Insert::origin)
                .containsExactly(Origin.CLIENT, null, Origin.SERVER, Origin.PROXY);
        assertThat(who.callersDocument()).contains(who.driver().id().toString());
        assertThat(who.driver().sent()).isEqualTo(who.driver().stored());
        assertThat(who.assigned().sent()).doesNotContain("5f6964");
        assertThat(who.observed().id().generator())
                .isEqualTo(who.direct().id().generator())
                .isNotIn(who.assigned().id().generator(), who.driver().id().generator());
        assertThat(who.inserts()).allSatisfy(insert -> {
            assertThat(insert.stored()).isEqualTo("1d000000075f696400" + insert.id() + "106e000100000000");
            assertThat(insert.fields()).containsExactly("_id", "n");
            assertThat(insert.type()).isEqualTo("objectId");
            assertThat(insert.date()).isEqualTo(insert.id().time());
        });
        assertThat(printed(who)).contains("[075f696400 " + who.assigned().id() + "]");
    }

    @Test
    void aSlowClockSortsBackAndIsReported() throws IOException {
        Skew skew = Skew.measure(stage);

        assertThat(skew.right().late()).isLessThan(skew.right().documents() / 2);
        assertThat(skew.slow().late()).isGreaterThan(skew.slow().documents() / 2);
        assertThat(skew.findings()).extracting(Finding::apps).containsExactly(List.of("slow-clock"));
        assertThat(printed(skew)).contains("clock_skew");
    }

    @Test
    void orderSurvives2038ButNot2106() throws IOException {
        Epoch epoch = Epoch.measure(stage);

        assertThat(epoch.moments())
                .extracting(moment -> tuple(moment.id().seconds(), moment.place()))
                .containsExactly(tuple(0x7fff_ffffL, 2), tuple(0x8000_0000L, 3), tuple(0xffff_ffffL, 4), tuple(0L, 1));
        assertThat(epoch.moments())
                .as("$toDate reads the seconds as signed")
                .allMatch(moment ->
                        moment.toDate().getEpochSecond() == (int) moment.id().seconds());
        assertThat(printed(epoch)).contains("1901-12-13", "misreads 3 of these 4");
    }

    @Test
    void objectIdsAppendToASmallerIndex() throws IOException {
        IndexCost cost = IndexCost.measure(stage);

        assertThat(cost.oneGenerator().atRightEdge()).isEqualTo(IndexCost.DOCUMENTS);
        assertThat(cost.manyGenerators().atRightEdge()).isBetween(1000, IndexCost.DOCUMENTS / 10);
        assertThat(List.of(cost.uuid(), cost.guid())).allMatch(keys -> keys.atRightEdge() < 100);
        assertThat(cost.uuid().indexBytes())
                .isGreaterThan(cost.oneGenerator().indexBytes())
                .isGreaterThan(cost.manyGenerators().indexBytes());
        assertThat(cost.guid().indexBytes())
                .isGreaterThan(2 * cost.oneGenerator().indexBytes());
        assertThat(printed(cost)).contains("100.0%");
    }

    @Test
    void legacyIdsCollideByPidAndByHostName() throws IOException {
        Legacy legacy = Legacy.measure(stage);

        Legacy.Attempt first = legacy.attempts().get(0);
        assertThat(legacy.attempts())
                .extracting(attempt -> tuple(
                        attempt.identity().story(),
                        attempt.id().equals(first.id()),
                        attempt.result().duplicateId()))
                .containsExactly(
                        tuple("first", true, false),
                        tuple("another-pid", false, false),
                        tuple("pid-truncated", true, true),
                        tuple("pid-reused", true, true),
                        tuple("hash-collides", true, true));
        assertThat(legacy.attempts().get(4).identity().host())
                .isNotEqualTo(first.identity().host());
        assertThat(printed(legacy)).contains("E11000", "duplicate_id");
    }
}
