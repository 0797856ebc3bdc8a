package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Traffic.NS;
import static dev.oidproxy.audit.analysis.Traffic.at;
import static dev.oidproxy.audit.analysis.Traffic.client;
import static dev.oidproxy.audit.analysis.Traffic.id;
import static dev.oidproxy.audit.analysis.Traffic.stored;
import static dev.oidproxy.audit.analysis.Traffic.timing;
import static dev.oidproxy.audit.analysis.Traffic.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.analysis.Finding.Kind;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs writers and pollers against a model of a collection, and compares the misses with what was really lost. */
class ReadersTest {
    private static final long SERVER = 0x77_0000_0001L;
    private static final double END = 8;

    private record Document(Oid id, double visible, boolean known) {}

    private record Read(
            double asked, double answered, @Nullable Oid bound) {}

    private final Traffic traffic = new Traffic();
    private final List<Document> documents = new ArrayList<>();
    private final List<Read> reads = new ArrayList<>();
    private Random random = new Random(1);
    private long transactions;

    /** Batches of up to five, each taking up to so long to be acknowledged. */
    private void writer(long generator, double clockOffset, double pause, double longest, boolean inTransaction) {
        int counter = 0;
        for (double time = 0.01; time < END; time += pause * (0.5 + random.nextDouble())) {
            int count = 1 + random.nextInt(5);
            double done = time + longest * random.nextDouble();
            boolean known = generator != SERVER;
            Oid first = id(time + clockOffset, generator, known ? counter : (int) (time * 1_000_000));
            Outcome outcome = inTransaction ? Outcome.UNCONFIRMED : Outcome.STORED;
            Run run = Run.of(known ? first : null, count, known ? Origin.CLIENT : Origin.SERVER, outcome);
            double last = time;
            if (inTransaction) {
                Session session = new Session(++transactions, 1, true);
                traffic.add(write(timing(time, time + 0.001), client("writer"), NS, session, run));
                last = done + 0.002;
                done += 0.004;
                traffic.add(new Event.Transaction(timing(last, done), client("writer"), session, Outcome.STORED, 0));
            } else {
                traffic.add(write(timing(time, done), client("writer"), NS, null, run));
            }
            double visible = last + (done - last) * random.nextDouble();
            IntStream.range(0, count).forEach(i -> documents.add(new Document(first.plus(i), visible, known)));
            counter += count;
        }
    }

    /** Returns the ids that it got. */
    private Set<Oid> poller(double from, double to, double pause, @Nullable Oid start) {
        Set<Oid> got = new HashSet<>();
        Oid bound = start;
        for (double time = from; time < to; time += pause) {
            double snapshot = time + 0.01 * random.nextDouble();
            Oid above = bound;
            reads.add(new Read(time, time + 0.01, bound));
            List<Oid> page = documents.stream()
                    .filter(document ->
                            document.visible() <= snapshot && (above == null || above.isBelow(document.id())))
                    .map(Document::id)
                    .sorted()
                    .limit(100)
                    .toList();
            got.addAll(page);
            bound = page.isEmpty() ? bound : page.get(page.size() - 1);
        }
        return got;
    }

    /** Logs the reads as the proxy does: only a change of bound, with the read before it. */
    private Traffic logged(boolean filtered) {
        reads.sort(Comparator.comparingDouble(Read::asked));
        Read last = null;
        int repeats = 0;
        for (Read read : reads) {
            if (read.bound() != null && (last == null || !read.bound().equals(last.bound()))) {
                Event.Poll.Previous previous =
                        last == null ? null : new Event.Poll.Previous(at(last.asked()), at(last.answered()), repeats);
                traffic.add(new Event.Poll(
                        timing(read.asked(), read.asked()),
                        client("poller"),
                        NS,
                        read.bound(),
                        false,
                        filtered,
                        previous));
                repeats = 0;
            }
            repeats++;
            last = read;
        }
        return traffic.add(new Event.Server(at(0), "db:27017", false, SERVER, 0));
    }

    private List<Document> lost(Set<Oid> got) {
        return documents.stream()
                .filter(document -> !got.contains(document.id()))
                .toList();
    }

    private static boolean covers(Miss miss, Document document) {
        return document.known() == (miss.run().first() != null)
                && !document.id().isBelow(miss.low())
                && !miss.high().isBelow(document.id());
    }

    private static void assertNoFalseCertainty(List<Miss> misses, List<Document> lost) {
        assertThat(misses)
                .filteredOn(Miss::certain)
                .allSatisfy(miss -> assertThat(lost.stream()
                                .filter(document -> covers(miss, document))
                                .count())
                        .isGreaterThanOrEqualTo(miss.run().count()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"skew", "two clients", "server", "transactions", "server transactions", "server and client"})
    void everyLostDocumentIsCoveredAndEveryCertainOneIsLost(String writers) {
        random = new Random(writers.hashCode());
        writer(
                writers.startsWith("server") ? SERVER : 0x90_0000_0000L,
                0,
                0.03,
                writers.equals("server") ? 0.2 : 0.005,
                false);
        switch (writers) {
            case "skew" -> writer(0x20_0000_0000L, -3, 0.03, 0.02, false);
            case "two clients" -> writer(0x20_0000_0000L, 0, 0.03, 0.05, false);
            case "server and client" -> writer(0xf0_0000_0000L, 0, 0.03, 0.05, false);
            case "transactions" -> writer(0x20_0000_0000L, 0, 0.3, 4, true);
            case "server transactions" -> writer(SERVER, 0, 0.3, 4, true);
            default -> {}
        }
        List<Document> lost = lost(poller(0, END + 5, 0.1, null));

        List<Miss> misses = logged(false).misses();

        assertThat(lost).isNotEmpty().allMatch(document -> misses.stream().anyMatch(miss -> covers(miss, document)));
        assertNoFalseCertainty(misses, lost);
        long certain = misses.stream()
                .filter(Miss::certain)
                .mapToLong(miss -> miss.run().count())
                .sum();
        assertThat(Lists.only(traffic.review(), Kind.MISSED_BY_READER).details())
                .containsEntry("certain", certain);
        if (!writers.equals("server") && !writers.equals("server and client")) {
            assertThat(certain).isGreaterThan(lost.size() / 3);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {SERVER, 0x20_0000_0000L})
    void oneWriterThatWaitsForEachReplyLosesNothing(long generator) {
        writer(generator, 0, 0.01, 0.004, false);

        assertThat(lost(poller(0, END + 1, 0.1, null))).isEmpty();
        assertThat(logged(false).misses()).isEmpty();
    }

    private void skewedWriters() {
        writer(0x90_0000_0000L, 0, 0.03, 0.005, false);
        writer(0x20_0000_0000L, -3, 0.03, 0.005, false);
    }

    @Test
    void anotherConditionMakesEveryMissOnlyPossible() {
        skewedWriters();
        poller(0, END, 0.1, null);

        assertThat(logged(true).misses()).isNotEmpty().noneMatch(Miss::certain);
    }

    @Test
    void aRestartFromAnOlderBoundWithdrawsCertainty() {
        skewedWriters();
        Set<Oid> got = poller(0, 5, 0.1, null);
        got.addAll(poller(5.05, END + 1, 0.1, id(0, 0x90_0000_0000L, 0)));

        List<Miss> misses = logged(false).misses();

        assertNoFalseCertainty(misses, lost(got));
        assertThat(misses.stream().filter(Miss::certain).count()).isPositive();
        assertThat(lost(got)).allMatch(document -> misses.stream().anyMatch(miss -> covers(miss, document)));
    }

    @Test
    void twoPollersWithOneNameGiveNoFalseCertainty() {
        writer(0x90_0000_0000L, 0, 0.03, 0.005, false);
        writer(0x20_0000_0000L, 0, 0.03, 0.005, false);
        Set<Oid> got = poller(0, END + 2, 0.1, null);
        got.addAll(poller(0.03, END + 2, 0.7, null));

        List<Miss> misses = logged(false).misses();

        assertThat(misses).isNotEmpty();
        assertNoFalseCertainty(misses, lost(got));
    }

    @Test
    void someoneTurningPagesIsNoPoller() {
        skewedWriters();
        poller(5, 5.55, 0.1, null);

        assertThat(logged(false).misses()).isEmpty();
        assertThat(Lists.count(traffic.review(), Kind.MISSED_BY_READER)).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aVeryOldIdIsMissedOnlyByAReaderThatBeganBelowIt(boolean fromTheStart) {
        writer(0x90_0000_0000L, 0, 0.03, 0.005, false);
        poller(0, END, 0.1, fromTheStart ? null : id(0, 1, 0));
        traffic.insert(4, "backfill", stored(id(-1_000_000, 5, 5), 1));

        assertThat(logged(false).misses()).hasSize(fromTheStart ? 1 : 0).allMatch(Miss::certain);
    }
}
