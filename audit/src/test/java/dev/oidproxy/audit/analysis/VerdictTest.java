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

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.analysis.Finding.Kind;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.report.JsonReport;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.audit.report.Review;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.audit.report.TextReport;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the first lines of a report say, and that they claim no more than was seen. */
class VerdictTest {
    private static final long A = 0x11_2233_4455L;
    private static final long B = 0xaa_bbcc_ddeeL;
    private static final Run NUMBER = new Run(null, 1, IdType.INT, Origin.CLIENT, Outcome.STORED, 0, false, false);

    private final Traffic traffic = new Traffic();

    /** @param text on one line */
    private record Printed(Summary summary, String verdict, String text, JsonNode json) {
        static Printed of(Report report) {
            StringWriter text = new StringWriter();
            StringWriter json = new StringWriter();
            TextReport.write(report, new PrintWriter(text));
            JsonReport.write(report, new PrintWriter(json));
            return new Printed(
                    report.summary(),
                    report.verdict(),
                    text.toString().replaceAll("\\s+", " "),
                    JsonMapper.shared().readTree(json.toString()));
        }

        static Printed of(Source source, Selection selection) throws IOException {
            return of(Review.of(source, selection));
        }

        String at(String pointer) {
            return json.at(pointer).asString();
        }

        Summary.NamespaceRow ns() {
            return summary.namespaces().get(0);
        }
    }

    private Printed report() throws IOException {
        return report(Selection.ALL);
    }

    private Printed report(Selection selection) throws IOException {
        return Printed.of(traffic::feed, selection);
    }

    private static Selection namespaces(String... patterns) {
        return new Selection(List.of(patterns), List.of(), null, null);
    }

    private static Selection app(String pattern) {
        return new Selection(List.of(), List.of(pattern), null, null);
    }

    private static Instant time(double seconds) {
        return Micros.instant(at(seconds));
    }

    private static Source committed(Coverage coverage, Oid... ids) {
        return pipeline -> {
            for (int i = 0; i < ids.length; i++) {
                pipeline.ids(Arrival.committed(NS, ids[i], 1, Origin.UNKNOWN, at(i / 10.0), false));
            }
            pipeline.covered(coverage);
        };
    }

    private void insertInto(String ns, double time, Run run) {
        traffic.add(write(timing(time, time + 0.001), client("app"), ns, null, run));
    }

    /** For every id of a right clock, which the poller follows, a slow clock makes three. */
    private void losingPoller() {
        for (int round = 0; round < 100; round++) {
            double time = round / 10.0;
            Oid right = id(time, A, round);
            Event.Poll.Previous read = new Event.Poll.Previous(at(time + 0.02), at(time + 0.021), 1);
            traffic.insert(time + 0.001, "web", stored(right, 1))
                    .add(new Event.Poll(
                            timing(time + 0.03, time + 0.031), client("nightly-export"), NS, right, false, false, read))
                    .insert(time + 0.04, "py-worker", stored(id(time - 3, B, 3 * round), 3));
        }
    }

    @Test
    void aLossComesFirstWithItsReaderAndNamespace() throws IOException {
        losingPoller();
        traffic.insert(
                11,
                "web",
                new Run(id(0, A, 0), 1, IdType.OBJECT_ID, Origin.CLIENT, Outcome.FAILED, 11000, true, false));

        Printed report = report();

        assertThat(report.text)
                .startsWith("nightly-export on 10.0.0.1 missed 300 of 400 documents in shop.orders since 2027-01-15"
                        + " 08:00:00 UTC. 1 id in shop.orders was refused as used already. The clock of py-worker is"
                        + " 3.0 s slow, since 2027-01-15 08:00:00 UTC. What to do")
                .containsSubsequence("Backfill", "Covered", "401 documents", "Not seen", "Findings");
        assertThat(report.at("/namespaces/0/missed/certain")).isEqualTo("300");
    }

    @Test
    void aCertainLossIsAnErrorThoughItsFindingIsAWarning() throws IOException {
        losingPoller();

        Printed report = report();

        assertThat(alarms(report.summary)).containsExactly(Kind.CLOCK_SKEW, Kind.MISSED_BY_READER);
        assertThat(report.at("/tone")).isEqualTo("error");
    }

    @Test
    void aPollerThatLostNothingIsNotBlamedForAnother() throws IOException {
        losingPoller();
        for (int second = 5; second < 10; second++) {
            Event.Poll.Previous read = new Event.Poll.Previous(at(second + 0.2), at(second + 0.21), 3);
            Oid bound = id(second - 5, A, 10 * second - 41);
            traffic.add(new Event.Poll(
                    timing(second + 0.5, second + 0.51), client("careful"), NS, bound, false, false, read));
        }

        assertThat(report().text)
                .contains("readers nightly-export on 10.0.0.1 paged by _id, and missed 300 documents for certain and 0"
                        + " possibly. No miss was seen of 1 other poller.");
    }

    @Test
    void mixedOrderIsARiskAndItIsSaidWhetherAReaderWasSeen() throws IOException {
        traffic.writer("high", B, 0, 0, 4.95, 10).writer("low", A, 0, 0.01, 4.95, 10);
        String risk = "Order is mixed in shop.orders: 50 of 100 ids (50.0%) came after a higher one. A reader that"
                + " pages by _id is at risk unless it stays 1.0 s behind. ";

        assertThat(report().verdict).startsWith(risk + "No reader that pages by _id was seen.");
        assertThat(report().at("/tone")).isEqualTo("caution");

        for (int second = 2; second < 6; second++) {
            Event.Poll.Previous read = new Event.Poll.Previous(at(second + 0.2), at(second + 0.21), 1);
            Oid bound = id(second - 2, B, 10 * second - 11);
            traffic.add(new Event.Poll(
                    timing(second + 0.5, second + 0.51), client("careful"), NS, bound, false, false, read));
        }
        assertThat(report().verdict).startsWith(risk + "careful on 10.0.0.1 paged by _id, and no miss was seen.");
    }

    @Test
    void onlyIdsThatWereSeenInOrderAreFine() throws IOException {
        traffic.writer("web", A, 0, 0, 1.95, 10);

        assertThat(report().verdict)
                .isEqualTo("No fault was found in 20 documents, and no id came after a higher one.");
        assertThat(report().at("/tone")).isEqualTo("fine");
    }

    @Test
    void aFilterByApplicationIsShownAndLeavesTheLagUnknown() throws IOException {
        losingPoller();

        Printed report = report(app("web"));

        assertThat(report.text)
                .startsWith("No fault was found in 100 selected documents, but the order of ids is unknown in"
                        + " shop.orders. This is filtered, and speaks only of writes by web.")
                .contains("Other applications wrote 300 documents", "lag Unknown")
                .doesNotContain("needed no lag");
        assertThat(report.at("/tone")).isEqualTo("unknown");
        assertThat(report.at("/filter/apps/0")).isEqualTo("web");
        assertThat(report(app("py-worker")).verdict)
                .startsWith("nightly-export on 10.0.0.1 missed 300 of 300 documents")
                .endsWith("only of writes by py-worker.");
    }

    @Test
    void aFilterByNamespaceOrTimeIsShown() throws IOException {
        losingPoller();
        insertInto("shop.quiet", 1, stored(id(1, 0x77_0000_0000L, 1), 1));

        assertThat(report(new Selection(List.of("*.quiet"), List.of(), time(0), time(5))).verdict)
                .isEqualTo("No fault was found in 1 selected document, and no id came after a higher one. This is"
                        + " filtered, and speaks only of writes in *.quiet, from 2027-01-15 08:00:00 to 08:00:05 UTC.");
    }

    @Test
    void theOrderOfIdsThatTheServerMadeIsUnknown() throws IOException {
        traffic.insert(0, "app", Run.of(null, 5, Origin.SERVER, Outcome.STORED));

        Printed report = report();

        assertThat(report.text)
                .startsWith("No fault was found in 5 documents, but the order of ids is unknown in shop.orders.")
                .contains("order Unknown: the server made its ids", "lag Unknown")
                .doesNotContain("inversion", "0.0%", "needed no lag");
        assertThat(report.at("/tone")).isEqualTo("unknown");
        assertThat(report.at("/namespaces/0/order")).isEqualTo("unknown");
    }

    @Test
    void aReportWithNothingToCompareIsNotFine() throws IOException {
        assertThat(report().verdict).isEqualTo("Nothing was reviewed: no document was found.");
        assertThat(report().at("/tone")).isEqualTo("unknown");

        traffic.insert(0, "app", NUMBER);
        assertThat(report().verdict).isEqualTo("No fault was found in 1 document, but none has a stored ObjectId.");
        assertThat(report().at("/tone")).isEqualTo("unknown");
    }

    @Test
    void namespacesBeyondTheLimitAreNotFine() throws IOException {
        for (int i = 0; i <= Limits.REPORT.namespaces(); i++) {
            insertInto("db.c" + i, i / 1000.0, stored(id(i / 1000.0, A, i), 1));
        }

        assertThat(Review.of(traffic::feed, Selection.ALL).verdict())
                .endsWith("but the order of ids is unknown in (other namespaces).");
    }

    @Test
    void aPatternThatMatchesNothingInTheWholeSourceIsAWarning() throws IOException {
        traffic.writer("web", A, 0, 0, 2, 10);

        Printed typo = report(namespaces("shop.*", "typo.*"));

        assertThat(only(typo.summary, Kind.UNMATCHED_FILTER).severity()).isEqualTo(Finding.Severity.WARNING);
        assertThat(typo.verdict)
                .startsWith("--ns 'typo.*' matches no namespace in the source. Seen there: shop.orders.");
        assertThat(report(app("wbe")).verdict).startsWith("--app 'wbe' matches no writing application");
        Selection quietHour = new Selection(List.of("shop.*"), List.of("web"), time(3600), time(7200));
        assertThat(report(quietHour).summary.findings()).isEmpty();
        assertThat(report(quietHour).verdict).startsWith("Nothing was reviewed");
        assertThat(Printed.of(pipeline -> pipeline.exists(NS), namespaces(NS))
                        .summary
                        .findings())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void randomIdsHaveNoOrderAndNoLag(int seed) throws IOException {
        Random random = new Random(seed);
        List<Oid> ids = Stream.generate(() -> new Oid(random.nextLong(1L << 32), random.nextLong()))
                .limit(300)
                .toList();
        for (int i = 0; i < ids.size(); i++) {
            traffic.insert(i / 100.0, "meteor", stored(ids.get(i), 1));
        }

        for (Printed report : List.of(report(), Printed.of(Review.ofIds(ids::forEach, Selection.ALL)))) {
            assertThat(report.summary.findings()).extracting(Finding::kind).containsExactly(Kind.UNORDERED_IDS);
            assertThat(report.verdict).contains("carry no usable time", "whatever its lag");
            assertThat(report.ns().order()).isEqualTo(Summary.Order.UNORDERED);
            assertThat(report.ns().lag()).isNull();
            assertThat(report.text)
                    .doesNotContain("from clock skew", " days", "normal", "300 generators", "Generators");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"000000000000000000000001", "ffffffffffffffffffffffff", "deadbeefdeadbeefdeadbeef"})
    void anOddIdIsSetAsideAndCounted(String odd) throws IOException {
        traffic.writer("high", B, 0, 0, 4.95, 10)
                .writer("low", A, 0, 0.01, 4.95, 10)
                .insert(2.05, "fixtures", stored(Oid.parse(odd), 1));

        Printed report = report();

        assertThat(report.verdict).startsWith("1 of 101 ids in shop.orders carries no usable time.");
        assertThat(report.ns().lag().seconds()).isEqualTo(1.0);
        assertThat(report.ns().late()).isEqualTo(50);
        assertThat(report.ns().unordered()).isEqualTo(1);
        assertThat(only(report.summary, Kind.UNORDERED_IDS).examples()).containsExactly(Oid.parse(odd));
    }

    /** This one, of 2012, is copied from many a tutorial. */
    @Test
    void aFixtureWithAPossibleDateDoesNotSetTheLagEither() throws IOException {
        traffic.writer("web", A, 0, 0, 2, 10)
                .insert(1.05, "fixtures", stored(Oid.parse("507f1f77bcf86cd799439011"), 1));

        Printed report = report();

        assertThat(report.ns().lag()).isNull();
        assertThat(report.text).contains("No lag would protect 1 id dated more than a day before.");
    }

    @ParameterizedTest
    @CsvSource({
        "shop.orders, , false",
        "shop, , false",
        "shop.orders, shop.old, false",
        "shop.empty, shop.orders, false",
        "shop.other, , true",
        "sho, , true"
    })
    void aDropEndsWhatWasKnownOfANamespace(String dropped, String renamedTo, boolean remembered) throws IOException {
        traffic.insert(0, "app", NUMBER)
                .insert(0.1, "app", stored(id(0, B, 1), 1))
                .add(new Event.Drop(timing(0.2, 0.21), client("admin"), dropped, renamedTo))
                .insert(0.3, "app", stored(id(0, A, 1), 1));

        for (Selection selection : List.of(Selection.ALL, namespaces(NS), app("app"))) {
            Printed report = report(selection);
            assertThat(count(report.summary, Kind.MIXED_ID_TYPES)).isEqualTo(remembered ? 2 : 1);
            assertThat(report.ns().late()).isEqualTo(remembered ? 1 : 0);
            assertThat(report.ns().lag() != null).isEqualTo(remembered);
        }
    }

    @Test
    void anotherTypeAfterADropIsNoWarningButOneAfterARenameIs() throws IOException {
        traffic.insert(0, "app", NUMBER).add(Event.Drop.at(at(1), NS, null)).insert(2, "app", stored(id(2, A, 1), 1));
        assertThat(report().summary.findings()).isEmpty();

        traffic.add(Event.Drop.at(at(3), NS, "shop.moved"));
        insertInto("shop.moved", 4, NUMBER);
        assertThat(only(report().summary, Kind.MIXED_ID_TYPES).subject()).isEqualTo("shop.moved");
    }

    @Test
    void idsThatComeASecondTimeWereSentAgain() throws IOException {
        traffic.insert(0, "app", stored(id(0, A, 1), 10))
                .insert(0.1, "app", stored(id(0, A, 11), 10))
                .insert(0.2, "app", stored(id(0, A, 1), 10));

        Printed report = report();

        assertThat(report.ns().lateByCause()).containsEntry(LateCause.SENT_AGAIN, 10L);
        assertThat(report.text).contains("10 sent again").doesNotContain("other threads");
    }

    @Test
    void idsThatASecondNamespaceSharesWereNotSentAgain() throws IOException {
        traffic.insert(0, "app", stored(id(0, A, 1), 20));
        insertInto("shop.details", 0.1, stored(id(0, A, 11), 10));
        insertInto("shop.details", 0.2, stored(id(0, A, 1), 10));

        assertThat(report(Selection.ALL).text)
                .contains("10 overtaken by other threads")
                .doesNotContain("sent again");
    }

    @Test
    void aWrongClockIsDatedFromItsFirstIdToItsRecoveryWithItsWorstOffset() throws IOException {
        traffic.writer("app", A, 0, 0, 4.95, 10)
                .writer("app", A, -4, 5, 9.95, 10)
                .writer("app", A, -10, 10, 14.95, 10)
                .writer("app", A, 0, 15, 20, 10);

        Printed report = report();

        Finding skew = only(report.summary, Kind.CLOCK_SKEW);
        assertThat(skew.first()).isEqualTo(time(5));
        assertThat(skew.examples()).first().isEqualTo(id(1, A, 50));
        assertThat(skew.count()).isEqualTo(100);
        assertThat((double) skew.details().get("offsetSeconds")).isCloseTo(-10, within(0.2));
        assertThat(skew.details()).containsEntry("ended", time(15).toString());
        assertThat(report.verdict)
                .startsWith("The clock of app was up to 10.0 s slow from 2027-01-15 08:00:05 to 08:00:15 UTC, and is"
                        + " right again.");
        assertThat(report.text).contains("-10.0 s, then 0.0 s");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aListNeverGivesAnAllClear(boolean sorted) throws IOException {
        List<Oid> written = List.of(id(0, B, 1), id(0, A, 1), id(1, B, 2), id(1, A, 2));

        Printed report = Printed.of(Review.ofIds((sorted ? Lists.sorted(written) : written)::forEach, Selection.ALL));

        assertThat(report.verdict)
                .startsWith(
                        sorted ? "Order was probably mixed in the list: in 2 seconds," : "Order is mixed in the list")
                .contains("at risk", "This source cannot show whether a reader lost documents", "--copy");
        assertThat(report.at("/tone")).isEqualTo("caution");
        assertThat(report.at("/namespaces/0/order")).isEqualTo(sorted ? "unknown" : "mixed");
        assertThat(report.text).contains("lag Unknown: there are no arrival times.");
    }

    @Test
    void aListOfOneWriterLeadsWithWhatItCannotShow() throws IOException {
        Printed report = Printed.of(Review.ofIds(Lists.steady(A, 1, 50, 10, 0)::forEach, Selection.ALL));

        assertThat(report.verdict)
                .startsWith("This source cannot show whether a reader lost documents.")
                .endsWith("No fault was found in 50 documents, but the order of ids is unknown in the list.");
        assertThat(report.at("/tone")).isEqualTo("unknown");
    }

    @Test
    void theSourceItsPeriodAndItsBlindSpotsAreStated() throws IOException {
        Coverage oplog = new Coverage(Coverage.Kind.OPLOG, "db:27017", time(0), time(60), List.of("It has no reads."));

        Printed report = Printed.of(committed(oplog, id(0, B, 1), id(0, A, 1)), Selection.ALL);

        String covered = "The oplog (db:27017), from 2027-01-15 08:00:00 to 08:01:00 UTC: 2 documents in 1 namespace";
        assertThat(report.text)
                .containsSubsequence("at risk unless it stays 0.1 s behind", "cannot show whether a reader lost")
                .containsSubsequence("Covered", covered, "Not seen", "It has no reads.");
        assertThat(report.at("/coverage/source")).isEqualTo("oplog");
        assertThat(report.at("/coverage/name")).isEqualTo("db:27017");
        assertThat(report.at("/coverage/from")).isEqualTo(time(0).toString());
        assertThat(report.at("/coverage/to")).isEqualTo(time(60).toString());
        assertThat(report.at("/coverage/statement")).startsWith(covered);
        assertThat(report.at("/coverage/unseen/0")).isEqualTo("It has no reads.");
    }

    @Test
    void aGapInADeploymentsHistoryIsNotBlamedOnAProxy() throws IOException {
        Damage gap = new Damage(Damage.Kind.MISSING_RECORDS, "mongodb://db", at(0), 1, "The oplog rolled off.");

        Printed report = Printed.of(
                pipeline -> {
                    pipeline.damaged(gap);
                    pipeline.covered(new Coverage(Coverage.Kind.OPLOG, "mongodb://db", null, null, List.of()));
                },
                Selection.ALL);

        assertThat(report.text)
                .startsWith("The history is incomplete. The oplog rolled off.")
                .contains("--source scan")
                .doesNotContain("proxy");
    }

    @Test
    void whatIsIgnoredIsCountedAndIsNeverFine() throws IOException {
        traffic.writer("slow", A, -5, 0, 7, 10);

        Printed report = Printed.of(
                Review.of(traffic::feed, Selection.ALL).ignoring(finding -> finding.kind() == Kind.CLOCK_SKEW));

        assertThat(report.verdict).startsWith("No other fault").endsWith("left out by --ignore: 1 clock_skew.");
        assertThat(report.at("/tone")).isEqualTo("caution");
        assertThat(report.at("/ignored/0/kind")).isEqualTo("clock_skew");
    }
}
