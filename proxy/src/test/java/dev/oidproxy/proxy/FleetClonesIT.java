package dev.oidproxy.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoCollection;
import dev.oidproxy.audit.Event;
import dev.oidproxy.lab.server.TestServers;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bson.Document;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Test;

/** Two members of a fleet, neither of which sees more than one clone. */
class FleetClonesIT extends ProxyFixture {
    private static final String FOUND = "findings_total{kind=\"cloned_generator\"}";
    private static final long CLONE = 0x12_3456_789aL;

    private TestProxy member(String name) throws IOException {
        String server = TestServers.shared().uri();
        String store = server + "/" + database + "-fleet";
        return closing(
                TestProxy.start(server, audit.resolve(name), "fleet", store, "admin", "0", "admin-report", "true"));
    }

    private MongoCollection<Document> collectionBehind(TestProxy member) {
        return closing(member.client()).getDatabase(database).getCollection("c");
    }

    private static void runClone(MongoCollection<Document> collection) {
        for (int counter = 0; counter < 10; counter++) {
            Oid id = Oid.of(Instant.now().getEpochSecond(), CLONE, counter);
            collection.insertOne(new Document("_id", new ObjectId(id.toString())));
        }
    }

    @Test
    void aCloneIsFoundOnBothAndADriverThatUsesBothOnNeither() throws IOException {
        List<TestProxy> members = List.of(member("east"), member("west"));
        MongoCollection<Document> east = collectionBehind(members.get(0));
        MongoCollection<Document> west = collectionBehind(members.get(1));

        // The driver's one generator runs through enough seconds to be taken for twins, and sets the clones apart in
        // time.
        runClone(east);
        Set<Integer> seconds = new HashSet<>();
        await().pollInterval(Duration.ofMillis(10)).until(() -> {
            east.insertOne(new Document());
            seconds.add(west.insertOne(new Document())
                    .getInsertedId()
                    .asObjectId()
                    .getValue()
                    .getTimestamp());
            return seconds.size() >= 5;
        });
        runClone(west);

        // The summaries that show the clones have all of the driver's ids too.
        for (int i = 0; i < 2; i++) {
            Admin admin = Admin.of(members.get(i));
            String other = members.get(1 - i).events(Event.Start.class).get(0).proxy();
            await().untilAsserted(() -> assertThat(admin.metric(FOUND)).isPositive());
            assertThat(admin.get("/report").body())
                    .containsPattern("Several processes share generator 123456789a [^\"]* the fleet's member " + other);
        }
        assertThat(members)
                .allSatisfy(member -> assertThat(Admin.of(member).metric(FOUND)).isOne());
    }
}
