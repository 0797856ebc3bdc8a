package dev.oidproxy.bench.fleet;

/** What can go wrong. "Short" is within the lease, "long" past it, and "longest" until the others have moved on. */
enum Fault {
    KILL(5),
    RESTART(5),
    STEP_DOWN(6),
    CLOCK_FORWARD(4),
    CLOCK_BACK(4),
    SHORT_PAUSE(5),
    SHORT_CUT_OFF(5),
    LONG_PAUSE(2),
    LONG_CUT_OFF(2),
    LONGEST_PAUSE(1),
    LONGEST_CUT_OFF(1);

    /** How often it comes in every 40 faults. */
    final int share;

    Fault(int share) {
        this.share = share;
    }

    /** Whether the proxy lives on without renewing its lease. One that is dead passes no write, and has no excuse. */
    boolean silences() {
        return switch (this) {
            case SHORT_PAUSE, LONG_PAUSE, LONGEST_PAUSE, SHORT_CUT_OFF, LONG_CUT_OFF, LONGEST_CUT_OFF -> true;
            case KILL, RESTART, STEP_DOWN, CLOCK_FORWARD, CLOCK_BACK -> false;
        };
    }
}
