package dev.oidproxy.audit.internal.pipeline;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Run;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * Ids with one second, one generator and consecutive counters, as they arrived.
 *
 * @param time in microseconds
 * @param timed whether that is the time of their arrival; otherwise it is the ids' own
 * @param client null if the source does not know who sent them
 * @param transaction whether the time is that of a transaction's commit, which may be long after they were sent
 */
public record Arrival(
        String ns,
        Oid first,
        int count,
        Origin origin,
        boolean mayBeStored,
        long time,
        boolean timed,
        @Nullable Client client,
        boolean transaction) {
    /** Stands for the namespace of a list that names none. */
    public static final String NO_NAMESPACE = "(list)";

    public Arrival(
            String ns,
            Oid first,
            int count,
            Origin origin,
            boolean mayBeStored,
            long time,
            boolean timed,
            @Nullable Client client) {
        this(ns, first, count, origin, mayBeStored, time, timed, client, false);
    }

    public static Arrival of(Event.Write write, Run run, Oid first) {
        // A server stamps an upsert while it runs, which may be long after the request arrived.
        long time = run.origin() == Origin.SERVER ? write.timing().replied() : write.time();
        return new Arrival(
                write.ns(), first, run.count(), run.origin(), run.outcome().mayBeStored(), time, true, write.client());
    }

    public static Arrival listed(String ns, Oid id) {
        return new Arrival(ns, id, 1, Origin.UNKNOWN, true, id.seconds() * Micros.SECOND, false, null);
    }

    /** From a database's history, which gives them in the order in which they became visible. */
    public static Arrival committed(String ns, Oid first, int count, Origin origin, long time, boolean transaction) {
        return new Arrival(ns, first, count, origin, true, time, true, null, transaction);
    }

    /** Whether the time is that at which they became visible. */
    public boolean isCommit() {
        return timed && client == null;
    }

    public long second() {
        return first.seconds();
    }

    public int lastCounter() {
        return first.counter() + count - 1;
    }

    /** The ids' time minus their arrival, in microseconds. Truncation alone makes it up to a second negative. */
    public long offset() {
        return first.seconds() * Micros.SECOND - time;
    }

    /** Bounds made from a time, and Go's empty value, are no generator's work. */
    public static boolean hasNoGenerator(Oid id) {
        return id.generator() == 0 || id.generator() == Oid.MAX_GENERATOR;
    }

    /** The shorter way from one counter value to another, negative if that is backward. */
    public static int distance(long from, long to) {
        return (int) (to - from) << 8 >> 8;
    }
}
