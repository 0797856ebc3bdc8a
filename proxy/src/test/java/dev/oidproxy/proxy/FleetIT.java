package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.config.SettingsException;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import dev.oidproxy.lab.wire.OpMsg;
import dev.oidproxy.lab.wire.RawConnection;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes pass {@code proxy}, and reads another member. Reads never wait, so each shows where the bound is. */
@Tag("clusters")
class FleetIT extends FenceFixture {
    @AutoClose
    private static ReplicaSet set;

    private final Poller poller = new Poller(database);
    private int started;

    @BeforeAll
    static void startSet() {
        set = ReplicaSet.start(1, ServerOptions.forTests());
    }

    private String store() {
        return set.uri() + "/" + database + "-fleet";
    }

    private TestProxy member(String... settings) throws IOException {
        return member(InstantSource.system(), settings);
    }

    private TestProxy member(InstantSource clock, String... settings) throws IOException {
        return fenced(clock, Stream.concat(Stream.of("fleet", store()), Stream.of(settings)));
    }

    private TestProxy fenced(InstantSource clock, Stream<String> settings) throws IOException {
        Stream<String> usual = Stream.of(
                "fence", namespace, "admin", "0", "admin-report", "true", "fence-max-wait", "0", "fence-grace", "1s");
        String[] all = Stream.concat(usual, settings).toArray(String[]::new);
        return closing(TestProxy.start(Environment.system(clock), set.uri(), audit.resolve("p" + started++), all));
    }

    private OpMsg insertOf(int count) {
        return Traffic.insertOf(database, count);
    }

    private BsonDocument overtakenTransaction() throws IOException {
        proxy.run(command("{create: 'c'}"));
        BsonDocument transaction = begin(insertOf(2));
        proxy.run(insertOf(1));
        return transaction;
    }

    private static void awaitMetric(TestProxy member, String series, double value) {
        await().untilAsserted(() -> assertThat(Admin.of(member).metric(series)).isEqualTo(value));
    }

    @Test
    void withoutAFleetAReaderPassesATransactionOnAnotherProxy() throws IOException {
        proxy = fenced(InstantSource.system(), Stream.of());
        TestProxy reader = fenced(InstantSource.system(), Stream.of());
        BsonDocument transaction = overtakenTransaction();

        poller.pollUntil(1, reader);
        end("commitTransaction", transaction);

        assertThat(Traffic.idsIn(set, database)).hasSize(3);
        assertThat(poller.poll(reader)).isOne();
    }

    @Test
    void aTransactionHoldsEveryMemberUntilAnyOfThemSeesItsCommit() throws IOException {
        proxy = member();
        TestProxy reader = member();
        TestProxy third = member();
        BsonDocument transaction = overtakenTransaction();

        assertThat(poller.pollOn(reader)).isZero();
        String writer = proxy.events(Event.Start.class).get(0).proxy();
        assertThat(Admin.of(reader).get("/fleet").body())
                .contains("3 live members")
                .containsPattern(namespace + " .* " + writer + " +an open transaction .*txnNumber 1");
        assertThat(Admin.of(reader).get("/report").body()).contains("an open transaction");
        third.run(OpMsg.command("admin", json("{commitTransaction: 1}")).withFields(transaction));

        poller.pollUntil(3, reader);
        assertThat(proxy.events(Event.Write.class)).allMatch(write -> write.ns().equals(namespace));
        assertThat(reader.events(Event.Write.class)).isEmpty();
    }

    @Test
    void aMemberThatHasStoppedStillHoldsItsTransaction() throws IOException {
        proxy = member();
        BsonDocument transaction = overtakenTransaction();
        proxy.close();
        proxy = member();

        assertThat(poller.pollOn(proxy)).isZero();
        assertThat(Admin.of(proxy).metric("fleet_members{health=\"stopped\"}")).isOne();
        end("commitTransaction", transaction);

        poller.pollUntil(3, proxy);
    }

    @Test
    void aProxyThatWasAloneBringsItsTransactionIntoTheFleetAndKeepsNoFile() throws IOException {
        proxy = fenced(InstantSource.system(), Stream.of());
        BsonDocument transaction = overtakenTransaction();
        proxy.close();
        started = 0;
        proxy = member();

        assertThat(poller.pollOn(proxy)).isZero();
        end("commitTransaction", transaction);

        poller.pollUntil(3, proxy);
        proxy.close();
        assertThat(proxy.auditDir().resolve(".fence-0")).doesNotExist();
    }

    @Test
    void aDocumentBehindAnotherMembersReaderIsFoundAndTeachesTheWholeFleet() throws IOException {
        proxy = member();
        TestProxy reader = member();
        proxy.run(insertOf(1));
        poller.pollUntil(1, reader);

        Oid late = idAged(40);
        proxy.run(insertFrom(late, 2));

        awaitMetric(proxy, "fence_late_documents_total", 2);
        awaitMetric(proxy, "findings_total{kind=\"behind_fence\"}", 2);
        assertThat(proxy.events(Event.Late.class)).singleElement().satisfies(event -> {
            assertThat(event.first()).isEqualTo(late);
            assertThat(event.member())
                    .isEqualTo(reader.events(Event.Start.class).get(0).proxy());
        });
        await().until(() -> Admin.of(reader).metric("fence_delay_seconds") > 40);
    }

    @Test
    void anOldIdIsNotLateWhereNobodyHasRead() throws IOException {
        proxy = member("fence", database + ".*");
        TestProxy reader = member("fence", database + ".*");
        proxy.run(insertOf(1));
        poller.pollUntil(1, reader);

        proxy.run(OpMsg.insert(database, "unread", List.of(json("{_id: %s}", oid(idAged(40))))));
        proxy.run(insertFrom(idAged(40), 2));

        await().until(() -> proxy.events(Event.Late.class), events -> !events.isEmpty());
        assertThat(proxy.events(Event.Late.class)).extracting(Event.Late::ns).containsExactly(namespace);
    }

    @ParameterizedTest
    @ValueSource(ints = {-600, 600})
    void aStepOfAMembersClockMovesNeitherItsIdsNorItsLogNorTheBound(int seconds) throws IOException {
        AtomicLong step = new AtomicLong();
        proxy = member(() -> Instant.now().plusSeconds(step.get()));
        TestProxy reader = member();
        proxy.run(insertOf(1));
        poller.pollUntil(1, reader);

        step.set(seconds);
        proxy.run(insertOf(1));

        poller.pollUntil(2, reader);
        assertThat(poller.got.get(1).seconds())
                .isBetween(poller.got.get(0).seconds(), Instant.now().getEpochSecond());
        assertThat(Micros.instant(proxy.writes(namespace).get(1).time()))
                .isBetween(
                        Instant.ofEpochSecond(poller.got.get(0).seconds()),
                        Instant.now().plusSeconds(1));
        assertThat(Admin.of(proxy).metric("fleet_lease_lapses_total")).isZero();
        await().untilAsserted(() -> assertThat(Admin.of(reader).get("/fleet").body())
                .contains("10.0 min " + (seconds < 0 ? "slow" : "fast")));
    }

    @Test
    void aMemberWithOtherSettingsIsNamedAndItsGapIsReported() throws IOException {
        proxy = member();
        TestProxy other = member("fence", "other.c", "fence-lag", "1500ms");
        awaitMetric(proxy, "fleet_differing_members", 1);

        poller.poll(proxy);

        assertThat(unfenced()).containsExactly(Event.Unfenced.Cause.MEMBER_UNFENCED);
        assertThat(Admin.of(proxy).get("/fleet").body())
                .contains(other.events(Event.Start.class).get(0).proxy(), "fence [other.c], fence-lag 1500ms");
    }

    @Test
    void whileTheStoreIsAwayOnlyFencedReadsFallBehindAndThePeriodIsLogged() throws IOException {
        ServerProcess store = closing(ServerProcess.standalone());
        proxy = member("fleet", store.uri(), "fleet-lease", "2s");
        proxy.run(insertOf(1));
        poller.pollUntil(1, proxy);

        store.pause();
        long back;
        try {
            awaitMetric(proxy, "fleet_lease", 0);
            await().until(() -> Admin.of(proxy).metric("fleet_store_failures_total") > 0);
            proxy.run(insertOf(1));

            assertThat(ids(proxy.run(command("{find: 'c'}")))).hasSize(2);
            assertThat(poller.pollOn(proxy)).isOne();
            assertThat(delay()).isGreaterThan(4);
            assertThat(Admin.of(proxy).metric("fleet_healthy")).isZero();
            assertThat(Admin.of(proxy).get("/readyz")).satisfies(answer -> {
                assertThat(answer.statusCode()).isEqualTo(200);
                assertThat(answer.body()).contains("no lease", "it does not answer in time");
            });
        } finally {
            back = System.nanoTime();
            store.resume();
        }

        poller.pollUntil(2, proxy);
        assertThat(Duration.ofNanos(System.nanoTime() - back))
                .as("the first member that is back gives the others a lease to return")
                .isGreaterThan(Duration.ofMillis(1990));
        awaitMetric(proxy, "fleet_healthy", 1);
        long written = proxy.writes(namespace).get(1).time();
        assertThat(proxy.events(Event.Uncovered.class))
                .anyMatch(period -> period.from() < written && written < period.time());
        await().until(() -> Admin.of(proxy).metric("findings_total{kind=\"fence_gap\"}") > 0);
    }

    @Test
    void aProxyStartsWithoutItsStoreAndJoinsLater() throws IOException {
        ServerProcess store = closing(ServerProcess.standalone());
        store.kill();
        proxy = member("fleet", store.uri());
        proxy.run(insertOf(1));

        assertThat(poller.pollOn(proxy)).isZero();
        assertThat(proxy.events(Event.Uncovered.class)).isNotEmpty();
        store.restart();

        poller.pollUntil(1, proxy);
    }

    @Test
    void aRunThatCannotBeUnderstoodIsWaitedForAndOldRunsAreRemoved() throws IOException {
        String runs = "oidproxy_fleet_runs";
        long now = System.currentTimeMillis();
        List<BsonDocument> strangers = List.of(
                json("{_id: 'newer', seen: {$date: %d}, lease: 600000, version: '9.0', standing: '{}'}", now),
                json("{_id: 'ancient', seen: {$date: 1000}, lease: 1000}"),
                json("{_id: 7, note: 'not a run'}"));
        RawConnection direct = closing(set.connect());
        direct.run(OpMsg.insert(database + "-fleet", runs, strangers));

        proxy = member();

        assertThat(delay()).isGreaterThan(100);
        assertThat(Admin.of(proxy).get("/fleet").body()).contains("Member newer", "cannot be understood");
        await().until(() -> direct.run(database + "-fleet", json("{count: '%s'}", runs))
                        .getNumber("n")
                        .intValue()
                == 3);
    }

    @Test
    void emptyingTheStoreReleasesNoHold() throws IOException {
        proxy = member();
        overtakenTransaction();
        TestProxy reader = member();
        RawConnection direct = closing(set.connect());
        Instant end = Instant.now().plusSeconds(5);

        await().pollInterval(Duration.ofMillis(20)).until(() -> {
            direct.require(database + "-fleet", json("{delete: 'oidproxy_fleet_runs', deletes: [{q: {}, limit: 0}]}"));
            return poller.poll(reader) > 0 || Instant.now().isAfter(end);
        });

        assertThat(poller.got).isEmpty();
    }

    @Test
    void aMemberThatFailsToStartHoldsNobodyBack() throws IOException {
        proxy = member();
        String taken = Integer.toString(proxy.server().adminPort());
        proxy.run(insertOf(1));

        assertThatThrownBy(() -> member("admin", taken, "fence-grace", "10m"))
                .hasMessageContaining("cannot serve admin");

        awaitMetric(proxy, "fleet_members{health=\"stopped\"}", 1);
        poller.pollUntil(1, proxy);
    }

    @Test
    void aMemberWithoutAFenceAlsoLogsThatItHasNoLease() throws IOException {
        ServerProcess store = closing(ServerProcess.standalone());
        store.kill();

        proxy = closing(TestProxy.start(set.uri(), audit, "fleet", store.uri()));

        assertThat(proxy.events(Event.Uncovered.class)).isNotEmpty();
    }

    @Test
    void theStoreMayNotBeTheProxyItself() {
        int port = ServerProcess.freePort();

        assertThatThrownBy(() -> member("listen", "127.0.0.1:" + port, "fleet", "mongodb://localhost:" + port))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("is this proxy's own address");
    }
}
