package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.reader.Insertion;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the ids of one namespace arrived: inversions, late ids by cause, and the lag that a reader needed. */
final class NamespaceOrder {
    /** The lags, in seconds, for which the documents at risk are counted. */
    private static final double[] LAGS = {
        0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 8, 10, 15, 30, 60, 300, 3600, 86_400
    };

    private static final int OPEN_CASES = 32;

    /** Truncation alone can put two ids of one moment a second apart. */
    private static final long SAME_MOMENT = 1;

    /** Ids that skew would explain. Skew takes seconds to prove, so they are judged as late as possible. */
    private record Case(Generator late, Generator ahead, LateCause otherwise) {
        LateCause verdict() {
            return late.hasWrongClock() || ahead.hasWrongClock() ? LateCause.CLOCK_SKEW : otherwise;
        }
    }

    private record Top(Oid id, Generator generator) {}

    final Tally<Origin> origins = new Tally<>(Origin.class);
    long inversions;

    private final String name;
    private final long[] neededMoreThan = new long[LAGS.length];
    private final Tally<LateCause> causes = new Tally<>(LateCause.class);
    private final Map<Case, Long> open = new HashMap<>();
    private @Nullable Oid previous;
    private @Nullable Top top;
    private @Nullable Insertion worst;

    NamespaceOrder(String name) {
        this.name = name;
    }

    /** Returns how many of the ids are late. */
    int add(Arrival ids, Generator generator) {
        Oid first = ids.first();
        Oid last = ids.count() == 1 ? first : first.plus(ids.count() - 1);
        if (previous != null && first.isBelow(previous)) {
            inversions++;
        }
        previous = last;
        int late = 0;
        if (top != null && first.isBelow(top.id())) {
            late = last.isBelow(top.id()) ? ids.count() : top.id().counter() - first.counter();
            explain(ids, generator, top, late);
        }
        if (top == null || top.id().isBelow(last)) {
            top = new Top(last, generator);
        }
        return late;
    }

    /** Takes a run that became visible when a higher id may have been visible already. */
    void overtaken(Insertion insertion) {
        double lag = insertion.lag() / (double) Micros.SECOND;
        for (int i = 0; i < LAGS.length && LAGS[i] < lag; i++) {
            neededMoreThan[i] += insertion.run().count();
        }
        if (lag > 0 && (worst == null || insertion.lag() > worst.lag())) {
            worst = insertion;
        }
    }

    Summary.NamespaceRow row() {
        Tally<LateCause> late = causes();
        Summary.Lag lag = worst == null ? null : lag(worst);
        return new Summary.NamespaceRow(
                name, origins.total(), origins.toMap(), inversions, late.total(), late.toMap(), lag);
    }

    Evidence evidence(long late) {
        Tally<LateCause> all = causes();
        return new Evidence(
                Words.count(late, "id") + " came after a higher one: " + Words.tally(all.toMap(), LateCause::phrase)
                        + ".",
                Map.of("ns", name, "inversions", inversions, "causes", all.byLabel()));
    }

    private Summary.Lag lag(Insertion insertion) {
        // Rounded up, so that the figure as printed is enough.
        double seconds = Math.ceil(insertion.lag() / 100_000.0) / 10;
        List<Summary.Risk> risks = new ArrayList<>();
        for (int i = 0; i < LAGS.length && LAGS[i] < seconds; i++) {
            risks.add(new Summary.Risk(LAGS[i], neededMoreThan[i]));
        }
        risks.add(new Summary.Risk(seconds, 0));
        Event.Write write = insertion.settled().write();
        return new Summary.Lag(
                seconds,
                insertion.run().first(),
                write.client().app(),
                write.client().address(),
                Micros.instant(insertion.visibleByProxyClock()),
                write.session() != null && write.session().transaction(),
                risks);
    }

    private Tally<LateCause> causes() {
        Tally<LateCause> all = new Tally<>(LateCause.class);
        causes.toMap().forEach(all::add);
        open.forEach((pending, count) -> all.add(pending.verdict(), count));
        return all;
    }

    private void explain(Arrival ids, Generator generator, Top ahead, int late) {
        long age = ahead.id().seconds() - ids.second();
        LateCause byAge = age <= SAME_MOMENT ? LateCause.OVERTAKEN : LateCause.OLD_IDS;
        if (age == 0 && ids.first().generator() != ahead.id().generator()) {
            causes.add(LateCause.SHARED_SECOND, late);
        } else if (age == 0) {
            boolean madeLater =
                    Arrival.distance(ahead.id().counter(), ids.first().counter()) > 0;
            causes.add(madeLater ? LateCause.WRAP : LateCause.OVERTAKEN, late);
        } else if (!ids.timed()) {
            causes.add(byAge, late);
        } else if (ahead.id().seconds() * Micros.SECOND > ids.time() + Micros.SECOND
                && ids.offset() > -2 * Micros.SECOND) {
            // These ids are on time, and the highest is from the future.
            causes.add(LateCause.CLOCK_SKEW, late);
        } else if (generator.front.newestSecond() - ids.second() > SAME_MOMENT
                && !generator.stepped
                && !generator.front.isFront(ids)) {
            causes.add(LateCause.OLD_IDS, late);
        } else {
            if (open.size() == OPEN_CASES) {
                open.forEach((pending, count) -> causes.add(pending.verdict(), count));
                open.clear();
            }
            open.merge(new Case(generator, ahead.generator(), byAge), (long) late, Long::sum);
        }
    }
}
