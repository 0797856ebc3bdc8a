package dev.oidproxy.sources.internal.live;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.awaitility.Awaitility.await;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerProcess;
import java.time.Duration;
import java.time.Instant;
import org.bson.BsonDocument;

/** Waits that put a test's writes inside the history of every member. */
final class Histories {
    private Histories() {}

    /** A change stream is read from the first whole second of a member's oplog, which began when it joined. */
    static void awaitWholeSecond(ReplicaSet set) {
        set.awaitSettled();
        long joined = Instant.now().getEpochSecond();
        await().until(() -> Instant.now().getEpochSecond() > joined);
    }

    /** A reading ends at the last write that its member shows, which can be behind the last that it confirmed. */
    static void awaitApplied(ReplicaSet set) {
        try (MongoClient client = set.client()) {
            client.getDatabase("other")
                    .withWriteConcern(new WriteConcern(set.members().size()))
                    .createCollection("later");
        }
        for (ServerProcess member : set.members()) {
            await().atMost(Duration.ofMinutes(1))
                    .until(
                            () -> member.run(json("{replSetGetStatus: 1}")).getDocument("optimes"),
                            Histories::isApplied);
        }
    }

    private static boolean isApplied(BsonDocument times) {
        return times.get("appliedOpTime").equals(times.get("writtenOpTime", times.get("appliedOpTime")));
    }
}
