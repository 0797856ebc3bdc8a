package dev.oidproxy.sources.internal.recover;

/** Why a reader that pages by {@code _id} lacks a document, or may. */
enum Cause {
    SLOW_CLOCK("from a slow clock"),
    FAST_CLOCK("overtaken by ids from a fast clock"),
    TRANSACTION("overtaken while their transaction was open"),
    OVERTAKEN("overtaken by a higher id"),
    CONCURRENT("written at about the same moment as a higher id"),
    NEWER("newer than the copy's last id"),
    NO_HISTORY("not in the history that was read"),
    UNEXPLAINED("unexplained by the order of ids");

    /** Follows a number of documents. */
    final String phrase;

    Cause(String phrase) {
        this.phrase = phrase;
    }
}
