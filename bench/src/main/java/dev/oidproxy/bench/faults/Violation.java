package dev.oidproxy.bench.faults;

/** A broken promise. */
record Violation(Kind kind, String detail) {
    enum Kind {
        ACKNOWLEDGED_BUT_NOT_IN_DATABASE,
        ACKNOWLEDGED_BUT_NOT_LOGGED_AS_STORED,
        LOGGED_AS_STORED_BUT_NOT_IN_DATABASE,
        IN_DATABASE_BUT_NOT_LOGGED,
        STORED_TWICE,
        LISTED_TWICE,
        ISSUED_TWICE,
        GAP_WITHOUT_CAUSE,
        DAMAGED_LOG,
        LEAKED_BUFFER,
        LEAKED_DESCRIPTOR,
        LEAKED_THREAD,
        GROWING_MEMORY,
        UNEXPECTED_ERROR,
        NO_RECOVERY
    }

    @Override
    public String toString() {
        return kind + ": " + detail;
    }
}
