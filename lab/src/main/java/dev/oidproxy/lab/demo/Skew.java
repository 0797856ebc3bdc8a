package dev.oidproxy.lab.demo;

import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.objectid.Oid;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Two processes at the same pace, one of which dates its ids too early. */
record Skew(Writer right, Writer slow, List<Finding> findings) implements Measurement {
    static final int SECONDS_BEHIND = 3;

    /** @param furthest the most earlier documents that one of its own sorts before */
    record Writer(String app, int documents, int late, long furthest) {
        static Writer of(String app, List<Station.Logged> arrived) {
            NavigableSet<Oid> earlier = new TreeSet<>();
            List<Integer> overtaken = new ArrayList<>();
            for (Station.Logged document : arrived) {
                if (document.app().equals(app)) {
                    overtaken.add(earlier.tailSet(document.id(), false).size());
                }
                earlier.add(document.id());
            }
            return new Writer(
                    app,
                    overtaken.size(),
                    (int) overtaken.stream().filter(count -> count > 0).count(),
                    Collections.max(overtaken));
        }
    }

    static Skew measure(Stage stage) throws IOException {
        try (Station proxy = stage.proxy("skew")) {
            List<WriterProcess.Role> roles = List.of(
                    WriterProcess.Role.driver("right-clock"), WriterProcess.Role.slow("slow-clock", SECONDS_BEHIND));
            WriterProcess.together(proxy.writers("skew", roles), 100, 50);
            List<Station.Logged> arrived = proxy.logged("skew");
            return new Skew(
                    Writer.of("right-clock", arrived),
                    Writer.of("slow-clock", arrived),
                    proxy.findings(Finding.Kind.CLOCK_SKEW));
        }
    }

    @Override
    public void print(Screen screen) {
        screen.text(
                "Two processes insert a document every 50 ms. One dates its ids %d seconds early, as a slow clock would."
                        + " An id is late if it sorts before one that arrived earlier.",
                SECONDS_BEHIND);
        screen.table(
                "writer|documents|late ids|most documents jumped",
                List.of(right, slow),
                writer -> List.of(writer.app(), writer.documents(), writer.late(), writer.furthest()));
        screen.findings(findings);
    }
}
