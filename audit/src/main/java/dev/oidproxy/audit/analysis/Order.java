package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.objectid.Oid;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the ids of one namespace arrived: inversions, and late ids by cause. */
final class Order {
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

    private final Tally<LateCause> causes = new Tally<>(LateCause.class);
    private final Map<Case, Long> open = new HashMap<>();
    private @Nullable Oid previous;
    private @Nullable Top top;
    private long inversions;

    /** Returns how many of the ids are late. */
    int add(Sighting ids, Generator generator) {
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

    @Nullable
    Oid highest() {
        return top == null ? null : top.id();
    }

    long inversions() {
        return inversions;
    }

    Tally<LateCause> causes() {
        Tally<LateCause> all = new Tally<>(LateCause.class);
        causes.toMap().forEach(all::add);
        open.forEach((pending, count) -> all.add(pending.verdict(), count));
        return all;
    }

    private void explain(Sighting ids, Generator generator, Top ahead, int late) {
        long age = ahead.id().seconds() - ids.second();
        LateCause byAge = age <= SAME_MOMENT ? LateCause.OVERTAKEN : LateCause.OLD_IDS;
        if (age == 0 && ids.first().generator() != ahead.id().generator()) {
            causes.add(LateCause.SHARED_SECOND, late);
        } else if (age == 0) {
            boolean madeLater =
                    Sighting.distance(ahead.id().counter(), ids.first().counter()) > 0;
            causes.add(madeLater ? LateCause.WRAP : LateCause.OVERTAKEN, late);
        } else if (!ids.timed()) {
            causes.add(byAge, late);
        } else if (ahead.id().seconds() * Micros.SECOND > ids.time() + Micros.SECOND
                && ids.offset() > -2 * Micros.SECOND) {
            // These ids are on time, and the highest is from the future.
            causes.add(LateCause.CLOCK_SKEW, late);
        } else if (generator.odometer().newestSecond() - ids.second() > SAME_MOMENT
                && !generator.hasStepped()
                && !generator.odometer().isFront(ids)) {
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
