package dev.oidproxy.lab.demo;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.report.Report;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.bson.Document;
import org.bson.RawBsonDocument;

/** The whole product in a minute. */
record Tour(List<Made> makers, List<Long> pids, Ordering writers, Ordering wrap, Report report, Path log)
        implements Measurement {
    private static final String APP = "tour";
    private static final String COLLECTION = "tour";

    /** @param how what the stored document says of the call that wrote it */
    record Made(String how, Oid id, Origin origin) {}

    static Tour measure(Stage stage) throws IOException {
        // The proxy's first id takes fffffc, which leaves the wrap to the third step.
        try (Station proxy = stage.proxy("tour", Map.of("counter-start", "fffffc"))) {
            List<Made> makers = makers(stage, proxy);
            List<WriterProcess> writers = proxy.writers(COLLECTION, WriterProcess.THREE);
            Pause.untilNextSecond();
            WriterProcess.takeTurns(writers, 3);
            Ordering all = Wrap.insertFive(stage, proxy, "batch", COLLECTION);
            return new Tour(
                    makers,
                    writers.stream().map(WriterProcess::pid).toList(),
                    all.from("writer"),
                    all.from("batch"),
                    proxy.review(),
                    proxy.log());
        }
    }

    private static List<Made> makers(Stage stage, Station proxy) throws IOException {
        MongoCollection<Document> collection = proxy.collection(APP, COLLECTION);
        collection.insertOne(new Document("how", "an ordinary insert"));
        proxy.rawCollection(APP, COLLECTION).insertOne(RawBsonDocument.parse("{how: 'an insert without _id'}"));
        collection.updateOne(Filters.eq("how", "an upsert"), Updates.set("n", 1), new UpdateOptions().upsert(true));

        Map<Oid, String> stored = new HashMap<>();
        stage.database()
                .getCollection(COLLECTION)
                .find()
                .forEach(found -> stored.put(Ids.of(found), found.getString("how")));
        return proxy.logged(COLLECTION).stream()
                .map(logged -> new Made(
                        stored.getOrDefault(logged.id(), "(not in the database)"),
                        logged.id(),
                        logged.run().origin()))
                .toList();
    }

    @Override
    public void print(Screen screen) {
        screen.text(
                "Every write below went through the proxy. The ids are read back from its audit log and from the database.");

        screen.heading("1. Who makes an id");
        screen.table(
                "sent as|origin in the log|" + Ids.PARTS + "|time in the id",
                makers,
                made -> List.of(made.how(), made.origin(), made.id(), made.id().time()));
        screen.text(
                "An ObjectId is 4 bytes of seconds, 5 bytes that name its generator, and a 3-byte counter. The driver"
                        + " (the client) usually makes it. The proxy adds one to an insert that has none, and the server makes those of upserts.");

        screen.heading("2. Three processes take turns");
        writers.print(screen);
        screen.text(
                "Each process (PIDs %s) has its own generator, and within a second the generator decides the order."
                        + " Of %d ids, %d came after a higher one, so _id order is not insertion order.",
                pids.stream().map(String::valueOf).collect(Collectors.joining(", ")),
                writers.arrived().size(),
                writers.inversions());

        screen.heading("3. A counter wraps");
        wrap.print(screen);
        screen.text(
                "The proxy made these for one batch; its counter was started just below ffffff. After the wrap, newer ids sort first within that"
                        + " second. Counters start at random values, so any process may do this at any time.");

        screen.heading("4. The report on this audit log");
        screen.report(report);

        String directory = Screen.shellWord(log);
        screen.text("The log is kept for you. Try next:");
        screen.verbatim(
                "./oidproxy export " + directory,
                "./oidproxy trace " + wrap.sorted().get(0) + " " + directory,
                "./oidproxy report " + directory + " --format html > report.html",
                "./oidproxy demo --list");
    }
}
