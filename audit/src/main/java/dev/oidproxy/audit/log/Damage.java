package dev.oidproxy.audit.log;

/**
 * Something that a log lacks.
 *
 * @param time of the record next to it, in microseconds since 1970; 0 if a file has no readable record
 * @param count of files, records or lines; 1 for an unclean stop
 * @param detail a sentence that names the file
 */
public record Damage(Kind kind, String proxy, long time, long count, String detail) {
    public enum Kind {
        /** The proxy is not running and left no end record. */
        UNCLEAN_STOP,
        MISSING_FILES,
        MISSING_RECORDS,
        BAD_LINES,
        /** A retention limit deleted the first files of a process. */
        RETENTION
    }

    /** False if the operator asked for it. */
    public boolean isFault() {
        return kind != Kind.RETENTION;
    }
}
