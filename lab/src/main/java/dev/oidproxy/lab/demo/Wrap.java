package dev.oidproxy.lab.demo;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import org.bson.RawBsonDocument;

/** Five ids from a proxy whose counter starts at fffffd, in each of two schemes. */
record Wrap(Ordering standard, Ordering monotonic) implements Measurement {
    static Wrap measure(Stage stage) throws IOException {
        return new Wrap(in("standard", stage), in("monotonic", stage));
    }

    private static Ordering in(String scheme, Stage stage) throws IOException {
        try (Station proxy = stage.proxy("wrap-" + scheme, Map.of("id-scheme", scheme, "counter-start", "fffffd"))) {
            return insertFive(stage, proxy, scheme, "wrap_" + scheme);
        }
    }

    /** One command takes one block of ids, so the clock cannot tick between them. */
    static Ordering insertFive(Stage stage, Station proxy, String app, String collection) throws IOException {
        proxy.rawCollection(app, collection).insertMany(Collections.nCopies(5, RawBsonDocument.parse("{}")));
        return Ordering.of(stage, proxy, collection);
    }

    @Override
    public void print(Screen screen) {
        screen.text("With --id-scheme standard, as in the drivers, the counter starts again within the same second:");
        standard.print(screen);
        screen.text("With --id-scheme monotonic, it carries into the seconds:");
        monotonic.print(screen);
        screen.text("Inversions: %d with standard, %d with monotonic.", standard.inversions(), monotonic.inversions());
    }
}
