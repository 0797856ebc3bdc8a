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
import dev.oidproxy.codec.Span.Kind;
import dev.oidproxy.config.Settings;
import dev.oidproxy.objectid.Oid;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How one run's standing moves the bound of another. The clock starts at the second 1000, and a lease is 15 s. */
class StandingTest {
    private static final Session TRANSACTION = new Session(1, 1, true);
    private static final Settings.Fence SETTINGS = new Settings.Fence(
            List.of("shop.*"), List.of(), Duration.ofSeconds(1), Duration.ofSeconds(10), Duration.ofMinutes(2));

    private long second = 1000;
    private final Fence writer = fence(true);
    private final Fence reader = fence(true);

    private Fence fence(boolean inFleet) {
        return new Fence(SETTINGS, () -> Instant.ofEpochSecond(second), () -> 0, inFleet);
    }

    private FleetMember told(Fence fence, boolean stopped, boolean transactions) {
        Standing standing = Standing.parse(fence.standing(transactions).toJson());
        return new FleetMember("m" + fence.hashCode(), second * 1000, 15_000, stopped, standing);
    }

    private FleetMember told(Fence fence) {
        return told(fence, false, true);
    }

    private long boundAt(long now, String namespace, FleetMember... others) {
        second = now;
        reader.follow(new FleetBound(
                Stream.concat(Stream.of(told(reader)), Stream.of(others)).toList(), now * 1000));
        return reader.bound(namespace, false);
    }

    private void statement(Fence fence, Session transaction) {
        Oid id = Oid.of(second, 1, 1);
        fence.ended(
                fence.arrived(command(NS, Kind.SUPPLIED, id), transaction, "app"), OK, record(id, Outcome.UNCONFIRMED));
    }

    @Test
    void aMemberThatHasNotHeardFromItsFleetIsAsFarBehindAsIsAllowed() {
        assertThat(reader.bound(NS, false)).isEqualTo(880);
    }

    @Test
    void aSilentMemberHoldsForItsLeaseAndTheLongestTransaction() {
        FleetMember dead = told(writer);

        assertThat(boundAt(1105, NS, dead)).isEqualTo(999);
        assertThat(boundAt(1106, NS, dead)).isEqualTo(1105);
    }

    @Test
    void theSilentMemberIsNamedAndNotTheOneWhoseLagCountsFromItsSilence() {
        FleetMember dead = told(fence(true));
        second = 1050;
        Oid old = Oid.of(1047, 1, 1);
        writer.ended(writer.arrived(command(NS, Kind.SUPPLIED, old), null, "slow"), OK, record(old, Outcome.STORED));

        assertThat(new FleetBound(List.of(told(writer), dead), 1_050_000).brakeOf(NS))
                .contains(new FleetBound.Brake(996, dead, null, null));
    }

    @Test
    void theServersLimitAsAnyMemberKnowsItShortensThat() {
        FleetMember dead = told(writer);
        boundAt(1020, NS, dead);
        assertThat(reader.needsTransactionLimit()).isTrue();
        reader.transactionLimitIs(10);

        assertThat(boundAt(1030, NS, dead)).isEqualTo(999);
        assertThat(boundAt(1031, NS, dead)).isEqualTo(1030);
    }

    @Test
    void beforeAStandaloneItHoldsForItsLeaseAndTheGrace() {
        FleetMember dead = told(writer, false, false);

        assertThat(boundAt(1024, NS, dead)).isEqualTo(999);
        assertThat(boundAt(1025, NS, dead)).isEqualTo(1024);
    }

    @Test
    void aCleanStopHoldsOnlyWhileClientsMove() {
        writer.clientsWaited();
        FleetMember stopped = told(writer, true, true);

        assertThat(boundAt(1004, NS, stopped)).isLessThan(999);
        assertThat(boundAt(1005, NS, stopped)).isEqualTo(1004);
    }

    @Test
    void aCommitElsewhereFreesTheMemberThatSawTheStatement() {
        statement(writer, TRANSACTION);
        second = 1010;
        assertThat(boundAt(1010, NS, told(writer))).isEqualTo(1000);
        assertThat(boundAt(1010, "shop.other", told(writer))).isEqualTo(1009);

        reader.heard(news(TRANSACTION, Outcome.STORED, 0));
        writer.follow(new FleetBound(List.of(told(writer), told(reader)), 1_010_000));

        assertThat(writer.standing(true).holds()).isEmpty();
    }

    @Test
    void aRetryIsWaitedForUntilEveryMemberHasSpokenAfterItsGrace() {
        Oid id = Oid.of(1000, 1, 1);
        Fence.Claim claim = writer.arrived(command(NS, Kind.SUPPLIED, id), new Session(2, 1, false), null);
        writer.ended(claim, error(10107), record(id, Outcome.FAILED));
        Fence third = fence(true);
        second = 1008;
        FleetMember beforeTheRetry = told(third);
        second = 1015;

        assertThat(boundAt(1015, NS, told(writer), beforeTheRetry)).isEqualTo(1000);
        assertThat(boundAt(1015, NS, told(writer), told(third))).isEqualTo(1014);
    }

    @Test
    void aRetryThatSucceedsThroughAnotherMemberEndsItsHold() {
        Oid id = Oid.of(1000, 1, 1);
        Session retryable = new Session(2, 1, false);
        writer.ended(
                writer.arrived(command(NS, Kind.SUPPLIED, id), retryable, null),
                error(10107),
                record(id, Outcome.FAILED));
        second = 1005;
        assertThat(boundAt(1005, NS, told(writer))).isEqualTo(1000);

        Oid again = Oid.of(1005, 1, 1);
        reader.ended(
                reader.arrived(command(NS, Kind.SUPPLIED, again), retryable, null), OK, record(again, Outcome.STORED));
        boundAt(1005, NS, told(writer));

        assertThat(boundAt(1005, NS, told(writer))).isEqualTo(1004);
    }

    @Test
    void aSessionThatAbortsSteadilyHoldsOnlyItsLatestIds() {
        for (int number = 1; number <= 100; number++, second++) {
            Session transaction = new Session(1, number, true);
            statement(writer, transaction);
            writer.heard(news(transaction, Outcome.ABORTED, 0));
        }

        assertThat(boundAt(1100, NS, told(writer))).isBetween(1098L, 1099L);
    }

    @Test
    void theEndOfAStoppedMembersTransactionOutlastsThoseOfOtherSessions() {
        statement(writer, TRANSACTION);
        FleetMember stopped = told(writer, true, true);
        reader.heard(news(TRANSACTION, Outcome.STORED, 0));

        for (int session = 2; session < 1000; session++) {
            reader.heard(news(new Session(session, 1, true), Outcome.STORED, 0));
            if (session % 100 == 0) {
                assertThat(boundAt(1020, NS, stopped)).isEqualTo(1019);
            }
        }
    }

    @Test
    void aLimitThatWasOnlyHeardFromAnotherMemberIsNotPassedOn() {
        writer.transactionLimitIs(600);
        boundAt(1000, NS, told(writer));
        writer.transactionLimitIs(10);

        assertThat(new FleetBound(List.of(told(writer), told(reader)), 1_000_000).transactionLimit())
                .isEqualTo(10);
    }

    @Test
    void holdsThatDoNotFitHoldEveryNamespace() {
        for (int i = 0; i < 3000; i++) {
            writer.arrived(command("shop.c" + i, Kind.SUPPLIED, Oid.of(990, 1, i)), null, null);
        }
        FleetMember busy = told(writer);

        assertThat(busy.standing().holds()).hasSizeLessThanOrEqualTo(StandingBuilder.MOST);
        boundAt(1000, NS, busy);
        assertThat(IntStream.range(0, 3000).mapToLong(i -> reader.bound("shop.c" + i, false)))
                .containsOnly(990L);
    }

    /** One in each of more namespaces than a standing has room for, with ids of the second 990. */
    private static List<Fence.Claim> tooManyWrites(Fence fence) {
        return IntStream.range(0, StandingBuilder.MOST + 10)
                .mapToObj(i -> fence.arrived(command("shop.c" + i, Kind.SUPPLIED, Oid.of(990, 1, i)), null, null))
                .toList();
    }

    private Fence after(Fence earlier, long unknownMillis) {
        Fence next = fence(false);
        next.resume(Standing.parse(earlier.standing(true).toJson()), unknownMillis);
        return next;
    }

    @Test
    void aWriteInFlightThatDoesNotFitDoesNotHoldTheNextRunForGood() {
        Fence first = fence(false);
        tooManyWrites(first).forEach(first::abandoned);
        first.arrived(command(NS, Kind.SUPPLIED, Oid.of(1000, 1, 1)), null, null);
        Fence next = after(first, 5000);

        second = 1009;
        assertThat(next.bound(NS, false)).isEqualTo(990);
        second = 1100;
        assertThat(next.bound(NS, false)).isEqualTo(1099);
    }

    @Test
    void aTransactionThatDoesNotFitOutlastsTheWritesInFlightBesideIt() {
        Fence first = fence(false);
        tooManyWrites(first);
        statement(first, TRANSACTION);
        Fence next = after(first, 0);

        second = 1090;
        assertThat(next.bound(NS, false)).isEqualTo(1000);
        second = 1091;
        assertThat(next.bound(NS, false)).isEqualTo(1090);
    }

    @Test
    void aLagThatDoesNotFitIsKeptByTheNextRun() {
        Fence first = fence(false);
        List<String> namespaces = IntStream.range(0, StandingBuilder.MOST + 10)
                .mapToObj(i -> "shop.c" + i)
                .toList();
        Oid old = Oid.of(980, 1, 1);
        for (String namespace : namespaces) {
            first.ended(
                    first.arrived(command(namespace, Kind.SUPPLIED, old), null, null),
                    OK,
                    record(namespace, old, Outcome.STORED));
        }
        Fence next = after(first, 0);

        second = 1050;
        assertThat(namespaces).allMatch(namespace -> next.bound(namespace, false) == 1029);
        second = 1120;
        assertThat(namespaces).allMatch(namespace -> next.bound(namespace, false) == 1119);
    }

    @Test
    void aFoldedLagDoesNotShortenANamedOne() {
        StandingBuilder earlier = new StandingBuilder();
        earlier.lags.add(new Standing.Lag(NS, 20_000, 1_100_000, null));
        earlier.lags.add(new Standing.Lag(Standing.EVERY_GATE, 20_000, 1_010_000, null));
        Fence next = fence(false);
        next.resume(earlier.build(1_000_000, 999, false, 0, SETTINGS), 0);

        second = 1050;
        assertThat(next.bound(NS, false)).isEqualTo(1030);
    }

    @Test
    void aWriteThatAStoppedMemberLeftInFlightHoldsForTheGrace() {
        writer.arrived(command(NS, Kind.SUPPLIED, Oid.of(1000, 1, 1)), null, null);
        FleetMember stopped = told(writer, true, true);

        assertThat(boundAt(1009, NS, stopped)).isEqualTo(1000);
        assertThat(boundAt(1010, NS, stopped)).isEqualTo(1009);
    }

    @Test
    void anOldIdIsLateOnlyPastWhatAReaderOfItsNamespaceHadBeenGivenByThen() {
        reader.announce(NS, 990);
        reader.announce("shop.other", 998);
        second = 1001;
        reader.announce(NS, 995);
        FleetBound fleet = new FleetBound(List.of(told(writer), told(reader)), 1_001_000);

        assertThat(fleet.givenPast(NS, 980, 1_001_000))
                .contains(new FleetBound.Grant(told(reader).name(), new Standing.Given(NS, 995, 1_001_000)));
        assertThat(fleet.givenPast(NS, 980, 1_000_999)
                        .map(grant -> grant.bound().second()))
                .contains(990L);
        assertThat(fleet.givenPast(NS, 995, 1_001_000)).isEmpty();
        assertThat(fleet.givenPast("shop.unread", 980, 1_001_000)).isEmpty();
    }

    /** Two like members beside the writer: one reads at each of three beats a second, one only when it needs news. */
    @ParameterizedTest
    @CsvSource({"0, false, 30", "400, false, 30", "2900, false, 30", "0, true, 50"})
    void readingOnlyWhenABoundMayRiseDelaysNoReader(long age, boolean transactions, int mostReadings) {
        Timeline time = new Timeline(1_000_030);
        List<Fence> fences = Stream.generate(() -> new Fence(SETTINGS, time, () -> 0, true))
                .limit(3)
                .toList();
        Fence busy = fences.get(0);
        Fence eager = fences.get(1);
        Fence sparing = fences.get(2);
        int readings = 0;
        for (int beat = 0; beat < 87; beat++) {
            Oid id = Oid.of((time.millis() - age) / 1000, 1, beat);
            Session session = new Session(1, beat / 20, true);
            if (!transactions || beat % 20 < 10) {
                busy.ended(
                        busy.arrived(command(NS, Kind.SUPPLIED, id), transactions ? session : null, null),
                        OK,
                        record(id, transactions ? Outcome.UNCONFIRMED : Outcome.STORED));
            } else if (beat % 20 == 10) {
                busy.heard(news(session, Outcome.STORED, 0));
            }
            List<FleetMember> members = fences.stream()
                    .map(fence ->
                            new FleetMember("m" + fence.hashCode(), time.millis(), 15_000, false, fence.standing(true)))
                    .toList();
            FleetBound fleet = new FleetBound(members, time.millis());
            eager.follow(fleet);
            if (beat == 0 || sparing.needsFleetNews(members.get(2).standing())) {
                sparing.follow(fleet);
                readings++;
            }

            assertThat(sparing.bound(NS, false)).as("beat %d", beat).isEqualTo(eager.bound(NS, false));
            time.after(beat % 3 == 0 ? 334 : 333, () -> {});
            time.runUntil(() -> false);
        }
        assertThat(readings).isLessThanOrEqualTo(mostReadings);
    }

    @Test
    void afterACrashTheNextRunStaysBehindUntilAnyTransactionMustBeOver() {
        Standing last = fence(false).standing(true);
        second = 1002;
        Fence next = fence(false);
        next.resume(last, 5000);

        second = 1092;
        assertThat(next.bound(NS, false)).isEqualTo(999);
        assertThat(next.needsTransactionLimit()).isTrue();
        second = 1093;
        assertThat(next.bound(NS, false)).isEqualTo(1092);
        next.transactionLimitIs(70);
        assertThat(next.bound(NS, false)).isEqualTo(999);
    }

    @Test
    void aTransactionThatARestartBrokeOffIsHeldForItsNextTry() {
        Fence first = fence(false);
        statement(first, TRANSACTION);
        Fence next = fence(false);
        next.resume(first.standing(true), 0);

        second = 1020;
        next.heard(news(TRANSACTION, Outcome.ABORTED, 0));

        assertThat(next.bound(NS, false)).isEqualTo(1000);
        second = 1030;
        assertThat(next.bound(NS, false)).isEqualTo(1029);
    }

    @Test
    void aLaterVersionMayAddFields() {
        statement(writer, TRANSACTION);
        writer.heard(news(new Session(5, 7, true), Outcome.STORED, 0));
        Standing standing = writer.standing(true);

        String later = standing.toJson().replace("{\"", "{\"added\":[1],\"").replace("[5,7,0]", "[5,7,0,1]");

        assertThat(later).contains("[5,7,0,1]");
        assertThat(Standing.parse(later)).isEqualTo(standing);
    }

    @Test
    void damagedTextIsRefusedOrGivesAStandingThatCanBeUsed() {
        statement(writer, TRANSACTION);
        writer.announce(NS, 990);
        writer.heard(news(new Session(5, 7, true), Outcome.STORED, 0));
        String whole = writer.standing(true).toJson();
        List<MatchResult> values = Pattern.compile("\"[^\"]*\"|\\d+|\\[[^\\[\\]]*]|\\{[^{}]*}")
                .matcher(whole)
                .results()
                .toList();
        List<String> odd =
                List.of("null", "[null]", "{}", "\"x\"", "-1", "9223372036854775807", "\"PT2562047788015215H\"");
        int refused = 0;
        for (MatchResult value : Stream.concat(
                        values.stream(),
                        Pattern.compile("\"[^\"]*\"|\\d+").matcher(whole).results())
                .toList()) {
            for (String other : odd) {
                Standing standing;
                try {
                    standing = Standing.parse(whole.substring(0, value.start()) + other + whole.substring(value.end()));
                } catch (IllegalArgumentException e) {
                    refused++;
                    continue;
                }
                assertThat(boundAt(1000, NS, new FleetMember("odd", 1_000_000, 15_000, false, standing)))
                        .isBetween(880L, 999L);
                fence(false).resume(standing, 5000);
            }
        }
        assertThat(refused).isGreaterThan(100);
    }
}
