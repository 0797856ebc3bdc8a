package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Something that a reviewer should know, with its repeats merged in.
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
        COUNTER_WRAP(
                Severity.INFO,
                "a counter wrapped",
                "Nothing: a wrap is routine. Do not rely on _id order within one second."),
        OUT_OF_ORDER(
                Severity.INFO,
                "ids came out of order",
                "Do not read _id order as insertion order. A reader that pages by _id must stay behind, be fenced, or use a change stream."),
        LEGACY_LAYOUT(
                Severity.INFO,
                "ids have the legacy layout",
                "Upgrade the driver: in containers, hosts and process ids repeat far more often than random bytes do."),
        CLOCK_SKEW(
                Severity.WARNING,
                "a clock is off",
                "Check time synchronisation on that host. If its clock is right, its ids wait in a queue for that long."),
        CLOCK_STEP(
                Severity.WARNING,
                "a clock went back",
                "Have the host slew its clock instead of stepping it, and read again whatever was paged by _id around that time."),
        MIXED_ID_TYPES(
                Severity.WARNING,
                "a collection has several types of _id",
                "Settle on one _id type: a range query on ObjectIds skips every other type.",
                MixedTypesDetector::new),
        HEX_STRING_ID(
                Severity.WARNING,
                "ObjectIds were stored as strings",
                "Convert the string to an ObjectId before inserting: a query for the ObjectId does not find it.",
                HexStringDetector::new),
        MISSED_BY_READER(
                Severity.WARNING,
                "a reader went past documents",
                "Backfill from `export --missed`, then put the namespace behind --fence or move the reader to a change stream."),
        UNFENCED_READER(
                Severity.WARNING,
                "the fence did not protect a reader",
                "Check what those readers may lack with `export --missed`.",
                UnfencedDetector::new),
        AUDIT_GAP(
                Severity.WARNING,
                "the log is incomplete",
                "Do not take the log as complete for that time; compare with the database if it matters.",
                GapDetector::new),
        CLONED_GENERATOR(
                Severity.ERROR,
                "processes share a generator's state",
                "Give each process its own generator: seed it after a snapshot or image is restored, and upgrade drivers that use the process id."),
        DUPLICATE_ID(
                Severity.ERROR,
                "an id was used twice",
                "Find the first use with `trace`. Unless the same document was sent twice, one of the two is lost.",
                DuplicateIdDetector::new),
        LOG_ALTERED(
                Severity.ERROR,
                "the log's seals do not hold",
                "Do not rely on those lines. Compare them with another copy of the log, and find out who could write to it."),
        MISSING_FROM_COPY(
                Severity.ERROR,
                "a copy lacks documents",
                "List them with `export --missed --copy`, and add --documents to get them back.");

        private final Severity severity;
        private final String sentence;
        private final String advice;

        @SuppressWarnings("ImmutableEnumChecker") // A constructor reference.
        private final @Nullable BiFunction<Findings, Limits, Detector> detector;

        /** For the kinds that the detectors of generators, order and misses raise, which {@link Analysis} makes, or that of gaps. */
        Kind(Severity severity, String sentence, String advice) {
            this(severity, sentence, advice, null);
        }

        Kind(
                Severity severity,
                String sentence,
                String advice,
                @Nullable BiFunction<Findings, Limits, Detector> detector) {
            this.severity = severity;
            this.sentence = sentence;
            this.advice = advice;
            this.detector = detector;
        }

        /** The finding that a {@linkplain Damage#isFault fault} of the log raises. */
        public static Kind of(Damage damage) {
            return damage.kind() == Damage.Kind.ALTERED ? LOG_ALTERED : AUDIT_GAP;
        }

        /** Whether it says that the log itself is not to be relied on, which every command that reads one tells. */
        public boolean concernsTheLog() {
            return this == AUDIT_GAP || this == LOG_ALTERED;
        }

        /** What a verdict says of it, without a capital or a full stop. */
        public String sentence() {
            return sentence;
        }

        Optional<BiFunction<Findings, Limits, Detector>> detector() {
            return Optional.ofNullable(detector);
        }

        public Severity severity() {
            return severity;
        }

        String advice() {
            return advice;
        }
    }
}
