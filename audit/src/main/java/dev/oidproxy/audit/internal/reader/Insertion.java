package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;

/**
 * A run of documents on its way to being visible.
 *
 * @param low its first id, or the lowest that the server can have given it
 * @param high likewise the last or highest
 * @param visible when it was visible at the latest, in {@linkplain SteadyClock steady time}
 * @param shift steady time minus the proxy's
 */
public record Insertion(WrittenIds ns, Settled settled, Run run, Oid low, Oid high, long visible, long shift) {
    long arrived() {
        return settled.write().time() + shift;
    }

    /** When it was visible at the earliest. */
    long committed() {
        return settled.committed() + shift;
    }

    public long visibleByProxyClock() {
        return visible - shift;
    }

    /** From the time in its lowest id until it was visible, in microseconds. */
    public long lag() {
        return visibleByProxyClock() - low.seconds() * Micros.SECOND;
    }

    /** Of ids that are known. */
    Insertion between(Oid from, Oid to) {
        if (from.equals(low) && to.equals(high)) {
            return this;
        }
        Run part = run.slice(from.counter() - low.counter(), to.counter() - from.counter() + 1);
        return new Insertion(ns, settled, part, from, to, visible, shift);
    }

    boolean hasAbove(Oid id) {
        return id.isBelow(run.first() == null ? low : high);
    }

    boolean has(Oid id) {
        return run.first() != null && !id.isBelow(low) && !high.isBelow(id);
    }
}
