package dev.oidproxy.audit.log;

import org.jspecify.annotations.Nullable;

/**
 * Something that a log lacks, or should not have.
 *
 * @param time of the record next to it, in microseconds since 1970; for a file with no record, when it last changed, or 0
 * @param count of files, records or lines; 1 for an unclean stop
 * @param detail a sentence that names the file
 * @param file if it concerns a file whose proxy is unknown; for altered lines, with their place in it
 */
public record Damage(
        Kind kind,
        String proxy,
        long time,
        long count,
        String detail,
        @Nullable String file) {
    public enum Kind {
        /** The proxy is not running and left no end record. */
        UNCLEAN_STOP,
        MISSING_FILES,
        MISSING_RECORDS,
        BAD_LINES,
        /** A retention limit deleted the first files of a process. */
        RETENTION,
        /** It has the name of a log and holds nothing. */
        EMPTY_FILE,
        /** It looks like a log, and is packed in an unknown way, lies too deep, or cannot be opened. */
        UNREAD_FILE,
        /** Their type is unknown, as that of a newer version's records may be. */
        UNKNOWN_RECORDS,
        /** Lines and their seals disagree, or no given key vouches for them. */
        ALTERED
    }

    public Damage(Kind kind, String proxy, long time, long count, String detail) {
        this(kind, proxy, time, count, detail, null);
    }

    static Damage ofFile(Kind kind, LogInput input, long count, String detail) {
        return new Damage(kind, "unknown", input.modified(), count, detail, input.name());
    }

    /** False if the operator asked for it. */
    public boolean isFault() {
        return kind != Kind.RETENTION;
    }
}
