package dev.oidproxy.lab.demo;

import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import org.bson.Document;
import org.bson.types.ObjectId;

/** Ids that the Java driver makes when it is told these times. */
record Epoch(List<Moment> moments) implements Measurement {
    /** The last second and the one after it, for signed and for unsigned 32 bits. */
    private static final List<Long> SECONDS = List.of(0x7fff_ffffL, 0x8000_0000L, Oid.MAX_SECONDS, Oid.MAX_SECONDS + 1);

    /** @param place where the database sorts it, from 1 */
    record Moment(Instant clock, Oid id, int place, Instant toDate) {}

    static Epoch measure(Stage stage) throws IOException {
        try (Station proxy = stage.proxy("epoch")) {
            proxy.collection("epoch", "epoch")
                    .insertMany(SECONDS.stream()
                            .map(second -> Date.from(Instant.ofEpochSecond(second)))
                            .map(clock -> new Document("_id", new ObjectId(clock)).append("clock", clock))
                            .toList());
        }
        List<Oid> sorted = stage.sorted("epoch");
        return new Epoch(stage.database()
                .getCollection("epoch")
                .aggregate(List.of(
                        Document.parse("{$addFields: {date: {$toDate: '$_id'}}}"),
                        Document.parse("{$sort: {clock: 1}}")))
                .map(found -> new Moment(
                        found.getDate("clock").toInstant(),
                        Ids.of(found),
                        sorted.indexOf(Ids.of(found)) + 1,
                        found.getDate("date").toInstant()))
                .into(new ArrayList<>()));
    }

    @Override
    public void print(Screen screen) {
        screen.table(
                "clock|" + Ids.PARTS + "|sorts as|$toDate|",
                moments,
                moment -> List.of(
                        moment.clock(),
                        moment.id(),
                        moment.place(),
                        moment.toDate(),
                        moment.toDate().equals(moment.clock()) ? "" : "<- wrong"));
        screen.text(
                "The seconds are unsigned, so ids keep their order through 2038. In 2106 they start again at zero."
                        + " This server's $toDate misreads %d of these %d ids.",
                moments.stream()
                        .filter(moment -> !moment.toDate().equals(moment.clock()))
                        .count(),
                moments.size());
    }
}
