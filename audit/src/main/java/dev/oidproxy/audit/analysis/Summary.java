package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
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

    /** @param lag null if no write was overtaken, and in a list */
    public record NamespaceRow(
            String ns,
            long documents,
            Map<Origin, Long> origins,
            long inversions,
            long late,
            Map<LateCause, Long> lateByCause,
            @Nullable Lag lag) {}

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
            List<Risk> atRisk) {}

    public record Risk(double lagSeconds, long documents) {}

    /** @param clockOffsetSeconds its clock minus the proxy's; null without steady ids to tell it from */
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
            Instant last) {}
}
