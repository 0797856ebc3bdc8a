package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.audit.internal.listing.Insertions;
import dev.oidproxy.audit.internal.listing.Visibility;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.Spool;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOPredicate;
import org.jspecify.annotations.Nullable;

/** Takes the documents that were asked about in the order of their arrival, and gives them in the order of their ids. */
final class History implements Insertions.Listener, Closeable {
    /** The documents of one namespace that may be stored. */
    static final class Counts {
        long known;
        long madeByServer;
        long withoutObjectId;
        long untimed;

        private void add(Inserted documents) {
            int count = documents.run().count();
            known += documents.hasKnownIds() ? count : 0;
            madeByServer += !documents.hasKnownIds() && documents.range() != null ? count : 0;
            withoutObjectId += documents.range() == null ? count : 0;
            untimed += documents.time() == null ? count : 0;
        }
    }

    private final Asked asked;
    private final Overtaking overtaking;
    private final Spool<Judged> runs = new Spool<>(Judged.BY_ID, Codecs.judged());
    private final Map<String, Counts> counts = new TreeMap<>();
    private final Counts total = new Counts();
    private final Map<String, Long> dropped = new HashMap<>();

    /** The run that {@link #next} is giving, and how many of its ids have been given. */
    private @Nullable Judged run;

    private int given;
    private @Nullable Judged previous;

    /** @param spread as for {@link Overtaking} */
    History(Asked asked, @Nullable IOPredicate<String> spread, Predicate<Judged> kept) {
        this.asked = asked;
        this.overtaking = new Overtaking(spread, judged -> {
            if (kept.test(judged) && asked.has(judged.documents())) {
                runs.add(judged);
            }
        });
    }

    @Override
    public void inserted(Inserted documents, Visibility visibility) {
        if (!asked.hasNamespace(documents.ns())) {
            return;
        }
        if (documents.run().outcome().mayBeStored() && asked.has(documents)) {
            counts.computeIfAbsent(documents.ns(), ns -> new Counts()).add(documents);
            total.add(documents);
        }
        overtaking.inserted(documents, visibility);
    }

    @Override
    public void happened(Event event) {
        if (event instanceof Event.Drop drop) {
            counts.keySet().stream().filter(drop::covers).forEach(ns -> dropped.put(ns, drop.time()));
        }
        overtaking.happened(event);
    }

    /** Ends the input. */
    void finish() {
        overtaking.finish();
    }

    Set<String> namespaces() {
        return counts.keySet();
    }

    Counts total() {
        return total;
    }

    Counts counts(String ns) {
        return counts.getOrDefault(ns, new Counts());
    }

    /** Whether their collection was dropped or renamed afterwards. */
    boolean wereDropped(Inserted documents) {
        Long time = documents.time();
        return time != null && time < dropped.getOrDefault(documents.ns(), Long.MIN_VALUE);
    }

    /** One document, each id once, or else a whole run of ids that are not known. Null at the end. */
    @Nullable
    Judged next() {
        while (true) {
            if (run == null || given == run.documents().run().count()) {
                run = runs.poll();
                given = 0;
            }
            Judged from = run;
            if (from == null || !from.documents().hasKnownIds()) {
                run = null;
                return from;
            }
            Oid id = from.low().plus(given++);
            if (previous == null || previous.low().isBelow(id) || !previous.ns().equals(from.ns())) {
                previous = new Judged(from.documents().only(id), from.late(), from.overtaker(), from.transaction());
                return previous;
            }
        }
    }

    @Override
    public void close() throws IOException {
        runs.close();
    }
}
