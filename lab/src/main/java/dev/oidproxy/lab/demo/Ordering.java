package dev.oidproxy.lab.demo;

import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The documents of a collection in two orders: as the audit log saw them arrive, and as the database sorts them. */
record Ordering(List<Station.Logged> arrived, List<Oid> sorted) {
    static Ordering of(Stage stage, Station proxy, String collection) throws IOException {
        return new Ordering(proxy.logged(collection), stage.sorted(collection));
    }

    /** Only the documents of the applications whose names begin so. */
    Ordering from(String prefix) {
        List<Station.Logged> some = arrived.stream()
                .filter(document -> document.app().startsWith(prefix))
                .toList();
        Set<Oid> ids = some.stream().map(Station.Logged::id).collect(Collectors.toSet());
        return new Ordering(some, sorted.stream().filter(ids::contains).toList());
    }

    List<Oid> ids() {
        return arrived.stream().map(Station.Logged::id).toList();
    }

    /** Where the database puts each document, from 1. */
    List<Integer> places() {
        return ids().stream().map(id -> sorted.indexOf(id) + 1).toList();
    }

    int inversions() {
        return Ids.descents(ids());
    }

    void print(Screen screen) {
        List<Oid> ids = ids();
        List<Integer> places = places();
        screen.table(
                "arrived|from|" + Ids.PARTS + "|sorts as|",
                IntStream.range(0, ids.size()).boxed().toList(),
                i -> List.of(
                        i + 1,
                        arrived.get(i).app(),
                        ids.get(i),
                        places.get(i),
                        i > 0 && ids.get(i).isBelow(ids.get(i - 1)) ? "<- lower than the one before" : ""));
    }
}
