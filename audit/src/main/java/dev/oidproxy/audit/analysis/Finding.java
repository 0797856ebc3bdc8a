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
 * @param headline what happened, with names and numbers
 * @param namespaces the first few that it concerns, as are {@code generators}
 * @param commands to run next; only a report knows what was read, and so has any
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
        Map<String, Object> details,
        String headline,
        List<String> namespaces,
        List<String> generators,
        @Nullable String reader,
        List<Command> commands) {

    /** Its evidence is its headline, and its details say what it concerns. */
    public Finding(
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
        this(
                kind,
                severity,
                subject,
                count,
                first,
                last,
                examples,
                apps,
                evidence,
                advice,
                details,
                evidence,
                named(details, "ns"),
                named(details, "generator"),
                details.get("reader") instanceof String name ? name : null,
                List.of());
    }

    public Finding withCommands(List<Command> next) {
        return new Finding(
                kind,
                severity,
                subject,
                count,
                first,
                last,
                examples,
                apps,
                evidence,
                advice,
                details,
                headline,
                namespaces,
                generators,
                reader,
                next);
    }

    static List<String> named(Map<String, Object> details, String key) {
        return details.get(key) instanceof String name ? List.of(name) : List.of();
    }

    /**
     * @param purpose what it does, without a full stop
     * @param line for a shell, with every name quoted
     */
    public record Command(String purpose, String line) {}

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
                (findings, limits) -> new HexStringDetector(findings)),
        MISSED_BY_READER(
                Severity.WARNING,
                "a reader went past documents",
                "Backfill what it missed, then put the namespace behind --fence or move the reader to a change stream."),
        UNFENCED_READER(
                Severity.WARNING,
                "the fence did not protect a reader",
                "Check what those readers may lack.",
                (findings, limits) -> new UnfencedDetector(findings)),
        AUDIT_GAP(
                Severity.WARNING,
                "the log is incomplete",
                "Do not take the log as complete for that time; compare with the database if it matters.",
                (findings, limits) -> new GapDetector(findings)),
        CLONED_GENERATOR(
                Severity.ERROR,
                "processes share a generator's state",
                "Give each process its own generator: seed it after a snapshot or image is restored, and upgrade drivers that use the process id."),
        DUPLICATE_ID(
                Severity.ERROR,
                "an id was used twice",
                "Find the first use. Unless the same document was sent twice, one of the two is lost.",
                DuplicateIdDetector::new),
        LOG_ALTERED(
                Severity.ERROR,
                "the log's seals do not hold",
                "Do not rely on those lines. Compare them with another copy of the log, and find out who could write to it."),
        MISSING_FROM_COPY(
                Severity.ERROR,
                "a copy lacks documents",
                "Import what the copy lacks, then stop paging by _id or put its reader behind --fence."),
        UNORDERED_IDS(
                Severity.INFO,
                "ids carry no usable time",
                "Do not page or sort by _id to find new documents there: no lag helps. Use a change stream."),
        UNMATCHED_FILTER(
                Severity.WARNING,
                "a filter matches nothing",
                "Correct the pattern. Letter case counts, and a namespace is database.collection."),
        FENCE_GAP(
                Severity.WARNING,
                "the fleet's fence did not cover a proxy",
                "Backfill what readers missed, which the logs of all members together show. Find out why the proxy could not renew its lease, or raise --fleet-lease.",
                (findings, limits) -> new FenceGapDetector(findings)),
        BEHIND_FENCE(
                Severity.WARNING,
                "documents came behind another member's fence",
                "Backfill what readers missed, which the logs of all members together show. Look for a slow clock or a queue in the writer, or raise --fence-lag.",
                (findings, limits) -> new BehindFenceDetector(findings));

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

        /** The kind in words, without a capital or a full stop. */
        public String sentence() {
            return sentence;
        }

        Optional<BiFunction<Findings, Limits, Detector>> detector() {
            return Optional.ofNullable(detector);
        }

        public Severity severity() {
            return severity;
        }

        public String advice() {
            return advice;
        }
    }
}
