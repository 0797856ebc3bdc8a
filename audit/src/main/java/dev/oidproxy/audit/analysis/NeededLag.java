package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.reader.Insertion;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far behind a reader of one namespace had to stay, from the ids that a higher one overtook. */
final class NeededLag {
    /** The lags, in seconds, for which the documents at risk are counted. No reader stays further behind. */
    private static final double[] LAGS = {
        0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 8, 10, 15, 30, 60, 300, 3600, 86_400
    };

    private record Worst(
            long lag, @Nullable Oid id, @Nullable Client client, long visible, boolean transaction) {}

    /** Overtaken ids that are too old for any lag, as those of a restore are. */
    long beyond;

    private final long[] neededMoreThan = new long[LAGS.length];
    private @Nullable Worst worst;

    /** Takes a run that became visible when a higher id may have been visible already. */
    void add(Insertion ids) {
        if (isWorst(ids.lag(), ids.run().count())) {
            Event.Write write = ids.settled().write();
            boolean transaction = write.session() != null && write.session().transaction();
            worst = new Worst(ids.lag(), ids.run().first(), write.client(), ids.visibleByProxyClock(), transaction);
        }
    }

    /** Takes the late ids of a commit. */
    void add(Arrival ids, int late) {
        if (isWorst(-ids.offset(), late)) {
            worst = new Worst(-ids.offset(), ids.first(), null, ids.time(), ids.transaction());
        }
    }

    Summary.@Nullable Lag lag() {
        Worst write = worst;
        if (write == null) {
            return null;
        }
        // Rounded up, so that the figure as printed is enough.
        double seconds = Math.ceil(write.lag / 100_000.0) / 10;
        List<Summary.Risk> risks = new ArrayList<>();
        for (int i = 0; i < LAGS.length && LAGS[i] < seconds; i++) {
            risks.add(new Summary.Risk(LAGS[i], neededMoreThan[i]));
        }
        risks.add(new Summary.Risk(seconds, 0));
        return new Summary.Lag(
                seconds,
                write.id,
                write.client == null ? null : write.client.app(),
                write.client == null ? Summary.Lag.UNKNOWN_CLIENT : write.client.address(),
                Micros.instant(write.visible),
                write.transaction,
                risks);
    }

    private boolean isWorst(long lag, int count) {
        double seconds = lag / (double) Micros.SECOND;
        if (seconds > LAGS[LAGS.length - 1]) {
            beyond += count;
            return false;
        }
        for (int i = 0; i < LAGS.length && LAGS[i] < seconds; i++) {
            neededMoreThan[i] += count;
        }
        return lag > 0 && (worst == null || lag > worst.lag);
    }
}
