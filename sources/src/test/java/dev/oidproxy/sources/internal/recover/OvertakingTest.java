package dev.oidproxy.sources.internal.recover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.internal.listing.Caveats;
import dev.oidproxy.audit.internal.listing.Insertions;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.recover.Judged.Late;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OvertakingTest {
    private static final long START = 1_800_000_000L * Micros.SECOND + 1000;
    private static final String NS = "shop.orders";

    private final Map<Oid, Judged> judged = new HashMap<>();
    private Causes causes;

    /** @param visible when a reader could see it, which no source knows */
    private record Insert(Oid id, long logged, long visible) {}

    private static Arrival committed(Oid id, long time) {
        return Arrival.committed(NS, id, 1, Origin.UNKNOWN, time, false);
    }

    private void judge(boolean sharded, List<Arrival> history) throws IOException {
        Overtaking overtaking = new Overtaking(ns -> sharded, one -> judged.put(one.low(), one));
        Source source = pipeline -> history.forEach(pipeline::ids);
        causes = new Causes(Review.of(source, Selection.ALL, new Insertions(overtaking, Caveats.unspoken()))
                .summary());
        overtaking.finish();
        assertThat(judged).hasSameSizeAs(history);
    }

    @ParameterizedTest
    @ValueSource(strings = {"oplog", "shards", "whole seconds"})
    void noDocumentThatReallyCameAfterAHigherIdIsCleared(String source) throws IOException {
        List<Insert> inserts = inserts(source.equals("shards") ? Overtaking.SHARDED_DOUBT : Overtaking.OPLOG_DOUBT);
        judge(
                source.equals("shards"),
                inserts.stream()
                        .map(insert -> committed(
                                insert.id,
                                source.equals("whole seconds")
                                        ? (insert.logged / Micros.SECOND + 1) * Micros.SECOND - 1
                                        : insert.logged))
                        .toList());

        inserts.sort(Comparator.comparingLong(Insert::visible));
        List<Late> ofTheOvertaken = new ArrayList<>();
        Oid highest = Oid.firstOf(0);
        for (Insert insert : inserts) {
            if (insert.id.isBelow(highest)) {
                ofTheOvertaken.add(judged.get(insert.id).late());
            } else {
                highest = insert.id;
            }
        }
        assertThat(ofTheOvertaken).containsOnly(Late.CERTAIN, Late.POSSIBLE);
        assertThat(judged.values()).anyMatch(one -> one.late() == Late.NO);
    }

    /** Three writers, each of which waits for one insert before it sends the next. */
    private static List<Insert> inserts(long longestCommit) {
        Random random = new Random(14);
        List<Insert> inserts = new ArrayList<>();
        for (int writer = 1; writer <= 3; writer++) {
            long time = START;
            for (int counter = 0; counter < 1000; counter++) {
                long logged = time + random.nextInt(3000) * 1000L;
                time = logged + random.nextLong(longestCommit / 1000) * 1000;
                inserts.add(new Insert(Oid.of(logged / Micros.SECOND, writer, counter), logged, time));
            }
        }
        inserts.sort(Comparator.comparingLong(Insert::logged));
        return inserts;
    }

    @Test
    void oneWriterInOrderIsAtNoRisk() throws IOException {
        judge(false, IntStream.range(0, 500).mapToObj(n -> written(1, n, 0)).toList());

        assertThat(judged.values()).allMatch(one -> one.late() == Late.NO);
    }

    @Test
    void aFastClockIsBlamedForWhatItOvertakes() throws IOException {
        judge(
                false,
                IntStream.range(0, 1000)
                        .mapToObj(n -> n % 2 == 0 ? written(1, n, 60) : written(2, n, 0))
                        .toList());

        assertThat(judged.values().stream()
                        .filter(one -> one.low().generator() == 2)
                        .map(causes::of))
                .containsOnly(Cause.FAST_CLOCK);
    }

    @Test
    void theOrderOfAScanOfSeveralShardsClearsNothing() throws IOException {
        judge(true, List.of(Arrival.listed(NS, Oid.of(1, 1, 1)), Arrival.listed(NS, Oid.of(1, 1, 2))));

        assertThat(judged.values()).allMatch(one -> one.late() == Late.UNKNOWN);
    }

    private static Arrival written(long generator, int number, int clockOffset) {
        long time = START + number * 10_000L;
        return committed(Oid.of(time / Micros.SECOND + clockOffset, generator, number), time);
    }
}
