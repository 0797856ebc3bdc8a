package dev.oidproxy.audit.internal.listing;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * A run of documents, with as much as its source knows of them.
 *
 * @param range where their ids lie; null if they have no ObjectIds
 * @param client null if the source does not know who sent them
 * @param time of their arrival or commit, in microseconds; null if the source has no times
 */
public record Inserted(
        String ns,
        Run run,
        @Nullable Range range,
        @Nullable Client client,
        @Nullable Long time) {
    /** Both ends are included. Of ids that the server made, a log knows only this much. */
    public record Range(Oid low, Oid high) {
        public static @Nullable Range of(Run run) {
            Oid first = run.first();
            return first == null ? null : new Range(first, run.count() == 1 ? first : first.plus(run.count() - 1));
        }
    }

    public static Inserted of(Event.Write write, Run run, @Nullable Range range) {
        return new Inserted(write.ns(), run, range, write.client(), write.time());
    }

    /** A document of which only this is known. */
    public static Inserted stored(String ns, Oid id) {
        return new Inserted(ns, Run.of(id, 1, Origin.UNKNOWN, Outcome.STORED), new Range(id, id), null, null);
    }

    public boolean hasKnownIds() {
        return run.first() != null;
    }

    /** One document of a run whose ids are known. */
    public Inserted only(Oid id) {
        return new Inserted(ns, Run.of(id, 1, run.origin(), run.outcome()), new Range(id, id), client, time);
    }
}
