package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.generator.Sketch.Role;
import dev.oidproxy.audit.internal.generator.Sketch.Sample;
import dev.oidproxy.audit.internal.generator.Sketch.Sign;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where one generator's counter was lately, second by second, as one member of a fleet saw it. */
public final class Trail {
    /** Longer than the longest pause between two comparisons, so that a short-lived process is still told of. */
    private static final long KEPT = 90 * Micros.SECOND;

    /** An id dated further than this from its arrival may be queued, copied or backfilled. */
    static final long ON_TIME_SECONDS = 10;

    private static final int ROWS = 64;
    private static final int ROWS_TOLD = 4;
    private static final int FIRST_IDS = 3;

    /** The ids that arrived until one came with a later second. Counters are relative to that of the first. */
    private static final class Row {
        final Oid first;
        final long opened;
        final boolean onTime;

        // Of the ids with the first one's second. Clones in step differ only at these two edges.
        int lowest;
        int highest;

        // Of all its ids.
        int from;
        int to;

        Row(Arrival ids, boolean onTime) {
            this.first = ids.first();
            this.opened = ids.time();
            this.onTime = onTime;
        }

        void add(Arrival ids) {
            int low = Arrival.distance(first.counter(), ids.first().counter());
            int high = low + ids.count() - 1;
            from = Math.min(from, low);
            to = Math.max(to, high);
            if (ids.second() == first.seconds()) {
                lowest = Math.min(lowest, low);
                highest = Math.max(highest, high);
            }
        }

        Oid id(int relative) {
            return Oid.of(first.seconds(), first.generator(), (first.counter() + relative) & Oid.MAX_COUNTER);
        }
    }

    private final FleetLaps laps;
    private final List<Oid> firstIds = new ArrayList<>(1);
    private final Deque<Row> rows = new ArrayDeque<>(1);
    private Oid latest;
    private long ids;
    private long newestOnTime = -1;
    private Sign found = Sign.NONE;
    private long foundAt;

    public Trail(Arrival first) {
        laps = new FleetLaps(first);
        latest = first.first();
        add(first);
    }

    public long generator() {
        return latest.generator();
    }

    /** Whether a single id is all that it has, as with bytes that are drawn at random for each. */
    public boolean isOneOff() {
        return ids == 1;
    }

    public void add(Arrival run) {
        Row row = rows.peekLast();
        if (row == null
                || run.second() > row.first.seconds()
                || Math.abs(run.time() - row.opened) > ON_TIME_SECONDS * Micros.SECOND) {
            boolean onTime = Math.abs(run.offset()) <= ON_TIME_SECONDS * Micros.SECOND && run.second() > newestOnTime;
            if (onTime) {
                newestOnTime = run.second();
            }
            if (rows.size() == ROWS) {
                rows.remove();
            }
            row = new Row(run, onTime);
            rows.add(row);
        }
        row.add(run);
        laps.add(run);
        latest = run.first();
        ids += run.count();
        if (firstIds.size() < FIRST_IDS) {
            firstIds.add(latest);
        }
    }

    /** Forgets what is no longer recent, and returns whether anything is left to tell. */
    public boolean age(long now) {
        while (!rows.isEmpty() && Math.abs(now - rows.element().opened) > KEPT) {
            rows.remove();
        }
        if (Math.abs(now - foundAt) > KEPT) {
            found = Sign.NONE;
        }
        return !rows.isEmpty() || found != Sign.NONE;
    }

    /** Tells the other members, who may be in no position to see it. */
    public void found(Sign sign, long now) {
        found = sign;
        foundAt = now;
    }

    public Sketch sketch() {
        return sketch(ROWS_TOLD);
    }

    /** Must have all the members' sketches before any is judged, since a lap may lie behind a third. */
    public void hear(Sketch other) {
        laps.hear(other);
    }

    /** Whether the counter may have gone round since that second, in part behind other members. */
    public boolean mayHaveLappedElsewhere(long second) {
        return laps.isShared() && laps.mayHaveLappedSince(second);
    }

    /** An id seen here that has the counter of this one from elsewhere, in another second of the same lap. */
    public @Nullable Oid clash(Oid other, SeenIds seen) {
        Oid own = seen.clash(other);
        for (Oid first : firstIds) {
            if (own == null && first.tail() == other.tail() && !first.equals(other)) {
                own = first;
            }
        }
        return own != null && laps.sameLap(own.seconds(), other.seconds()) ? own : null;
    }

    /** Those of the sketches whose counter is not this one, yet ran through the same seconds. */
    public List<Sketch> twinsAmong(List<Sketch> others) {
        return FleetTwins.find(sketch(ROWS), others);
    }

    private Sketch sketch(int rowsTold) {
        Map<Oid, Role> samples = new LinkedHashMap<>();
        int from = 0;
        int to = 0;
        Iterator<Row> newestFirst = rows.descendingIterator();
        for (int told = 0; newestFirst.hasNext(); told++) {
            Row row = newestFirst.next();
            int base = Arrival.distance(latest.counter(), row.first.counter());
            from = Math.min(from, base + row.from);
            to = Math.max(to, base + row.to);
            if (told < rowsTold) {
                Role role = row.onTime ? Role.ON_TIME : Role.RECENT;
                samples.put(row.id(row.highest), role);
                samples.put(row.id(row.lowest), role);
            }
        }
        if (!rows.isEmpty()) {
            samples.putIfAbsent(latest, Role.RECENT);
        }
        List<Sample> told = new ArrayList<>();
        samples.forEach((id, role) -> told.add(new Sample(id, role)));
        firstIds.forEach(id -> told.add(new Sample(id, Role.FIRST)));
        // Distances are the shorter way round, so those of a wide stretch cannot be trusted.
        int width = to - from > Oid.LAP / 4 ? Oid.MAX_COUNTER : to - from;
        return new Sketch(
                generator(), laps.lappedAt(), (latest.counter() + from) & Oid.MAX_COUNTER, width, found, told);
    }
}
