package dev.oidproxy.lab.demo;

import com.mongodb.client.MongoCollection;
import dev.oidproxy.objectid.IdRange;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bson.Document;

/** @param counterSpan how many counter values lie from the first id to the last */
record Burst(int documents, long generators, Oid first, Oid last, int counterSpan, List<Second> seconds)
        implements Measurement {
    private static final int BATCHES = 100;
    private static final int BATCH = 1000;

    /** @param found by a range query on {@code _id} */
    record Second(Instant time, long logged, long found) {}

    static Burst measure(Stage stage) throws IOException {
        List<Oid> ids;
        try (Station proxy = stage.proxy("burst")) {
            MongoCollection<Document> collection = proxy.collection("burst", "burst");
            for (int i = 0; i < BATCHES; i++) {
                collection.insertMany(
                        Stream.generate(Document::new).limit(BATCH).toList());
            }
            ids = proxy.ids("burst");
        }
        List<Second> seconds = new ArrayList<>();
        ids.stream()
                .collect(Collectors.groupingBy(Oid::time, TreeMap::new, Collectors.counting()))
                .forEach((time, logged) -> {
                    Document filter = Document.parse(range(time).jsonFilter());
                    seconds.add(new Second(
                            time,
                            logged,
                            stage.database().getCollection("burst").countDocuments(filter)));
                });
        Oid first = ids.get(0);
        Oid last = ids.get(ids.size() - 1);
        long generators = ids.stream().map(Oid::generator).distinct().count();
        return new Burst(ids.size(), generators, first, last, Ids.steps(first, last) + 1, seconds);
    }

    private static IdRange range(Instant second) {
        return IdRange.between(second, second.plusSeconds(1));
    }

    @Override
    public void print(Screen screen) {
        screen.verbatim("       " + Ids.PARTS, "first  " + Screen.parts(first), "last   " + Screen.parts(last));
        screen.text(
                "%,d ids. Seconds covered: %d. Generators: %d. The counter spans %,d values, %s of its range.",
                documents, seconds.size(), generators, counterSpan, Screen.percent(counterSpan, Oid.LAP));
        screen.text(
                "Ids begin with their time, so the _id index answers a query by time. This one finds the first second:");
        screen.verbatim(range(first.time()).shellFilter());
        screen.table(
                "second|ids in the audit log|found by the query",
                seconds,
                second -> List.of(second.time(), second.logged(), second.found()));
    }
}
