package dev.oidproxy.bench.fleet;

/** A broken promise. */
record Violation(Kind kind, String detail) {
    enum Kind {
        LOST_WHILE_COVERED,
        LOSS_NOT_NAMED,
        PERIOD_NOT_LOGGED,
        PERIOD_NOT_REPORTED,
        ACKNOWLEDGED_BUT_NOT_IN_DATABASE,
        SLOW_READER,
        NO_RECOVERY
    }

    @Override
    public String toString() {
        return kind + ": " + detail;
    }
}
