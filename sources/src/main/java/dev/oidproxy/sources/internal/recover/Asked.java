package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.report.Selection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** The documents that the user asked about. */
public record Asked(Selection selection, Set<Outcome> outcomes) {
    private static final Duration MARGIN = Duration.ofMinutes(1);

    boolean has(Inserted documents) {
        Inserted.Range range = documents.range();
        Long time = documents.time();
        // Where the source has no times, those of the ids stand in.
        boolean inPeriod = time != null
                ? selection.covers(time)
                : range == null || selection.covers(range.low().seconds() * Micros.SECOND);
        return inPeriod
                && outcomes.contains(documents.run().outcome())
                && hasNamespace(documents.ns())
                && selection.hasApp(documents.client());
    }

    /** For a list that names no namespace, the one that was asked about says where its ids belong. */
    boolean hasNamespace(String ns) {
        return ns.equals(Arrival.NO_NAMESPACE) || selection.hasNamespace(ns);
    }

    /** Whether it is about whole collections, and so also about documents that are older than their history. */
    boolean isWhole() {
        return outcomes.contains(Outcome.STORED)
                && selection.apps().isEmpty()
                && selection.from() == null
                && selection.to() == null;
    }

    /** What to read to explain them: the id that overtook one may be another application's, or a little earlier. */
    Selection surroundings() {
        Instant from = selection.from();
        Instant to = selection.to();
        return new Selection(
                selection.namespaces(),
                List.of(),
                from == null ? null : from.minus(MARGIN),
                to == null ? null : to.plus(MARGIN));
    }
}
