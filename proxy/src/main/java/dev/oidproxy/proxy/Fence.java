package dev.oidproxy.proxy;

import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Span;
import dev.oidproxy.config.Settings;
import dev.oidproxy.objectid.Oid;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Knows, for each fenced namespace, the id below which no more documents are expected. Ids order by time only to the
 * second, so the bound is always the start of a second. Other times are in milliseconds.
 */
final class Fence {
    /** Further namespaces share one gate, which can only delay them more. */
    private static final int MAX_GATES = 10_000;

    /** The oldest beyond this is treated as one whose end is unknown. */
    private static final int MAX_TRANSACTIONS = 10_000;

    /** A write's claim that a gate must not pass this second. */
    record Hold(Gate gate, long second) {}

    private final Settings.Fence settings;
    private final Predicate<String> covered;
    private final InstantSource clock;
    private final LongSupplier serverOffset;
    private final Map<String, Gate> gates = new HashMap<>();
    private final Gate shared;
    private final RecentMap<Session, Set<Hold>> transactions = new RecentMap<>(MAX_TRANSACTIONS);
    private long lateDocuments;

    /** The server offset is the slowest server's clock minus the proxy's. */
    Fence(Settings.Fence settings, InstantSource clock, LongSupplier serverOffset) {
        this.settings = settings;
        this.clock = clock;
        this.serverOffset = serverOffset;
        this.shared = newGate();
        this.covered = Pattern.compile(
                        settings.namespaces().stream().map(Fence::toRegex).collect(Collectors.joining("|")),
                        Pattern.DOTALL)
                .asMatchPredicate();
    }

    private static String toRegex(String wildcard) {
        return Arrays.stream(wildcard.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining(".*"));
    }

    private Gate newGate() {
        return new Gate(settings.maxHold().toMillis());
    }

    boolean isOn() {
        return !settings.namespaces().isEmpty();
    }

    boolean restrains(String namespace, @Nullable String app) {
        return isOn()
                && covered.test(namespace)
                && (settings.apps().isEmpty() || (app != null && settings.apps().contains(app)));
    }

    synchronized Oid bound(String namespace) {
        Gate gate = gateOf(namespace);
        long second = boundOf(gate, clock.millis());
        gate.announce(second);
        return Oid.firstOf(Math.min(Math.max(second, 0), Oid.MAX_SECONDS));
    }

    private long boundOf(Gate gate, long now) {
        return gate.bound(now, slowestClock(now) - settings.lag().toMillis());
    }

    private long slowestClock(long now) {
        return now + Math.min(0, serverOffset.getAsLong());
    }

    /** How far the most delayed namespace is behind the present. */
    synchronized double delaySeconds() {
        long now = clock.millis();
        long lowest = boundOf(shared, now);
        for (Gate gate : gates.values()) {
            lowest = Math.min(lowest, boundOf(gate, now));
        }
        return now / 1000.0 - lowest;
    }

    /** How many documents came with an id below a bound that a reader had been given. */
    synchronized long lateDocuments() {
        return lateDocuments;
    }

    /** Called as a write arrives. The holds end by {@link #release}, {@link #linger} or {@link #holdUntilEnd}. */
    List<Hold> hold(List<Span> spans) {
        return isOn() ? holdFenced(spans) : List.of();
    }

    private synchronized List<Hold> holdFenced(List<Span> spans) {
        long now = clock.millis();
        long present = Math.floorDiv(slowestClock(now), 1000);
        Map<Gate, Long> lowest = new HashMap<>();
        for (Span span : spans) {
            if (gates.containsKey(span.namespace()) || covered.test(span.namespace())) {
                Gate gate = gateOf(span.namespace());
                lowest.merge(gate, Math.min(present, oldestSecond(span, gate, now)), Math::min);
            }
        }
        List<Hold> holds = new ArrayList<>(lowest.size());
        lowest.forEach((gate, second) -> {
            gate.hold(second, now);
            holds.add(new Hold(gate, second));
        });
        return holds;
    }

    /** The second of the ids that a span brings, if the gate should wait for them. */
    private long oldestSecond(Span span, Gate gate, long now) {
        Oid id = span.first();
        if (id == null) {
            return Long.MAX_VALUE;
        }
        long age = now - id.seconds() * 1000;
        boolean backfill = age > settings.maxHold().toMillis();
        // An upsert's id may well be that of an old document, and says nothing of a clock.
        if (span.kind() != Span.Kind.UPSERT) {
            lateDocuments += gate.hasAnnouncedAbove(id.seconds()) ? span.count() : 0;
            if (!backfill) {
                gate.sawAge(age, now);
            }
        }
        return backfill ? Long.MAX_VALUE : id.seconds();
    }

    private Gate gateOf(String namespace) {
        return gates.size() < MAX_GATES
                ? gates.computeIfAbsent(namespace, key -> newGate())
                : gates.getOrDefault(namespace, shared);
    }

    /** The write is visible, or never will be. */
    void release(Collection<Hold> holds) {
        if (!holds.isEmpty()) {
            synchronized (this) {
                holds.forEach(hold -> hold.gate().release(hold.second()));
            }
        }
    }

    /** The write may yet become visible, or be sent again with the same ids. */
    synchronized void linger(Collection<Hold> holds) {
        long until = clock.millis() + settings.grace().toMillis();
        holds.forEach(hold -> hold.gate().linger(hold.second(), until));
        release(holds);
    }

    synchronized void holdUntilEnd(Session transaction, List<Hold> holds) {
        for (Hold hold : holds) {
            if (!transactions.getOrAdd(transaction, HashSet::new, this::linger).add(hold)) {
                hold.gate().release(hold.second());
            }
        }
    }

    synchronized void transactionEnded(Session transaction, boolean committed) {
        Set<Hold> holds = transactions.remove(transaction);
        if (holds != null && committed) {
            release(holds);
        } else if (holds != null) {
            linger(holds);
        }
    }
}
