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
 * @param visible when it was visible at the latest
 */
record Landing(Namespace ns, Settled settled, Run run, Oid low, Oid high, long visible) {
    /** From the time in its lowest id until it was visible, in microseconds. */
    long lag() {
        return visible - low.seconds() * Micros.SECOND;
    }
}
