package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.Times;

/** The time that is checked, in microseconds. Both ends are included. */
record Window(long from, long to) {
    @Override
    public String toString() {
        return Times.period(Micros.instant(from), Micros.instant(to)) + " UTC";
    }
}
