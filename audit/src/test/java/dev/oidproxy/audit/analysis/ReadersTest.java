package dev.oidproxy.audit.analysis;

import static dev.oidproxy.audit.analysis.Traffic.NS;
import static dev.oidproxy.audit.analysis.Traffic.at;
import static dev.oidproxy.audit.analysis.Traffic.client;
import static dev.oidproxy.audit.analysis.Traffic.id;
import static dev.oidproxy.audit.analysis.Traffic.stored;
import static dev.oidproxy.audit.analysis.Traffic.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Event.Poll.Query;
import dev.oidproxy.audit.Event.Poll.Sees;
import dev.oidproxy.audit.Event.Unfenced.Cause;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.analysis.Finding.Kind;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs writers and pollers against a model of a collection, and compares the misses with what was really lost. */
class ReadersTest {
    private static final long SERVER = 0x77_0000_0001L;
    private static final double END = 8;

    private record Document(Oid id, double visible, double acknowledged, boolean known) {}

    private record Read(
            double asked, double answered, @Nullable Oid bound, Query query) {}

    private enum Job {
        SORTED,
        /** Also a descending one: neither has a limit, and both go on from the highest id. */
        UNSORTED,
        TAILABLE,
        UP_TO_THE_TOP_ID,
        TIME_WINDOW,
        OVERLAPPING_WINDOW,
        SINCE_THE_LAST_RUN,
        SKIP,
        ON_A_VIEW,
        SNAPSHOT,
        SECONDARY;

        Sees sees() {
            return switch (this) {
                case TAILABLE -> Sees.TAIL;
                case SNAPSHOT -> Sees.SNAPSHOT;
                case SECONDARY -> Sees.SECONDARY;
                default -> Sees.LATEST;
            };
        }
    }

    private final Traffic traffic = new Traffic();
    private final List<Document> documents = new ArrayList<>();
    private final List<Read> reads = new ArrayList<>();
    private Random random = new Random(1);
    private long transactions;
    private long loggedServerOffset;
    private String readNs = NS;
    private double stepAt = Double.MAX_VALUE;
    private Oid checkpoint = Oid.firstOf(0);

    /** The clock of the proxy and the writers. */
    private double clock(double time) {
        return time < stepAt ? time : time - 10;
    }

    private Timing timing(double arrived, double replied) {
        return new Timing(at(arrived), 0, at(clock(arrived)), at(clock(replied)));
    }

    /** Batches of up to five, each taking up to so long to be acknowledged. */
    private void writer(long generator, double clockOffset, double pause, double longest, boolean inTransaction) {
        int counter = 0;
        for (double time = 0.01; time < END; time += pause * (0.5 + random.nextDouble())) {
            int count = 1 + random.nextInt(5);
            double done = time + longest * random.nextDouble();
            boolean known = generator != SERVER;
            Oid first = id(clock(time) + clockOffset, generator, known ? counter : (int) (time * 1_000_000));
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
            for (int i = 0; i < count; i++) {
                documents.add(new Document(first.plus(i), visible, done, known));
            }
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
            reads.add(new Read(time, time + 0.01, bound, Query.UNKNOWN));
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

    /** Returns the documents below its last checkpoint that it never got. */
    private List<Document> lostBy(Job job, double until, double pause, boolean fenced) {
        Set<Oid> got = new HashSet<>();
        readNs = job == Job.ON_A_VIEW ? "shop.paid" : NS;
        int skip = 0;
        for (double time = 0.5; time < until; time += pause) {
            Oid now = id(time, 0, 0);
            Oid top = visible(time).map(Document::id).max(Oid::compareTo).orElseThrow();
            Oid upper = job == Job.UP_TO_THE_TOP_ID ? top : job.name().endsWith("WINDOW") ? now : null;
            Oid awaited = Objects.requireNonNullElse(upper, top);
            while (fenced && !awaited.isBelow(fence(time))) {
                time += 0.05;
            }
            Oid cut = fenced ? fence(time) : null;
            Oid lower =
                    job == Job.SKIP ? Oid.firstOf(0) : job == Job.OVERLAPPING_WINDOW ? earlier(checkpoint) : checkpoint;
            int limit = job == Job.SORTED || job == Job.SKIP ? 100 : 0;
            double moment = time - (job == Job.SNAPSHOT || job == Job.SECONDARY ? 1.5 : 0);
            double answered = time + (job == Job.TAILABLE ? pause * 0.9 : 0.01);
            long snapshot = job == Job.SNAPSHOT ? at(Math.floor(moment)) : 0;
            reads.add(new Read(
                    time,
                    answered,
                    lower,
                    new Query(
                            upper, job == Job.UP_TO_THE_TOP_ID, skip, limit, false, cut, job.sees(), snapshot, false)));
            List<Oid> page = visible(job == Job.TAILABLE ? answered : moment + 0.01 * random.nextDouble())
                    .sorted(
                            job == Job.TAILABLE
                                    ? Comparator.comparing(Document::visible)
                                    : Comparator.comparing(Document::id))
                    .map(Document::id)
                    .filter(id -> lower.isBelow(id)
                            && (upper == null || !upper.isBelow(id))
                            && (cut == null || id.isBelow(cut)))
                    .skip(skip)
                    .limit(limit == 0 ? Long.MAX_VALUE : limit)
                    .toList();
            got.addAll(page);
            skip += job == Job.SKIP ? page.size() : 0;
            Oid last = page.isEmpty() ? checkpoint : page.get(page.size() - 1);
            checkpoint = job == Job.SINCE_THE_LAST_RUN ? now : Objects.requireNonNullElse(upper, last);
        }
        Oid passed = job == Job.OVERLAPPING_WINDOW ? earlier(earlier(checkpoint)) : checkpoint;
        return lost(got).stream()
                .filter(document -> document.id().isBelow(passed))
                .toList();
    }

    private static Oid earlier(Oid id) {
        return Oid.firstOf(Math.max(0, id.seconds() - 1));
    }

    private Stream<Document> visible(double time) {
        return documents.stream().filter(document -> document.visible() <= time);
    }

    /** No write that is still to be acknowledged has a lower id. */
    private Oid fence(double time) {
        return Oid.firstOf(documents.stream()
                .filter(document -> document.acknowledged() >= time)
                .mapToLong(document -> document.id().seconds())
                .reduce(id(time - 1, 0, 0).seconds(), Math::min));
    }

    /** Logs the reads as the proxy does: only a change of range or skip, with the read before it. */
    private Traffic logged(boolean filtered) {
        reads.sort(Comparator.comparingDouble(Read::asked));
        Read last = null;
        int repeats = 0;
        for (Read read : reads) {
            if (read.bound() != null
                    && (last == null
                            || !read.bound().equals(last.bound())
                            || read.query().skip() != last.query().skip()
                            || !Objects.equals(
                                    read.query().upper(), last.query().upper()))) {
                Event.Poll.Previous previous = last == null
                        ? null
                        : new Event.Poll.Previous(
                                at(clock(last.asked())), at(clock(last.answered())), repeats, last.query());
                traffic.add(new Event.Poll(
                        timing(read.asked(), read.asked()),
                        client("poller"),
                        readNs,
                        read.bound(),
                        false,
                        filtered || read.query().upper() != null || read.query().skip() > 0,
                        previous,
                        read.query()));
                repeats = 0;
            }
            repeats++;
            last = read;
        }
        return traffic.add(new Event.Server(at(0), "db:27017", false, SERVER, loggedServerOffset));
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

    private void assertNamed(List<Document> lost, List<Miss> misses) {
        assertThat(lost).isNotEmpty();
        assertThat(lost.stream()
                        .filter(document -> misses.stream().noneMatch(miss -> covers(miss, document)))
                        .limit(3))
                .as("lost but not named")
                .isEmpty();
    }

    private void mixedWriters(int seed) {
        random = new Random(seed);
        writer(seed % 3 == 0 ? SERVER : 0x90_0000_0000L, 0, 0.06, 0.005, false);
        writer(0x20_0000_0000L, seed % 2 == 0 ? 0 : -2, 0.06, 0.05, false);
        writer(0x30_0000_0000L, 0, 0.5, 4, true);
    }

    static Stream<Arguments> jobsAndSeeds() {
        return Stream.of(Job.values()).flatMap(job -> Stream.of(1, 2, 3).map(seed -> Arguments.of(job, seed)));
    }

    @ParameterizedTest
    @MethodSource("jobsAndSeeds")
    void theLossOfEveryKindOfReaderIsNamed(Job job, int seed) {
        mixedWriters(job == Job.ON_A_VIEW && seed == 3 ? 4 : seed);
        List<Document> lost = lostBy(job, END + 7, 0.15 * seed, false);

        List<Miss> misses = logged(false).misses();

        assertNamed(lost, misses);
        assertNoFalseCertainty(misses, lost);
        assertThat(misses.stream().anyMatch(Miss::certain))
                .isEqualTo(job != Job.SKIP && job != Job.ON_A_VIEW && job != Job.SINCE_THE_LAST_RUN);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"SNAPSHOT", "SECONDARY", "TAILABLE"})
    void aFencedReaderLosesNothingAndIsNotSaidTo(Job job) {
        mixedWriters(3);

        assertThat(lostBy(job, END + 9, 0.1, true)).isEmpty();
        assertThat(logged(false).misses()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"SNAPSHOT", "SECONDARY", "TIME_WINDOW", "SINCE_THE_LAST_RUN"})
    void noReaderIsSaidToMissWhatOneWriterSendsInOrder(Job job) {
        writer(0x20_0000_0000L, 0, 0.02, 0.004, false);

        assertThat(lostBy(job, END + 3, 0.1, false)).isEmpty();
        assertThat(logged(false).misses()).isEmpty();
    }

    @Test
    void theLastWindowIsCheckedThoughNoPollFollowsIt() {
        writer(0x90_0000_0000L, -1.5, 0.03, 0.005, false);
        List<Document> lost = lostBy(Job.TIME_WINDOW, 4.6, 2, false);

        assertThat(lost).anyMatch(document -> id(3, 0, 0).isBelow(document.id()));
        assertNamed(lost, logged(false).misses());
    }

    @Test
    void aJobThatRunsSeldomIsCheckedAgainstTheWritesJustAfterItsRead() {
        writer(0x90_0000_0000L, 0, 0.03, 0.005, false);
        writer(0x20_0000_0000L, 0, 0.03, 0.005, false);
        List<Document> lost = lostBy(Job.UNSORTED, 13, 4, false);

        assertNamed(lost, logged(false).misses(new Limits(16, 1024, 16, 32, 4, 1024, 1000)));
    }

    @Test
    void whatTheFenceCutOffIsMissedByAReaderThatGoesOnAboveIt() {
        writer(0x90_0000_0000L, 0, 0.03, 0.005, false);
        Query cutShort = new Query(null, false, 0, 0, false, id(2, 0, 0), Sees.LATEST, 0, false);
        reads.add(new Read(0, 0.01, id(0, 0, 0), cutShort));
        reads.add(new Read(5.5, 5.51, id(0, 0, 0), cutShort));
        reads.add(new Read(7, 7.01, id(5, 0, 0), cutShort));

        List<Miss> misses = logged(false).misses();

        assertNamed(
                documents.stream()
                        .filter(d -> id(2, 0, 0).isBelow(d.id()) && d.id().isBelow(id(5, 0, 0)))
                        .toList(),
                misses);
        assertThat(misses).allMatch(miss -> id(2, 0, 0).isBelow(miss.low()));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void theLossIsNamedWhenEveryClockStepsBack(int seed) {
        stepAt = 4.321;
        mixedWriters(seed);
        List<Document> lost = lost(poller(0, END + 5, 0.1, null));

        List<Miss> misses = logged(false).misses();

        assertNamed(lost, misses);
        assertNoFalseCertainty(misses, lost);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void twoPollsShowALossOnlyIfTheFirstHadReachedTheEnd(boolean reachedTheEnd) {
        traffic.insert(0.1, "high", stored(id(0, 0x90_0000_0000L, 1), 20));
        reads.add(new Read(0.2, 0.21, null, Query.UNKNOWN));
        traffic.insert(0.3, "low", stored(id(0, 0x20_0000_0000L, 1), 1));
        reads.add(new Read(0.4, 0.41, id(0, 0x90_0000_0000L, reachedTheEnd ? 20 : 10), Query.UNKNOWN));

        assertThat(logged(false).misses()).hasSize(reachedTheEnd ? 1 : 0).allMatch(Miss::certain);
    }

    @Test
    void aReaderWithAChangeStreamMayHaveGotWhatItWentPast() {
        skewedWriters();
        poller(0, END, 0.1, null);
        Query watching = new Query(null, false, 0, 100, false, null, Sees.LATEST, 0, true);
        reads.replaceAll(read -> new Read(read.asked(), read.answered(), read.bound(), watching));

        assertThat(logged(false).misses()).isNotEmpty().noneMatch(Miss::certain);
    }

    @Test
    void scrollingToTheEndOnceIsNoPolling() {
        traffic.insert(0.1, "high", stored(id(0, 0x90_0000_0000L, 1), 30));
        for (int page = 0; page <= 3; page++) {
            reads.add(new Read(
                    1 + page, 1.01 + page, page == 0 ? null : id(0, 0x90_0000_0000L, 10 * page), Query.UNKNOWN));
        }
        traffic.insert(6, "low", stored(id(0, 0x20_0000_0000L, 1), 1));

        assertThat(logged(false).misses()).isEmpty();
    }

    @Test
    void someoneTurningPagesBySkipIsNoPoller() {
        skewedWriters();
        for (int page = 0; page < 8; page++) {
            Query query = new Query(null, false, 20L * page, 21, false, null, Sees.LATEST, 0, false);
            reads.add(new Read(2 + page * 0.7, 2.01 + page * 0.7, page == 0 ? null : Oid.firstOf(0), query));
        }

        assertThat(logged(false).misses()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void lookingAtOneDayOrSteppingThroughSeveralIsNoPolling(int days) {
        skewedWriters();
        for (int day = days; day > 0; day--) {
            Query query = new Query(id(4 - 86_400 * (day - 1), 0, 0), false, 0, 0, false, null, Sees.LATEST, 0, false);
            reads.add(new Read(5.5 - day, 5.51 - day, id(4 - 86_400 * day, 0, 0), query));
        }

        assertThat(logged(false).misses()).isEmpty();
    }

    @Test
    void readsThatTheFenceDidNotProtectAreCountedByReason() {
        for (Cause cause : List.of(Cause.MAX_WAIT, Cause.SECONDARY, Cause.MAX_WAIT)) {
            traffic.add(new Event.Unfenced(timing(1, 1), client("sync"), NS, cause));
        }

        Finding finding = Lists.only(traffic.review(), Kind.UNFENCED_READER);

        assertThat(finding.subject()).isEqualTo("shop.orders read by sync on 10.0.0.1");
        assertThat(finding.details()).containsEntry("reasons", Map.of("max_wait", 2L, "secondary", 1L));
        assertThat(finding.evidence()).contains("3 reads", "2 still waited at fence-max-wait", "1 went to a secondary");
        assertThat(finding.advice()).contains("Raise --fence-max-wait", "Read from the primary");
    }

    @Test
    void aServerClockThatIsLoggedAlmostASecondWrongRaisesNoAlarm() {
        loggedServerOffset = -900_000;
        writer(SERVER, 0, 0.01, 0.004, false);

        assertThat(lost(poller(0, END + 1, 0.1, null))).isEmpty();
        assertThat(logged(false).misses()).isEmpty();
    }

    @Test
    void aFencedReaderWhosePollsPassSeveralProxiesIsNotJudgedByAnOldCut() {
        writer(0x90_0000_0000L, 0, 0.03, 0.005, false);
        Event.Poll.Previous[] lastThrough = new Event.Poll.Previous[2];
        Oid bound = Oid.firstOf(0);
        for (int second = 2; second < END; second++) {
            Oid cut = id(second - 1, 0, 0);
            Query query = new Query(null, false, 0, 0, false, cut, Sees.LATEST, 0, false);
            Timing timing = timing(second, second);
            traffic.add(
                    new Event.Poll(timing, client("sync"), NS, bound, false, false, lastThrough[second % 2], query));
            lastThrough[second % 2] = new Event.Poll.Previous(at(second), at(second + 0.01), 1, query);
            bound = documents.stream()
                    .map(Document::id)
                    .filter(id -> id.isBelow(cut))
                    .max(Oid::compareTo)
                    .orElseThrow();
        }
        Oid late = id(2, 5, 5);
        traffic.insert(7.5, "late", stored(late, 1));
        traffic.proxyOf = event -> event instanceof Event.Poll ? "p" + event.time() / 1_000_000 % 2 : "writing";

        assertThat(logged(false).misses()).extracting(Miss::low).containsExactly(late);
    }

    @ParameterizedTest
    @CsvSource({"0.5, false", "1.5, true"})
    void acrossProxiesAMissIsCertainOnlyBeyondTheErrorOfTheirClocks(double after, boolean certain) {
        writer(0x90_0000_0000L, 0, 0.03, 0.005, false);
        poller(0, END, 0.1, null);
        Oid overtaken = id(4, 0x90_0000_0000L, 0);
        traffic.insert(4 + after, "late", stored(Oid.of(overtaken.seconds(), 5, 5), 1));
        traffic.proxyOf = event -> event instanceof Event.Poll ? "reading" : "writing";

        assertThat(logged(false).misses())
                .singleElement()
                .extracting(Miss::certain)
                .isEqualTo(certain);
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
