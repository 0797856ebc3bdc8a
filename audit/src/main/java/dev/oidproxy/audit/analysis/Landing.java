package dev.oidproxy.audit.analysis;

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
record Landing(Namespace ns, Settled settled, Run run, Oid low, Oid high, long visible, long shift) {
    long arrived() {
        return settled.write().time() + shift;
    }

    /** When it was visible at the earliest. */
    long committed() {
        return settled.committed() + shift;
    }

    long visibleByProxyClock() {
        return visible - shift;
    }

    /** From the time in its lowest id until it was visible, in microseconds. */
    long lag() {
        return visibleByProxyClock() - low.seconds() * Micros.SECOND;
    }

    boolean has(Oid id) {
        return run.first() != null && !id.isBelow(low) && !high.isBelow(id);
    }
}
