package dev.oidproxy.lab.demo;

import dev.oidproxy.lab.server.Mongod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** For each {@link Straggler} that the server can run, a {@link Trio} without a fleet and one with it. */
record FleetLoss(List<Pair> pairs) implements Measurement {
    private static final Logger LOG = LoggerFactory.getLogger(FleetLoss.class);
    private static final String HEADINGS = "the late writer has|documents|lost|share|delay";

    record Pair(Straggler straggler, Trio alone, Trio fleet) {}

    static FleetLoss measure(Stage stage) throws IOException {
        if (!stage.hasTransactions() && stage.options().upstream() == null) {
            LOG.info("starting a throwaway replica set, for transactions");
            try (Mongod set = Mongod.replicaSet();
                    Stage onSet = stage.on(set)) {
                return compare(onSet, List.of(Straggler.values()));
            }
        }
        return compare(stage, stage.hasTransactions() ? List.of(Straggler.values()) : List.of(Straggler.SLOW_CLOCK));
    }

    private static FleetLoss compare(Stage stage, List<Straggler> stragglers) throws IOException {
        List<Pair> pairs = new ArrayList<>();
        for (Straggler straggler : stragglers) {
            LOG.info("three proxies, each on its own, and a writer with {}", straggler.description);
            Trio alone = Trio.run(stage, straggler, false);
            LOG.info("the same with --fleet");
            pairs.add(new Pair(straggler, alone, Trio.run(stage, straggler, true)));
        }
        return new FleetLoss(pairs);
    }

    @Override
    public void print(Screen screen) {
        screen.text(
                "Three applications share one collection. Each has a proxy of its own, and every proxy has --fence:");
        screen.verbatim(
                "a prompt writer --> proxy A --+",
                "a late writer   --> proxy B --+--> MongoDB",
                "a poller        --> proxy C --+");
        screen.text(
                "The prompt writer inserts every %d ms. The late writer's documents land seconds after the time in their"
                        + " ids. The poller asks for what is new:",
                Trio.PROMPT_PAUSE_MILLIS);
        screen.verbatim(Poller.Query.SORTED.text);

        screen.text("First each proxy works alone. B knows that documents are still to come, but it is C that lets the"
                + " poller through, and C has seen no write at all:");
        screen.table(HEADINGS, pairs, pair -> row(pair.straggler(), pair.alone()));
        screen.text("Then the same again with one more flag, --fleet URI. Each proxy now notes in MongoDB how far it is"
                + " safe to read, and C holds the poller to the lowest of the three:");
        screen.table(HEADINGS, pairs, pair -> row(pair.straggler(), pair.fleet()));
        if (pairs.size() < Straggler.values().length) {
            screen.text("The writer with transactions was left out: it needs a replica set.");
        }
        screen.text("A lost document is in the database, but the poller went past it. The delay is the median time from"
                + " making a document to reading it; in a fleet the poller waits for the late writer.");

        screen.text("No one log shows the loss, but the three together list each document:");
        List<Path> logs = pairs.get(0).alone().logs();
        screen.verbatim(logs.stream()
                .map(Screen::shellWord)
                .collect(Collectors.joining(" \\\n    ", "./oidproxy export --missed \\\n    ", ""))
                .split("\n", -1));
    }

    private static List<Object> row(Straggler straggler, Trio trio) {
        int lost = trio.read().lost().size();
        return List.of(
                straggler.description,
                trio.documents(),
                lost,
                Screen.percent(lost, trio.documents()),
                Screen.seconds(trio.read().medianDelay()));
    }
}
