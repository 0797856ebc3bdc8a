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
 * @param readNs the namespace that the reader named: that of the write, or a view of it
 */
public record Miss(
        Settled write,
        Run run,
        Oid low,
        Oid high,
        Client reader,
        Oid bound,
        long polled,
        boolean certain,
        String readNs) {
    public Miss(Settled write, Run run, Oid low, Oid high, Client reader, Oid bound, long polled, boolean certain) {
        this(
                write,
                run,
                low,
                high,
                reader,
                bound,
                polled,
                certain,
                write.write().ns());
    }

    Miss doubted() {
        return new Miss(write, run, low, high, reader, bound, polled, false, readNs);
    }
}
