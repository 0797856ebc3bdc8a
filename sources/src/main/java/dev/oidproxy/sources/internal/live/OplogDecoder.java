package dev.oidproxy.sources.internal.live;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.report.Selection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Turns oplog entries, from a server or a dump and oldest first, into events. Inserts come at their commit. */
public final class OplogDecoder implements AutoCloseable {
    private final Inserts inserts;

    /** Transactions that span entries, each under the place of its latest, which the next one names. */
    private final Map<Long, Backlog> open = new HashMap<>();

    private long first = Long.MAX_VALUE;
    private long last = Long.MIN_VALUE;
    private long headless;

    OplogDecoder(Inserts inserts) {
        this.inserts = inserts;
    }

    /** For every namespace but the server's own. */
    public static OplogDecoder into(Pipeline pipeline, String name) {
        return new OplogDecoder(new Inserts(pipeline, name, Namespaces.all(), Selection.ALL, generator -> false));
    }

    /** @throws org.bson.BSONException if it is damaged, or no oplog entry */
    public void accept(RawBsonDocument entry) {
        accept(OplogEntry.of(entry));
    }

    void accept(OplogEntry entry) {
        long time = entry.time();
        first = Math.min(first, time);
        last = Math.max(last, time);
        if (entry.provisional || entry.commits || entry.aborts) {
            continueTransaction(entry);
        } else {
            for (Ids ids : entry.inserts) {
                inserts.committed(ids, time, entry.isTransaction());
            }
        }
        if (entry.dropped != null) {
            inserts.dropped(database(entry) + "." + entry.dropped, time);
        } else if (entry.dropsDatabase) {
            inserts.dropped(database(entry), time);
        } else if (entry.renamed != null && entry.renamedTo != null) {
            inserts.renamed(entry.renamed, entry.renamedTo, time);
        }
    }

    /** Ends the input, and returns a sentence for each thing that it met and could not show. */
    public List<String> finish() {
        List<String> notes = new ArrayList<>(inserts.finish());
        long undecided = open.values().stream().filter(held -> !held.isEmpty()).count();
        if (undecided > 0) {
            notes.add("Left out as not committed by the end: " + Words.count(undecided, "transaction") + ".");
        }
        if (headless > 0) {
            notes.add("The first inserts of " + Words.count(headless, "transaction")
                    + " lie before the part of the oplog that was read.");
        }
        close();
        return notes;
    }

    /** The time of the earliest entry, if there was one. */
    public @Nullable Instant first() {
        return first > last ? null : Micros.instant(first);
    }

    public @Nullable Instant last() {
        return first > last ? null : Micros.instant(last);
    }

    @Override
    public void close() {
        open.values().forEach(Backlog::close);
        open.clear();
    }

    private void continueTransaction(OplogEntry entry) {
        Backlog held = open.remove(entry.previous);
        if (held == null) {
            held = new Backlog();
            headless += entry.previous != 0 && !entry.aborts && inserts.covers(entry.time()) ? 1 : 0;
        }
        for (Ids ids : entry.inserts) {
            if (inserts.wants(ids.ns())) {
                held.add(0, ids);
            }
        }
        if (entry.provisional) {
            open.put(entry.ts, held);
            return;
        }
        try (Backlog ended = held) {
            if (!entry.aborts) {
                ended.giveTo(ids -> inserts.committed(ids, entry.time(), entry.isTransaction()));
            }
        }
    }

    private static String database(OplogEntry command) {
        return command.ns.split("\\.", 2)[0];
    }
}
