package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;

/**
 * Documents that became visible below a bound that a reader had passed.
 *
 * @param run the documents; if the server made their ids, its first id is null and they lie from low to high
 * @param bound the first bound of that reader above them
 * @param polled when the reader first asked with that bound, in microseconds
 * @param certain false if the reader may have got them after all
 */
public record Miss(Settled write, Run run, Oid low, Oid high, Client reader, Oid bound, long polled, boolean certain) {
    Miss doubted() {
        return new Miss(write, run, low, high, reader, bound, polled, false);
    }
}
