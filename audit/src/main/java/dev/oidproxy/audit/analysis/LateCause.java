package dev.oidproxy.audit.analysis;

/** Why an id was lower than one that had arrived before it. */
public enum LateCause {
    SHARED_SECOND("from generators sharing a second"),
    CLOCK_SKEW("from clock skew"),
    WRAP("after a counter wrap"),
    OVERTAKEN("overtaken by other threads or requests"),
    OLD_IDS("made long before they were sent"),
    SENT_AGAIN("sent again"),
    TRANSACTION("held back by a transaction");

    private final String phrase;

    LateCause(String phrase) {
        this.phrase = phrase;
    }

    /** Follows a number of ids. */
    public String phrase() {
        return phrase;
    }
}
