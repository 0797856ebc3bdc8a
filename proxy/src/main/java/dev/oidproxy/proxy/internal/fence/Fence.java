package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Span;
import dev.oidproxy.codec.Status;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.config.Settings;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.proxy.internal.fence.Gate.Hold;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows writes, and knows for each fenced namespace its bound: the second below which no more ids are expected. The
 * bound may be lower than need be, but no write that has arrived will ever appear below it, within {@code maxHold}.
 */
public final class Fence {
    private static final long DEFAULT_TRANSACTION_LIMIT = 60_000;
    private static final long LIMIT_ASKED_EVERY = 60_000;

    /** Errors of a server that is not primary. Before 4.4 they carry no label, and drivers retry them all the same. */
    private static final Set<Integer> NOT_PRIMARY = Set.of(10107, 13435, 13436);

    private static final Set<String> RETRY_LABELS =
            Set.of("RetryableWriteError", "RetryableError", "TransientTransactionError");

    /** One write's holds, from its arrival until {@link #ended} or {@link #abandoned}. */
    static final class Claim {
        private final WriteCommand command;
        private final @Nullable Session session;
        private final long arrived;
        private final List<Hold> holds = new ArrayList<>(2);
        private boolean ownedByTransaction;

        private Claim(WriteCommand command, @Nullable Session session, long arrived) {
            this.command = command;
            this.session = session;
            this.arrived = arrived;
        }
    }

    private final Coverage coverage = new Coverage();
    private final InstantSource clock;
    private final LongSupplier serverOffset;
    private final Gates gates;
    private final SessionHolds sessions = new SessionHolds();
    private final CompletableFuture<Void> used = new CompletableFuture<>();
    private volatile Settings.Fence settings;
    private long lateDocuments;
    private long limitAskedAt;
    private boolean limitKnown;

    /** The server offset is the slowest server's clock minus the proxy's. */
    public Fence(Settings.Fence settings, InstantSource clock, LongSupplier serverOffset) {
        this.settings = settings;
        this.clock = clock;
        this.serverOffset = serverOffset;
        this.gates = new Gates(coverage, settings.maxHold().toMillis());
        change(settings);
    }

    /** Writes that have arrived keep their holds. A namespace that is new to the fence has none of those. */
    public synchronized void change(Settings.Fence next) {
        long maxHold = next.maxHold().toMillis();
        settings = next;
        coverage.change(next);
        gates.change(maxHold);
        sessions.graceIs(next.grace().toMillis());
        if (!limitKnown) {
            // An operator who has raised max-hold expects longer transactions than a server allows by default.
            sessions.transactionsLastAtMost(
                    maxHold > 2 * DEFAULT_TRANSACTION_LIMIT ? maxHold : endedAfter(DEFAULT_TRANSACTION_LIMIT));
        }
        if (!next.namespaces().isEmpty()) {
            used.complete(null);
        }
    }

    public Settings.Fence settings() {
        return settings;
    }

    /** Whether it has ever had a namespace. Until then it need not follow writes. */
    public boolean isUsed() {
        return used.isDone();
    }

    public void whenUsed(Runnable action) {
        used.thenRun(action);
    }

    /** A server looks for expired transactions every half limit, but at most each second and at least each minute. */
    private static long endedAfter(long limit) {
        return limit + Math.min(Math.max(limit / 2, 1000), 60_000) + 1000;
    }

    public Coverage coverage() {
        return coverage;
    }

    /** Null if the write concerns no fenced namespace. */
    public synchronized @Nullable Claim arrived(WriteCommand command, @Nullable Session session) {
        Claim claim = new Claim(command, session, clock.millis());
        boolean bringsIds = hold(claim, null);
        if (claim.holds.isEmpty()) {
            return null;
        }
        claim.ownedByTransaction = session != null
                && session.transaction()
                && sessions.statement(session, claim.holds, bringsIds, claim.arrived);
        return claim;
    }

    /** The write is a retry, and gets the ids of its first try again. */
    synchronized void reuses(Claim claim, Oid first) {
        hold(claim, first);
    }

    /** Holds each gate of the write at its lowest id. Returns whether it brings any. */
    private boolean hold(Claim claim, @Nullable Oid assigned) {
        long present = Math.floorDiv(slowestClock(claim.arrived), 1000);
        Map<String, Long> lowest = new HashMap<>();
        boolean bringsIds = false;
        for (Span span : claim.command.spans()) {
            Oid id = span.kind() == Span.Kind.MISSING ? assigned : span.first();
            // A backfill is not waited for.
            boolean counts =
                    id != null && ageOf(id, claim) <= settings.maxHold().toMillis();
            lowest.merge(span.namespace(), counts && id != null ? Math.min(present, id.seconds()) : present, Math::min);
            bringsIds |= id != null;
        }
        lowest.forEach((namespace, second) ->
                gates.heldBy(namespace).forEach(gate -> claim.holds.add(gate.hold(second, claim.arrived))));
        return bringsIds;
    }

    /**
     * @param status null if no reply came
     * @param records what the log says of it
     */
    synchronized void ended(Claim claim, @Nullable Status status, List<Event.Write> records) {
        long now = clock.millis();
        boolean unconfirmed = false;
        for (Event.Write record : records) {
            unconfirmed |= learn(claim, record, now);
        }
        boolean failed = status != null && !status.ok();
        boolean repeatable = status != null && failed && driversRetry(status);
        Session session = claim.session;
        if (session != null && session.transaction()) {
            if (!claim.ownedByTransaction) {
                claim.holds.forEach(Hold::release);
            } else if (failed) {
                sessions.statementFailed(session, repeatable);
            }
        } else if (unconfirmed || repeatable) {
            linger(claim, now);
        } else {
            claim.holds.forEach(Hold::release);
            if (session != null && !failed) {
                sessions.succeeded(session);
            }
        }
    }

    /** The write was never sent. Its client may well send it again. */
    synchronized void abandoned(Claim claim) {
        if (!claim.ownedByTransaction) {
            linger(claim, clock.millis());
        }
    }

    synchronized void heard(Event.Transaction news) {
        sessions.heard(news, clock.millis());
    }

    private static boolean driversRetry(Status error) {
        return NOT_PRIMARY.contains(error.code()) || error.labels().stream().anyMatch(RETRY_LABELS::contains);
    }

    private void linger(Claim claim, long now) {
        if (claim.session != null && !claim.session.transaction()) {
            sessions.mayRepeat(claim.session, claim.holds, now);
        } else {
            // A write with w: 0 went down a sound connection. A steady stream of them must not outlast each read's
            // wait.
            long grace = settings.grace().toMillis() / (claim.command.acknowledged() ? 1 : 2);
            claim.holds.forEach(hold -> hold.leaveUntil(now + grace));
        }
    }

    /**
     * Only the reply tells whether an id speaks for a clock: one that was refused, or that an upsert found, may be
     * that of an old document. Returns whether any document is unconfirmed.
     */
    private boolean learn(Claim claim, Event.Write record, long now) {
        List<Gate> held = gates.heldBy(record.ns());
        boolean unconfirmed = false;
        for (Run run : record.runs()) {
            unconfirmed |= run.outcome() == Outcome.UNCONFIRMED;
            Oid id = run.first() != null ? run.first() : hiddenUpsert(claim, record.ns(), run);
            if (id != null && run.outcome() != Outcome.FAILED && !run.retried()) {
                countIfLate(claim, record.ns(), id, run);
                if (run.origin() != Origin.PROXY && run.origin() != Origin.SERVER) {
                    held.forEach(gate -> gate.sawAge(ageOf(id, claim), now));
                }
            }
        }
        if (record.writeConcern() != null && !record.writeConcern().equals("majority")) {
            held.forEach(gate -> gate.sawWeakWrite(now));
        }
        return unconfirmed;
    }

    /** The oldest id that an upsert may have inserted, if the client asked not to be told. */
    private @Nullable Oid hiddenUpsert(Claim claim, String namespace, Run run) {
        if (run.origin() != Origin.UNKNOWN || (run.outcome() != Outcome.STORED && claim.command.acknowledged())) {
            return null;
        }
        Oid oldest = null;
        for (Span span : claim.command.spans()) {
            Oid id = span.kind() == Span.Kind.UPSERT && span.namespace().equals(namespace) ? span.first() : null;
            if (id != null
                    && ageOf(id, claim) <= settings.maxHold().toMillis()
                    && (oldest == null || id.isBelow(oldest))) {
                oldest = id;
            }
        }
        return oldest;
    }

    private void countIfLate(Claim claim, String namespace, Oid id, Run run) {
        Gate gate = gates.existing(namespace);
        for (Hold hold : claim.holds) {
            if (hold.gate() == gate
                    && hold.announced > id.seconds()
                    && run.outcome().mayBeStored()) {
                lateDocuments += run.count();
                return;
            }
        }
    }

    private static long ageOf(Oid id, Claim claim) {
        return claim.arrived - id.seconds() * 1000;
    }

    synchronized long bound(String namespace, boolean view) {
        return Math.min(Math.max(boundOf(gates.of(namespace, view), clock.millis()), 0), Oid.MAX_SECONDS);
    }

    /** A reader is about to go up to this second. */
    synchronized void announce(String namespace, long second) {
        gates.of(namespace, false).announce(second);
    }

    synchronized boolean hasWeakWrites(String namespace, boolean view) {
        return gates.of(namespace, view).hasWeakWrites(clock.millis());
    }

    private long boundOf(Gate gate, long now) {
        return gate.bound(now, slowestClock(now) - settings.lag().toMillis());
    }

    private long slowestClock(long now) {
        return now + Math.min(0, serverOffset.getAsLong());
    }

    /** Whether the caller is to ask the server how long it lets a transaction live. True once a minute at most. */
    public synchronized boolean needsTransactionLimit() {
        long now = clock.millis();
        if (sessions.isEmpty() || Math.abs(now - limitAskedAt) < LIMIT_ASKED_EVERY) {
            return false;
        }
        limitAskedAt = now;
        return true;
    }

    public synchronized void transactionLimitIs(long seconds) {
        limitKnown = true;
        sessions.transactionsLastAtMost(endedAfter(seconds * 1000));
    }

    /** How far the most delayed namespace is behind the present. */
    public synchronized double delaySeconds() {
        long now = clock.millis();
        long lowest =
                gates.ofNamespaces().mapToLong(gate -> boundOf(gate, now)).min().orElseThrow();
        return now / 1000.0 - lowest;
    }

    /** How many documents came with an id below a bound that a reader had been given. */
    public synchronized long lateDocuments() {
        return lateDocuments;
    }
}
