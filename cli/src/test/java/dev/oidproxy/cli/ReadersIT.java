package dev.oidproxy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.CreateCollectionOptions;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.ReplaceOptions;
import dev.oidproxy.cli.DriverJob.Kind;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Every kind of reader follows the same writes twice at once: as it is, and behind the fence. */
@Tag("clusters")
class ReadersIT {
    private static final Map<Kind, DriverJob> UNFENCED = new EnumMap<>(Kind.class);
    private static final Map<Kind, DriverJob> FENCED = new EnumMap<>(Kind.class);

    private static ReplicaSet set;
    private static Shop shop;
    private static MissedRows missed;
    private static JsonNode report;

    @BeforeAll
    static void readWhileOthersWrite(@TempDir Path log) throws IOException {
        set = ReplicaSet.start(1, ServerOptions.forTests());
        shop = new Shop(
                set,
                log,
                InstantSource.system(),
                Stream.of(Kind.values()).map(Kind::fencedApp).toList());
        shop.create(DriverJob.EVENTS, new CreateCollectionOptions().capped(true).sizeInBytes(1 << 24));
        shop.create(DriverJob.CARTS, new CreateCollectionOptions());
        shop.directly()
                .createView(DriverJob.VIEW, Shop.ORDERS, List.of(Aggregates.match(Filters.eq("status", "paid"))));
        startSlowUpserts();
        Stream.of(DriverJob.CARTS, DriverJob.EVENTS, Shop.ORDERS).forEach(shop::startHealthyWriters);
        shop.until("there are fresh orders", () -> shop.stored(Shop.ORDERS).size() > 10);

        for (Kind kind : Kind.values()) {
            UNFENCED.put(kind, new DriverJob(shop, kind.app(), kind));
            FENCED.put(kind, new DriverJob(shop, kind.fencedApp(), kind));
            shop.start(UNFENCED.get(kind));
            shop.start(FENCED.get(kind));
        }
        shop.commitBehindTheReaders();
        for (Kind kind : List.of(Kind.TAILABLE, Kind.BESIDE_SLOW_UPSERTS)) {
            shop.until(
                    "a low id has come behind " + kind.app(),
                    () -> !UNFENCED.get(kind).lost().isEmpty());
        }
        shop.finish();

        missed = MissedRows.of(log);
        report = Invocation.of("report", log.toString(), "--format", "json").json();
    }

    /** The fence cannot know a slow clock before its first write. That one is older still, as room for a busy machine. */
    private static void startSlowUpserts() {
        MongoCollection<Document> carts = shop.collection("slow-writer", DriverJob.CARTS);
        AtomicLong behind = new AtomicLong(7);
        Supplier<ObjectId> ids = Shop.ids(0x80_0000_0000L, () -> Instant.now().minusSeconds(behind.getAndSet(5)));
        Runnable save = () -> {
            ObjectId id = ids.get();
            carts.replaceOne(Filters.eq(id), Shop.order(id), new ReplaceOptions().upsert(true));
        };
        save.run();
        shop.startWriter(save);
    }

    @AfterAll
    static void stop() {
        try (ReplicaSet stopped = set) {
            shop.close();
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "SCAN_THEN_CHANGE_STREAM")
    void withoutTheFenceItLosesDocumentsAndEachIsNamed(Kind kind) {
        DriverJob job = UNFENCED.get(kind);

        assertThat(job.lost()).as("lost").isNotEmpty();
        missed.by(job.app).assertTrueTo(job.lost());
        assertThat(subjectsOf("missed_by_reader")).anyMatch(subject -> names(subject, job));
    }

    @Test
    void aScanThatAChangeStreamFollowsLosesNothingAndIsNotSaidTo() {
        DriverJob job = UNFENCED.get(Kind.SCAN_THEN_CHANGE_STREAM);

        assertThat(job.lost()).as("lost").isEmpty();
        assertThat(missed.by(job.app).certain()).isEmpty();
    }

    @Test
    void theLossOfAPlainPollerIsCertain() {
        assertThat(missed.by(Kind.SORTED.app()).certain()).isNotEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void behindTheFenceNothingIsLostOrHidden(Kind kind) {
        DriverJob job = FENCED.get(kind);

        assertThat(job.lost().stream().limit(10)).as("lost").isEmpty();
        assertThat(job.hidden.stream().limit(10))
                .as("returned directly, but not behind the fence")
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void behindTheFenceNoAlarmIsRaised(Kind kind) {
        DriverJob job = FENCED.get(kind);

        assertThat(missed.by(job.app).rows().stream().limit(3)).isEmpty();
        assertThat(subjectsOf("unfenced_reader")).noneMatch(subject -> names(subject, job));
    }

    private static List<String> subjectsOf(String kind) {
        return report.get("findings")
                .valueStream()
                .filter(finding -> finding.get("kind").asString().equals(kind))
                .map(finding -> finding.get("subject").asString())
                .toList();
    }

    private static boolean names(String subject, SyncJob job) {
        return List.of(subject.split(" ")).contains(job.app);
    }

    @Test
    void whenEveryClockStepsBackEachLostDocumentIsNamed(@TempDir Path log) throws IOException {
        AtomicLong behind = new AtomicLong();
        try (Shop stepping = new Shop(set, log, () -> Instant.now().minusSeconds(behind.get()), List.of())) {
            SyncJob poller = new DriverJob(stepping, "poller", Kind.SORTED);
            stepping.startHealthyWriters(Shop.ORDERS);
            stepping.start(poller);
            stepping.until(
                    "the poller is under way",
                    () -> stepping.stored(Shop.ORDERS)
                                    .headSet(poller.checkpoint())
                                    .size()
                            > 50);

            int stepSecond = (int) Instant.now().getEpochSecond();
            behind.set(10);
            stepping.until(
                    "the clocks have caught up", () -> poller.checkpoint().getTimestamp() > stepSecond + 1);
            stepping.finish();

            assertThat(poller.lost()).anyMatch(id -> id.getTimestamp() < stepSecond - 5);
            MissedRows.of(log).assertTrueTo(poller.lost());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTestOfTwoPollsFailsTheReportIfItLosesADocument(boolean lowIdComesLate, @TempDir Path log) throws Exception {
        try (Shop brief = new Shop(set, log, InstantSource.system(), List.of())) {
            MongoCollection<Document> orders = brief.collection("writer", Shop.ORDERS);
            InstantSource oneSecond = InstantSource.fixed(Instant.now());
            ObjectId low = Shop.ids(Shop.LOW_GENERATOR, oneSecond).get();
            ObjectId high = Shop.ids(Shop.HIGH_GENERATOR, oneSecond).get();
            SyncJob poller = new DriverJob(brief, "poller", Kind.SORTED);

            orders.insertOne(Shop.order(lowIdComesLate ? high : low));
            poller.poll();
            orders.insertOne(Shop.order(lowIdComesLate ? low : high));
            poller.poll();
            brief.finish();

            assertThat(poller.lost()).isEqualTo(lowIdComesLate ? Set.of(low) : Set.of());
            MissedRows.of(log).assertTrueTo(poller.lost());
            Invocation verdict = Invocation.of("report", log.toString(), "--fail-on", "warning");
            assertThat(verdict.status()).as(verdict.out()).isEqualTo(lowIdComesLate ? Exit.FOUND : Exit.OK);
        }
    }
}
