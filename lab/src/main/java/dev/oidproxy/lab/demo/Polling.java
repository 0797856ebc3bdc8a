package dev.oidproxy.lab.demo;

import dev.oidproxy.lab.server.ReplicaSet;
import dev.oidproxy.lab.server.ServerOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A {@link Race} for each workload that the server can run. */
record Polling(Duration duration, List<Race> races) implements Measurement {
    private static final Logger LOG = LoggerFactory.getLogger(Polling.class);

    static Polling measure(Stage stage) throws IOException {
        List<Race> races = new ArrayList<>();
        for (Workload workload : Workload.values()) {
            if (workload != Workload.TRANSACTIONS || stage.hasTransactions()) {
                LOG.info("polling beside: {}", workload.description);
                races.add(Race.run(stage, workload));
            } else if (stage.options().upstream() == null) {
                LOG.info("polling on a throwaway replica set, beside: {}", workload.description);
                try (ReplicaSet set = ReplicaSet.start(1, ServerOptions.defaults());
                        Stage onSet = stage.on(set)) {
                    races.add(Race.run(onSet, workload));
                }
            }
        }
        return new Polling(stage.options().duration(), races);
    }

    private static String seconds(Duration duration) {
        return String.format(Locale.ROOT, "%.2f s", duration.toMillis() / 1000.0);
    }

    @Override
    public void print(Screen screen) {
        screen.text(
                "Two identical pollers read the same writes, one of them behind --fence at its defaults. Each asks every %d ms, and at once after a full page:",
                Poller.PAUSE_MILLIS);
        screen.verbatim("find({_id: {$gt: last}}).sort({_id: 1}).limit(" + Poller.LIMIT + ")");
        screen.table(
                "writers, for " + seconds(duration).replace(".00", "")
                        + "|documents|lost|share|delay|fenced: lost|fenced: delay",
                races,
                race -> List.of(
                        race.workload().description,
                        race.documents(),
                        race.plain().lost().size(),
                        Screen.percent(race.plain().lost().size(), race.documents()),
                        seconds(race.plain().medianDelay()),
                        race.fenced().lost().size(),
                        seconds(race.fenced().medianDelay())));
        if (races.size() < Workload.values().length) {
            screen.text("The workload with transactions was left out: it needs a replica set.");
        }
        screen.text("A lost document is in the database, but the poller went past it. The delay is the median time from"
                + " making a document to reading it. Single inserts run beside the large batches and the transactions."
                + " The audit log can list what was lost:");
        screen.verbatim(
                "./oidproxy export --missed " + Screen.shellWord(races.get(0).log()));
    }
}
