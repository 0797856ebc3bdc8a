package dev.oidproxy.lab.demo;

import com.mongodb.client.model.Sorts;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ids of three busy processes, in the order in which they were made. */
record Interleave(Series all, List<Series> alone) implements Measurement {
    private static final int EACH = 2350;

    /** @param descents adjacent pairs in which the later id is the lower */
    record Series(String name, int pairs, int descents, boolean wrapped) {
        static Series of(String name, List<Oid> ids) {
            boolean wrapped = ids.get(ids.size() - 1).counter() < ids.get(0).counter();
            return new Series(name, ids.size() - 1, Ids.descents(ids), wrapped);
        }
    }

    static Interleave measure(Stage stage) throws IOException {
        Map<Oid, String> apps;
        try (Station proxy = stage.proxy("interleave")) {
            WriterProcess.together(proxy.writers("interleave", WriterProcess.THREE), EACH, 0);
            apps = proxy.logged("interleave").stream()
                    .collect(Collectors.toMap(Station.Logged::id, Station.Logged::app, (first, retry) -> first));
        }
        List<Oid> made = stage.database()
                .getCollection("interleave")
                .find()
                .sort(Sorts.ascending(WriterMain.MADE))
                .map(Ids::of)
                .into(new ArrayList<>());
        List<Series> alone = WriterProcess.THREE.stream()
                .map(role -> Series.of(
                        role.app(),
                        made.stream()
                                .filter(id -> role.app().equals(apps.get(id)))
                                .toList()))
                .toList();
        return new Interleave(new Series("all three", made.size() - 1, Ids.descents(made), false), alone);
    }

    @Override
    public void print(Screen screen) {
        screen.text(
                "Three processes inserted %,d single documents each, as fast as they could. Sorted by the time at which each was made:",
                EACH);
        screen.table(
                "ids of|adjacent pairs|that go down|share|",
                Stream.concat(alone.stream(), Stream.of(all)).toList(),
                series -> List.of(
                        series.name(),
                        series.pairs(),
                        series.descents(),
                        Screen.percent(series.descents(), series.pairs()),
                        series.wrapped() ? "its counter wrapped" : ""));
        screen.text(
                "A pair goes down when the turn passes to a lower generator within a second. The share depends on how"
                        + " the processes alternate: one third at random, one or two thirds in strict rotation.");
    }
}
