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
import dev.oidproxy.proxy.internal.fence.Standing.Held;
import dev.oidproxy.proxy.internal.fence.Standing.Why;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows writes, and knows for each fenced namespace its bound: the second below which no more ids are expected. The
 * bound may be lower than need be, but no write that has arrived will ever appear below it, within {@code maxHold}.
 */
public final class Fence {
    /** How long drivers wait for a server by default. */
    private static final long DRIVERS_WAIT = 30_000;

    /** Errors of a server that is not primary. Before 4.4 they carry no label, and drivers retry them all the same. */
    private static final Set<Integer> NOT_PRIMARY = Set.of(10107, 13435, 13436);

    private static final Set<String> RETRY_LABELS =
            Set.of("RetryableWriteError", "RetryableError", "TransientTransactionError");

    /** One write's holds, from its arrival until {@link #ended} or {@link #abandoned}. */
    static final class Claim {
        private final WriteCommand command;
        private final @Nullable Session session;
        private final @Nullable String app;
        private final long arrived;
        private final List<Hold> holds = new ArrayList<>(2);
        private boolean ownedByTransaction;

        private Claim(WriteCommand command, @Nullable Session session, @Nullable String app, long arrived) {
            this.app = app;
            this.command = command;
            this.session = session;
            this.arrived = arrived;
        }
    }

    private final Coverage coverage = new Coverage();
    private final InstantSource clock;
    private final LongSupplier serverOffset;
    private final Gates gates;
    private final SessionHolds sessions;
    private final GeneralHolds general = new GeneralHolds();
    private final TransactionLimit transactionLimit;
    private final @Nullable FleetSide fleet;
    private final CompletableFuture<Void> used = new CompletableFuture<>();
    private volatile Settings.Fence settings;
    private long lateDocuments;

    /** The server offset is the slowest server's clock minus the proxy's. */
    public Fence(Settings.Fence settings, InstantSource clock, LongSupplier serverOffset) {
        this(settings, clock, serverOffset, false);
    }

    /** @param inFleet whether the bound must also wait for what {@link #follow} tells */
    public Fence(Settings.Fence settings, InstantSource clock, LongSupplier serverOffset, boolean inFleet) {
        this.sessions = new SessionHolds(inFleet);
        this.transactionLimit = new TransactionLimit(sessions, general);
        this.fleet = inFleet ? new FleetSide() : null;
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
        transactionLimit.change(next);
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

    public Coverage coverage() {
        return coverage;
    }

    /** Null if the write concerns no fenced namespace. */
    public synchronized @Nullable Claim arrived(WriteCommand command, @Nullable Session session, @Nullable String app) {
        Claim claim = new Claim(command, session, app, clock.millis());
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
                gates.heldBy(namespace).forEach(gate -> claim.holds.add(gate.hold(second, claim.app, claim.arrived))));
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
                countIfLate(claim, record, id, run, now);
                if (run.origin() != Origin.PROXY && run.origin() != Origin.SERVER) {
                    held.forEach(gate -> gate.sawAge(ageOf(id, claim), claim.app, now));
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

    private void countIfLate(Claim claim, Event.Write record, Oid id, Run run, long now) {
        Gate gate = gates.existing(record.ns());
        for (Hold hold : claim.holds) {
            if (hold.gate() == gate && run.outcome().mayBeStored()) {
                if (hold.announced > id.seconds()) {
                    lateDocuments += run.count();
                } else if (fleet != null && hold.told > id.seconds()) {
                    fleet.late.suspect(record, id, run.count(), now);
                }
                return;
            }
        }
    }

    private static long ageOf(Oid id, Claim claim) {
        return claim.arrived - id.seconds() * 1000;
    }

    synchronized long bound(String namespace, boolean view) {
        long now = clock.millis();
        long bound = boundOf(gates.of(namespace, view), now);
        if (fleet != null) {
            bound = Math.min(bound, Math.max(fleet.boundForRead(Gates.nameOf(namespace, view), now), oldest(now)));
        }
        return Math.min(Math.max(bound, 0), Oid.MAX_SECONDS);
    }

    /** A reader is about to go up to this second. */
    synchronized void announce(String namespace, long second) {
        gates.of(namespace, false).announce(second, clock.millis());
    }

    synchronized boolean hasWeakWrites(String namespace, boolean view) {
        return gates.of(namespace, view).hasWeakWrites(clock.millis())
                || (fleet != null && fleet.view().hasWeakWrites(Gates.nameOf(namespace, view)));
    }

    synchronized boolean isFencedEverywhere(String namespace) {
        return fleet == null || fleet.isFencedEverywhere(namespace);
    }

    private long boundOf(Gate gate, long now) {
        return Math.min(gate.bound(now, latest(now)), general.bound(now, oldest(now)));
    }

    private long latest(long now) {
        return slowestClock(now) - settings.lag().toMillis();
    }

    private long oldest(long now) {
        return Math.floorDiv(now - settings.maxHold().toMillis(), 1000);
    }

    private long slowestClock(long now) {
        return now + Math.min(0, serverOffset.getAsLong());
    }

    /** Clients had no server, or no proxy. They made ids all the same, and will send them as soon as they can. */
    public synchronized void clientsWaited() {
        long now = clock.millis();
        long second = Math.floorDiv(latest(now) - DRIVERS_WAIT, 1000);
        general.add(Why.WAITING_CLIENTS, second, now + settings.grace().toMillis() / 2);
    }

    /** This process may have stood still since that standing, with requests unread in its sockets. */
    public synchronized void stalledSince(Standing last) {
        long now = clock.millis();
        long catchingUp = Math.min(now - last.time(), settings.grace().toMillis() / 2);
        general.add(Why.WAITING_CLIENTS, last.lowestFloor(), now + catchingUp);
    }

    /** @param transactions false if the deployment is known to have none */
    public synchronized Standing standing(boolean transactions) {
        long now = clock.millis();
        StandingBuilder standing = new StandingBuilder();
        gates.tell(standing, now, latest(now));
        sessions.tell(standing, now, oldest(now));
        standing.holds.addAll(general.all(now, settings.maxHold().toMillis()));
        return standing.build(now, Math.floorDiv(latest(now), 1000), transactions, transactionLimit.told(), settings);
    }

    /**
     * Goes on from where an earlier run left off.
     *
     * @param unknownMillis for how long after its standing that run may have taken writes; 0 after a clean stop
     */
    public synchronized void resume(Standing earlier, long unknownMillis) {
        long now = clock.millis();
        transactionLimitIs(earlier.transactionLimit());
        for (Held held : earlier.holds()) {
            Session session = held.session();
            long until = held.untilIfLeftAt(now, settings);
            if (session != null) {
                sessions.restore(held, session, gates.named(held.gate()).hold(held.second(), held.writer(), now), now);
            } else if (held.gate().equals(Standing.EVERY_GATE)) {
                general.add(held.why(), held.second(), until);
            } else {
                gates.named(held.gate()).hold(held.second(), held.writer(), now).leaveUntil(until);
            }
        }
        gates.restore(earlier, now);
        clientsWaited();
        if (unknownMillis > 0) {
            transactionLimit.holdAfterCrash(earlier, Math.min(now, earlier.time() + unknownMillis));
        }
    }

    /** The store has taken this run's standing. */
    public synchronized void renewed() {
        Objects.requireNonNull(fleet).renewed(clock.millis());
    }

    /**
     * Whether word of the other members could let a reader go further, or settle a suspect write.
     *
     * @param own the standing that the store has just taken
     */
    public synchronized boolean needsFleetNews(Standing own) {
        return Objects.requireNonNull(fleet).needsNews(own);
    }

    /** Returns the writes that this shows to have come behind a reader of another member. */
    public synchronized List<Event.Late> follow(FleetBound view) {
        Objects.requireNonNull(fleet).follow(view);
        sessions.follow(view, clock.millis());
        transactionLimit.fleetSays(view.transactionLimit(), settings);
        List<Event.Late> late = fleet.late.judge(view);
        late.forEach(write -> lateDocuments += write.count());
        return late;
    }

    /** Whether the caller is to ask the server how long it lets a transaction live. True once a minute at most. */
    public synchronized boolean needsTransactionLimit() {
        return transactionLimit.takeTurnToAsk(
                clock.millis(), fleet != null && fleet.view().waitsForTransactions());
    }

    /** @param seconds 0 if it is not known */
    public synchronized void transactionLimitIs(long seconds) {
        transactionLimit.serverSays(seconds, settings);
    }

    /** How far the most delayed namespace is behind the present. */
    public synchronized double delaySeconds() {
        long now = clock.millis();
        long lowest =
                gates.ofNamespaces().mapToLong(gate -> boundOf(gate, now)).min().orElseThrow();
        long ofFleet = fleet == null ? 0 : Math.min(fleet.delayMillis(now), now - oldest(now) * 1000);
        return Math.max(now - lowest * 1000, ofFleet) / 1000.0;
    }

    /** How many documents came with an id below a bound that a reader had been given. */
    public synchronized long lateDocuments() {
        return lateDocuments;
    }
}
