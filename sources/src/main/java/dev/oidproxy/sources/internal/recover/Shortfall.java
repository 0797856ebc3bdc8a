package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What a copy lacks of one collection. */
final class Shortfall {
    /** A copy that lacks only documents younger than this is taken to be at work. */
    private static final Duration USUAL_DELAY = Duration.ofMinutes(1);

    private static final int EXAMPLES = 3;
    private static final int NAMES = 8;

    private final String ns;
    private final Map<Cause, Long> causes = new EnumMap<>(Cause.class);
    private final List<Oid> examples = new ArrayList<>();
    private final Set<String> apps = new TreeSet<>();
    private final Set<String> generators = new TreeSet<>();
    private long compared;
    private long missing;
    private long unconfirmed;
    private long passed;
    private long first = Long.MAX_VALUE;
    private long last = Long.MIN_VALUE;

    Shortfall(String ns) {
        this.ns = ns;
    }

    void has() {
        compared++;
    }

    void lacks(Judged judged, Cause cause) {
        Inserted document = judged.documents();
        boolean stored = document.run().outcome() == Outcome.STORED;
        compared++;
        missing++;
        unconfirmed += stored ? 0 : 1;
        passed += stored && cause != Cause.NEWER ? 1 : 0;
        causes.merge(cause, 1L, Long::sum);
        long time = document.time() == null ? judged.low().seconds() * Micros.SECOND : document.time();
        first = Math.min(first, time);
        last = Math.max(last, time);
        if (examples.size() < EXAMPLES) {
            examples.add(judged.low());
        }
        Client client = document.client();
        if (client != null && client.app() != null && apps.size() < NAMES) {
            apps.add(client.app());
        }
        if (generators.size() < NAMES) {
            generators.add(Oid.generatorHex(judged.low().generator()));
        }
    }

    String sentence() {
        if (missing == 0) {
            return compared == 0
                    ? "No document" + of() + " could be compared with the copy."
                    : "The copy has all " + Words.count(compared, "document") + of() + " that were compared.";
        }
        return headline() + "."
                + (unconfirmed == 0 ? "" : " The server never confirmed " + Words.number(unconfirmed) + " of them.");
    }

    private String headline() {
        return "The copy lacks " + Words.number(missing) + " of " + Words.count(compared, "document") + of() + ": "
                + Words.tally(byCount(), cause -> cause.phrase);
    }

    private String of() {
        return ns.equals(Arrival.NO_NAMESPACE) ? "" : " of " + ns;
    }

    Optional<Finding> finding(Instant now) {
        if (missing == 0) {
            return Optional.empty();
        }
        Map<String, Long> labelled = new LinkedHashMap<>();
        byCount().forEach((cause, count) -> labelled.put(Text.label(cause), count));
        return Optional.of(new Finding(
                Finding.Kind.MISSING_FROM_COPY,
                severity(now),
                ns,
                missing,
                Micros.instant(first),
                Micros.instant(last),
                List.copyOf(examples),
                List.copyOf(apps),
                sentence(),
                passed > 0
                        ? Finding.Kind.MISSING_FROM_COPY.advice()
                        : "Check that the job that fills the copy is running.",
                new TreeMap<>(Map.of("ns", ns, "compared", compared, "missing", missing, "causes", labelled)),
                headline(),
                List.of(ns),
                List.copyOf(generators),
                null,
                List.of()));
    }

    private Finding.Severity severity(Instant now) {
        if (passed > 0) {
            return Finding.Severity.ERROR;
        }
        boolean atWork = unconfirmed == 0 && Micros.instant(first).isAfter(now.minus(USUAL_DELAY));
        return atWork ? Finding.Severity.INFO : Finding.Severity.WARNING;
    }

    private Map<Cause, Long> byCount() {
        Map<Cause, Long> sorted = new LinkedHashMap<>();
        causes.entrySet().stream()
                .sorted(Map.Entry.<Cause, Long>comparingByValue().reversed())
                .forEach(entry -> sorted.put(entry.getKey(), entry.getValue()));
        return sorted;
    }
}
