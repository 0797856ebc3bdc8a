package dev.oidproxy.proxy;

import static dev.oidproxy.lab.wire.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oidproxy.lab.wire.RawConnection;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.Document;

/** Holds a proxy's exported log against the collection {@code c}, one step of a test at a time. */
final class Ledger {
    /** What one step added to the log and to the database. */
    record Step(List<Document> rows, Set<String> written) {
        /** The id of each row with one of these outcomes; null where the log gives none. */
        List<String> ids(String... outcomes) {
            return rows.stream()
                    .filter(row -> List.of(outcomes).contains(row.getString("outcome")))
                    .map(row -> row.getString("id"))
                    .toList();
        }

        /** Such as "2 written; 1 failed, 2 stored". */
        String summary() {
            return rows.stream()
                    .collect(
                            Collectors.groupingBy(row -> row.getString("outcome"), TreeMap::new, Collectors.counting()))
                    .entrySet()
                    .stream()
                    .map(outcome -> outcome.getValue() + " " + outcome.getKey())
                    .collect(Collectors.joining(", ", written.size() + " written; ", ""));
        }
    }

    private final TestProxy proxy;
    private final RawConnection direct;
    private final String database;
    private final Set<String> seen;
    private int rowsSeen;

    Ledger(TestProxy proxy, RawConnection direct, String database) throws IOException {
        this.proxy = proxy;
        this.direct = direct;
        this.database = database;
        this.seen = idsInDatabase();
    }

    /** Fails unless what is stored is there, what failed is not, and all that is there is logged or counted. */
    Step check(String what) throws IOException {
        List<Document> rows = proxy.export(database + ".c");
        Set<String> written = idsInDatabase();
        written.removeAll(seen);
        Step step = new Step(rows.subList(rowsSeen, rows.size()), written);
        seen.addAll(written);
        rowsSeen = rows.size();

        String label = what + " (" + step.summary() + ")";
        List<String> stored = step.ids("stored");
        List<String> possible = step.ids("stored", "unconfirmed");
        assertThat(stored.stream().filter(Objects::nonNull))
                .as("stored ids of %s", label)
                .doesNotHaveDuplicates()
                .allMatch(written::contains, "in the database");
        assertThat(step.ids("failed", "aborted").stream()
                        .filter(written::contains)
                        .count())
                .as("failed or aborted ids in the database after %s", label)
                .isZero();
        Set<String> unnamed = new HashSet<>(written);
        possible.forEach(unnamed::remove);
        assertThat((long) unnamed.size())
                .as("documents that the log can only have counted after %s", label)
                .isBetween(withoutId(stored), withoutId(possible));
        return step;
    }

    private static long withoutId(List<String> ids) {
        return ids.stream().filter(Objects::isNull).count();
    }

    private Set<String> idsInDatabase() throws IOException {
        BsonDocument cursor = direct.require(database, json("{find: 'c', projection: {_id: 1}, batchSize: 100000}"))
                .getDocument("cursor");
        assertThat(cursor.getNumber("id").longValue()).isZero();
        Set<String> ids = new HashSet<>();
        for (BsonValue document : cursor.getArray("firstBatch")) {
            ids.add(document.asDocument().getObjectId("_id").getValue().toHexString());
        }
        return ids;
    }
}
