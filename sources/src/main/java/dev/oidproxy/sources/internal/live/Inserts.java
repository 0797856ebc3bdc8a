package dev.oidproxy.sources.internal.live;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import org.bson.BsonTimestamp;
import org.jspecify.annotations.Nullable;

/** Gives a pipeline what a database stored, if it is selected, with consecutive ids of one moment as one run. */
final class Inserts {
    private static final int NAMED = 5;

    private final Pipeline pipeline;
    private final String name;
    private final Namespaces namespaces;
    private final LongPredicate isServer;
    private final long from;
    private final long to;
    private final Set<String> replaced = new TreeSet<>();
    private final List<String> gaps = new ArrayList<>();
    private @Nullable Ids run;
    private long runTime;
    private boolean runInTransaction;
    private boolean any;

    /** @param isServer tells the generators of the deployment's own processes */
    Inserts(Pipeline pipeline, String name, Namespaces namespaces, Selection period, LongPredicate isServer) {
        this.pipeline = pipeline;
        this.name = name;
        this.namespaces = namespaces;
        this.isServer = isServer;
        this.from = period.from() == null ? Long.MIN_VALUE : Micros.of(period.from());
        this.to = period.to() == null ? Long.MAX_VALUE : Micros.of(period.to());
    }

    boolean wants(String ns) {
        return namespaces.has(ns);
    }

    void committed(Ids ids, long time, boolean transaction) {
        if (!covers(time) || !wants(ids.ns())) {
            return;
        }
        Ids joined = run != null && time == runTime && transaction == runInTransaction ? run.join(ids) : null;
        if (joined == null) {
            flush();
        }
        run = joined == null ? ids : joined;
        runTime = time;
        runInTransaction = transaction;
        any = true;
    }

    /** Ids of which only their own time is known. */
    void found(Ids ids) {
        Oid first = ids.first();
        if (first == null) {
            pipeline.otherIds(new OtherIds(ids.ns(), ids.type(), ids.count(), 0, false));
            any = true;
        } else if (covers(first.seconds() * Micros.SECOND)) {
            long time = first.seconds() * Micros.SECOND;
            pipeline.ids(new Arrival(ids.ns(), first, ids.count(), origin(first), true, time, false, null));
            any = true;
        }
    }

    /** @param ns a namespace, or a database alone */
    void dropped(String ns, long time) {
        if (ns.indexOf('.') < 0 ? namespaces.hasDatabase(ns) : wants(ns)) {
            drop(Event.Drop.at(time, ns, null));
        }
    }

    void renamed(String ns, String target, long time) {
        if (wants(ns)) {
            drop(Event.Drop.at(time, ns, target));
        } else if (wants(target)) {
            dropped(target, time);
            if (covers(time) && replaced.size() <= NAMED) {
                replaced.add(target);
            }
        }
    }

    /** Some of the history that was asked for cannot be had. */
    void gap(long time, String sentence) {
        flush();
        gaps.add(sentence);
        pipeline.damaged(new Damage(Damage.Kind.MISSING_RECORDS, name, time, 1, sentence));
    }

    void rolledOff(BsonTimestamp reached, BsonTimestamp kept) {
        // A change stream that begins as early as it can has no time until its first event.
        boolean known = Stamps.second(reached) > 1;
        gap(
                Stamps.micros(known ? reached : kept),
                "The history " + (known ? "from " + Stamps.text(reached) + " to " : "before ") + Stamps.text(kept)
                        + " rolled off before it could be read.");
    }

    boolean isEmpty() {
        return !any;
    }

    /** Passes on the last run, and returns a sentence for each thing that was met and could not be shown. */
    List<String> finish() {
        flush();
        List<String> notes = new ArrayList<>(gaps);
        if (!replaced.isEmpty()) {
            notes.add("Documents that came all at once, by $out or with a renamed collection, are not counted: in "
                    + String.join(", ", replaced.stream().limit(NAMED).toList())
                    + (replaced.size() > NAMED ? " and more." : "."));
        }
        return notes;
    }

    private void drop(Event.Drop drop) {
        if (covers(drop.time())) {
            flush();
            pipeline.entry(new Entry(name, drop));
        }
    }

    private void flush() {
        Ids ids = run;
        if (ids == null) {
            return;
        }
        run = null;
        Oid first = ids.first();
        if (first == null) {
            pipeline.otherIds(new OtherIds(ids.ns(), ids.type(), ids.count(), runTime, true));
        } else {
            pipeline.ids(Arrival.committed(ids.ns(), first, ids.count(), origin(first), runTime, runInTransaction));
        }
    }

    boolean covers(long time) {
        return time >= from && time < to;
    }

    /** Any other id may be a client's, a proxy's, or that of a server process that has ended. */
    private Origin origin(Oid id) {
        return isServer.test(id.generator()) ? Origin.SERVER : Origin.UNKNOWN;
    }
}
