package dev.oidproxy.sources.internal.live;

import static dev.oidproxy.lab.wire.Documents.json;
import static dev.oidproxy.sources.internal.live.Seen.documents;
import static dev.oidproxy.sources.internal.live.Seen.idsOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import dev.oidproxy.audit.internal.pipeline.Coverage.Kind;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import dev.oidproxy.lab.server.ServerProcess;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A member that joined later has a shorter oplog, and the read preference allows both. */
@Tag("clusters")
class UnevenHistoryIT {
    private static final List<Document> OLD = documents(3);
    private static final List<Document> RECENT = documents(3);

    private static ReplicaSet set;

    @BeforeAll
    static void start() {
        set = ReplicaSet.startSteady(List.of("{}"), ServerOptions.forTests());
        insert("orders", OLD);
        insert("later", documents(1));
        set.add("{priority: 0}");
        Histories.awaitWholeSecond(set);
        insert("orders", RECENT);
        Histories.awaitApplied(set);
    }

    @AfterAll
    static void stop() {
        set.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"OPLOG", "CHANGE_STREAM"})
    void aReadingHasAllThatItSaysItCovers(Kind kind) throws IOException {
        for (int round = 0; round < 12; round++) {
            Seen seen = Seen.of(set.uri() + "/?readPreference=nearest&localThresholdMS=60000", kind, "shop.orders");

            assertThat(seen.damage).isEmpty();
            assertThat(seen.ids()).isEqualTo(seen.notes().contains("has rolled off") ? idsOf(RECENT) : all());
        }
    }

    @Test
    void aMoveToAShorterOplogBeforeTheFirstEntryIsAGap() throws IOException {
        ServerProcess primary = set.primary();
        // It answers the three questions about the oplog's ends, and then steps out of the way.
        primary.run(json("{configureFailPoint: 'failCommand', mode: {skip: 3}, data: {appName: 'oidproxy',"
                + " namespace: 'local.oplog.rs', failCommands: ['find', 'aggregate'], closeConnection: true}}"));
        try {
            Seen seen = Seen.of(set.uri() + "/?readPreference=primaryPreferred", Kind.OPLOG, "shop.orders");

            assertThat(seen.ids()).isEqualTo(idsOf(RECENT));
            assertThat(seen.damage)
                    .singleElement()
                    .satisfies(gap -> assertThat(gap.detail()).contains("rolled off before it could be read"));
        } finally {
            primary.run(json("{configureFailPoint: 'failCommand', mode: 'off'}"));
        }
    }

    private static List<ObjectId> all() {
        return idsOf(Stream.concat(OLD.stream(), RECENT.stream()).toList());
    }

    private static void insert(String collection, List<Document> documents) {
        try (MongoClient client = set.client()) {
            client.getDatabase("shop")
                    .getCollection(collection)
                    .withWriteConcern(new WriteConcern(set.members().size()))
                    .insertMany(documents);
        }
    }
}
