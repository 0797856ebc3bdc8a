package dev.oidproxy.audit.analysis;

import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Something that a reviewer should know, with its repeats folded in.
 *
 * @param subject the generator, namespace or reader that it is about
 * @param details the figures of the evidence, for scripts
 */
public record Finding(
        Kind kind,
        Severity severity,
        String subject,
        long count,
        Instant first,
        Instant last,
        List<Oid> examples,
        List<String> apps,
        String evidence,
        String advice,
        Map<String, Object> details) {

    /** In rising order. */
    public enum Severity {
        INFO,
        WARNING,
        ERROR
    }

    public enum Kind {
        COUNTER_WRAP(Severity.INFO, "Nothing: a wrap is routine. Do not rely on _id order within one second."),
        OUT_OF_ORDER(
                Severity.INFO,
                "Do not read _id order as insertion order. A reader that pages by _id must stay behind, be fenced, or use a change stream."),
        LEGACY_LAYOUT(
                Severity.INFO,
                "Upgrade the driver: in containers, hosts and process ids repeat far more often than random bytes do."),
        CLOCK_SKEW(
                Severity.WARNING,
                "Check time synchronisation on that host. If its clock is right, its ids wait in a queue for that long."),
        CLOCK_STEP(
                Severity.WARNING,
                "Have the host slew its clock instead of stepping it, and read again whatever was paged by _id around that time."),
        MIXED_ID_TYPES(Severity.WARNING, "Settle on one _id type: a range query on ObjectIds skips every other type."),
        HEX_STRING_ID(
                Severity.WARNING,
                "Convert the string to an ObjectId before inserting: a query for the ObjectId does not find it."),
        MISSED_BY_READER(
                Severity.WARNING,
                "Backfill from `export --missed`, then put the namespace behind --fence or move the reader to a change stream."),
        UNFENCED_READER(Severity.WARNING, "Check what those readers may lack with `export --missed`."),
        AUDIT_GAP(
                Severity.WARNING,
                "Do not take the log as complete for that time; compare with the database if it matters."),
        CLONED_GENERATOR(
                Severity.ERROR,
                "Give each process its own generator: seed it after a snapshot or image is restored, and upgrade drivers that use the process id."),
        DUPLICATE_ID(
                Severity.ERROR,
                "Find the first use with `trace`. Unless the same document was sent twice, one of the two is lost.");

        private final Severity severity;
        private final String advice;

        Kind(Severity severity, String advice) {
            this.severity = severity;
            this.advice = advice;
        }

        public Severity severity() {
            return severity;
        }

        String advice() {
            return advice;
        }
    }
}
