package dev.oidproxy.audit;

/** What became of a document in one attempt. */
public enum Outcome {
    /** Acknowledged at its write concern. */
    STORED,
    /** Definitely refused, or never tried after an ordered failure. */
    FAILED,
    /** Rolled back with its transaction. */
    ABORTED,
    /** All else: it may be in the database or not. */
    UNCONFIRMED;

    public boolean mayBeStored() {
        return this == STORED || this == UNCONFIRMED;
    }
}
