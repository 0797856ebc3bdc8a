package dev.oidproxy.lab.compare;

import dev.oidproxy.lab.wire.Documents;
import dev.oidproxy.lab.wire.OpMsg;
import java.util.Collections;
import java.util.List;
import org.bson.BsonDocument;

/** The limits near which 17 more bytes would turn a success into a failure. */
final class SizeScenarios {
    static final int ID_SIZE = 17;
    static final int MAX_DOCUMENT = 16 * 1024 * 1024;
    static final int MAX_BATCH = 100_000;
    static final int TOO_LARGE = 10334;

    private SizeScenarios() {}

    static List<Scenario> all() {
        return List.of(
                document("document with room for an id", MAX_DOCUMENT - ID_SIZE),
                document("document one byte short of room", MAX_DOCUMENT - ID_SIZE + 1)
                        .leavesIdsToServer(),
                document("document over 16 MiB", MAX_DOCUMENT + 1).gives(TOO_LARGE, 2),
                Scenario.of("size: 100,001 documents", t -> t.ask(emptyDocuments(t, MAX_BATCH + 1)))
                        .gives(16));
    }

    static BsonDocument ofSize(int size) {
        return Documents.padded(new BsonDocument(), size);
    }

    static Scenario document(String name, int size) {
        return Scenario.of("size: " + name, t -> t.ask(t.insert(List.of(ofSize(size)))));
    }

    static OpMsg emptyDocuments(Trial t, int count) {
        return t.insert(Collections.nCopies(count, new BsonDocument()));
    }
}
