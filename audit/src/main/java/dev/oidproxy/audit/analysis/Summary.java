package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the analysis found. A retried document counts once.
 *
 * @param from the first arrival; in a list, the time of the lowest id
 * @param limits a sentence for each table that was too small for this input
 */
public record Summary(
        @Nullable Instant from,
        @Nullable Instant to,
        long documents,
        Map<Origin, Long> origins,
        Map<Outcome, Long> outcomes,
        List<NamespaceRow> namespaces,
        List<GeneratorRow> generators,
        List<Finding> findings,
        List<String> limits) {

    private static final Comparator<Finding> GRAVEST_FIRST = Comparator.comparing(Finding::severity)
            .reversed()
            .thenComparing(Finding::kind)
            .thenComparing(Comparator.comparingLong(Finding::count).reversed());

    /** The same with other findings, which are put gravest first. */
    public Summary withFindings(List<Finding> others) {
        List<Finding> sorted = others.stream().sorted(GRAVEST_FIRST).toList();
        return new Summary(from, to, documents, origins, outcomes, namespaces, generators, sorted, limits);
    }

    /** Whether the ids of a namespace came in rising order. */
    public enum Order {
        /** None came late, but not all could be compared, or the source may have sorted them. */
        UNKNOWN,
        /** Its ids carry no time. */
        UNORDERED,
        KEPT,
        MIXED
    }

    /**
     * Documents that pollers went past, counted once for each.
     *
     * @param readers those pollers that missed any
     */
    public record Missed(long certain, long possible, List<String> readers) {}

    /**
     * @param lag null if no write was overtaken or nothing is known of that; {@code lagKnown} tells which
     * @param compared the ids among which inversions and late ones were counted
     * @param sharedSeconds without arrival times, the seconds that have ids of several generators, which no sort can hide
     * @param unseen ids that the server made and did not tell
     * @param unordered ids that were set aside because they carry no usable time
     * @param leftOut documents of applications that were not selected
     * @param beyondLag overtaken ids that were over a day old, and do not set the lag
     * @param missed null if no poller was seen
     */
    public record NamespaceRow(
            String ns,
            long documents,
            Map<Origin, Long> origins,
            long inversions,
            long late,
            Map<LateCause, Long> lateByCause,
            @Nullable Lag lag,
            Order order,
            long compared,
            long sharedSeconds,
            long unseen,
            long unordered,
            long leftOut,
            boolean lagKnown,
            long beyondLag,
            List<String> pollers,
            @Nullable Missed missed) {
        /** The name of the row that namespaces share when there are too many. Their order is not checked. */
        public static final String OTHERS = "(other namespaces)";

        public NamespaceRow(
                String ns,
                long documents,
                Map<Origin, Long> origins,
                long inversions,
                long late,
                Map<LateCause, Long> lateByCause,
                @Nullable Lag lag) {
            this(
                    ns,
                    documents,
                    origins,
                    inversions,
                    late,
                    lateByCause,
                    lag,
                    late > 0 ? Order.MIXED : Order.UNKNOWN,
                    documents,
                    0,
                    0,
                    0,
                    0,
                    lag != null,
                    0,
                    List.of(),
                    null);
        }
    }

    /**
     * How far a reader that pages by {@code _id} had to stay behind to lose nothing, and the write that sets that.
     *
     * @param id null if the server made it
     * @param visible when that write was acknowledged or committed
     * @param atRisk how many documents a reader could have lost at shorter lags
     */
    public record Lag(
            double seconds,
            @Nullable Oid id,
            @Nullable String app,
            String client,
            Instant visible,
            boolean transaction,
            List<Risk> atRisk) {
        /** The client, if the source does not know who wrote. */
        public static final String UNKNOWN_CLIENT = "unknown";
    }

    public record Risk(double lagSeconds, long documents) {}

    /**
     * @param clockOffsetSeconds its clock minus the proxy's, as last seen; null without steady ids to tell it from
     * @param worstClockOffsetSeconds null unless its clock was found to be wrong
     * @param clockRecovered when a wrong clock was right again
     */
    public record GeneratorRow(
            String generator,
            Origin origin,
            List<String> apps,
            List<String> drivers,
            List<String> addresses,
            long count,
            @Nullable Double clockOffsetSeconds,
            long wraps,
            Instant first,
            Instant last,
            @Nullable Double worstClockOffsetSeconds,
            @Nullable Instant clockRecovered) {
        public GeneratorRow(
                String generator,
                Origin origin,
                List<String> apps,
                List<String> drivers,
                List<String> addresses,
                long count,
                @Nullable Double clockOffsetSeconds,
                long wraps,
                Instant first,
                Instant last) {
            this(
                    generator,
                    origin,
                    apps,
                    drivers,
                    addresses,
                    count,
                    clockOffsetSeconds,
                    wraps,
                    first,
                    last,
                    null,
                    null);
        }
    }
}
