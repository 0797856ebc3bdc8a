package dev.oidproxy.lab.demo;

import dev.oidproxy.lab.server.Mongod;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link Race} for each workload that the server can run. */
record Polling(Duration duration, List<Race> races) implements Measurement {
    private static final Logger LOG = LoggerFactory.getLogger(Polling.class);
    private static final String FIGURES = "|documents|lost|share|delay|fenced: lost|fenced: delay";

    static Polling measure(Stage stage) throws IOException {
        List<Race> races = new ArrayList<>();
        for (Workload workload : Workload.values()) {
            if (workload != Workload.TRANSACTIONS || stage.hasTransactions()) {
                LOG.info("polling beside: {}", workload.description);
                races.add(Race.run(stage, workload));
            } else if (stage.options().upstream() == null) {
                LOG.info("polling on a throwaway replica set, beside: {}", workload.description);
                try (Mongod set = Mongod.replicaSet();
                        Stage onSet = stage.on(set)) {
                    races.add(Race.run(onSet, workload));
                }
            }
        }
        return new Polling(stage.options().duration(), races);
    }

    @Override
    public void print(Screen screen) {
        screen.text(
                "Two identical pollers read the same writes, one of them behind --fence at its defaults. Each asks every %d ms, and at once after a full page:",
                Poller.PAUSE_MILLIS);
        screen.verbatim(Poller.Query.SORTED.text);
        screen.table(
                "writers, for " + Screen.seconds(duration).replace(".00", "") + FIGURES,
                races,
                race -> row(race.workload().description, race, race.pairs().get(0)));
        if (races.size() < Workload.values().length) {
            screen.text("The workload with transactions was left out: it needs a replica set.");
        }
        screen.text(
                "A lost document is in the database, but the poller went past it. The delay is the median time from"
                        + " making a document to reading it. Single inserts run beside the large batches and the transactions.");

        Race first = races.get(0);
        screen.text(
                "Other ways of reading by _id lose too. Beside the same %s, one reader did not sort, and one asked for"
                        + " the time since its last run, with ids made from times:",
                first.workload().description);
        screen.table(
                "query" + FIGURES,
                first.pairs().subList(1, first.pairs().size()),
                pair -> row(pair.query().text, first, pair));
        screen.text("The audit log can list what each reader lost:");
        screen.verbatim("./oidproxy export --missed " + Screen.shellWord(first.log()));
    }

    private static List<Object> row(String name, Race race, Race.Pair pair) {
        return List.of(
                name,
                race.documents(),
                pair.plain().lost().size(),
                Screen.percent(pair.plain().lost().size(), race.documents()),
                Screen.seconds(pair.plain().medianDelay()),
                pair.fenced().lost().size(),
                Screen.seconds(pair.fenced().medianDelay()));
    }
}
