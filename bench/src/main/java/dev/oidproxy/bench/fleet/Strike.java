package dev.oidproxy.bench.fleet;

import dev.oidproxy.audit.Text;
import dev.oidproxy.bench.faults.Period;

/**
 * A fault as it happened.
 *
 * @param target the proxy's name, or the server's address
 * @param period as measured, which on a busy machine is longer than planned
 */
record Strike(Fault fault, String target, Period period) {
    boolean outlastedLease() {
        return fault.silences() && period.to() - period.from() > Timing.LEASE.toNanos() / 1000;
    }

    @Override
    public String toString() {
        return Text.label(fault) + " of " + target + ", " + period;
    }
}
