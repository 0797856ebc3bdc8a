package dev.oidproxy.lab.demo;

import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.Document;

/** Five ids that the driver made one after another. */
record Anatomy(List<Oid> ids) implements Measurement {
    static Anatomy measure(Stage stage) throws IOException {
        try (Station proxy = stage.proxy("anatomy")) {
            proxy.collection("anatomy", "anatomy")
                    .insertMany(Stream.generate(Document::new).limit(5).toList());
            return new Anatomy(proxy.ids("anatomy"));
        }
    }

    long seconds() {
        return ids.stream().map(Oid::seconds).distinct().count();
    }

    long generators() {
        return ids.stream().map(Oid::generator).distinct().count();
    }

    List<Integer> steps() {
        return IntStream.range(1, ids.size())
                .mapToObj(i -> Ids.steps(ids.get(i - 1), ids.get(i)))
                .toList();
    }

    @Override
    public void print(Screen screen) {
        screen.text("The Java driver made these for one insertMany:");
        screen.table(
                "id|" + Ids.PARTS + "|time|counter in decimal",
                ids,
                id -> List.of(id.toString(), id, id.time(), id.counter()));
        screen.text(
                "Different seconds: %d. Different generators: %d. Steps of the counter: %s.",
                seconds(), generators(), steps());
    }
}
