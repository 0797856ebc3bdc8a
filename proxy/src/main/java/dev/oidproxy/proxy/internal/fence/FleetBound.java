package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.audit.Session;
import dev.oidproxy.proxy.internal.fence.FleetMember.State;
import dev.oidproxy.proxy.internal.fence.Standing.End;
import dev.oidproxy.proxy.internal.fence.Standing.Given;
import dev.oidproxy.proxy.internal.fence.Standing.Held;
import dev.oidproxy.proxy.internal.fence.Standing.Lag;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lowest of the members' bounds, from one reading of the store. It never changes, and nothing in it expires, so an
 * old one is only more cautious. That holds for a member that joins later too, provided that the reader's own standing
 * is among those read: that one is older than the reading, and so than any write of the newcomer.
 *
 * <p>Holds and lags run out by the time of the stalest member, not by the present. They wait for a write that may come
 * through any member, and only a standing from after their end shows that it has not.
 */
public final class FleetBound {
    /** Several beats. */
    public static final long SILENT_AFTER_MILLIS = 1500;

    /** What keeps a gate at a second. With neither a hold nor a lag it is the floor of a member. */
    public record Brake(
            long second,
            FleetMember member,
            @Nullable Held hold,
            @Nullable Lag lag) {}

    /** A bound that a member gave to a reader. */
    record Grant(String member, Given bound) {}

    private final long time;
    private final long transactionLimit;
    private final @Nullable FleetMember quietest;
    private final long stalest;
    private final Map<Long, End> ends = new HashMap<>();
    private final Map<String, Brake> brakes = new HashMap<>();
    private final Map<String, Brake> byMember = new HashMap<>();
    private final Map<String, List<Grant>> grants = new HashMap<>();
    private final List<Session> retries = new ArrayList<>();
    private final List<End> endsOfStopped = new ArrayList<>();
    private final Set<String> weakWrites = new HashSet<>();
    private final List<List<String>> patterns;
    private boolean waitsForTransactions;

    /** @param time the store's, from before the members were read */
    public FleetBound(List<FleetMember> members, long time) {
        this.time = time;
        transactionLimit = members.stream()
                .filter(member -> member.standing().transactionLimit() > 0)
                .max(Comparator.comparing((FleetMember member) -> time < member.seen() + member.lease())
                        .thenComparingLong(member -> member.standing().transactionLimit()))
                .map(member -> member.standing().transactionLimit())
                .orElse(0L);
        quietest = members.stream()
                .filter(member -> stateOf(member).holdsItsFloor())
                .min(Comparator.comparingLong(member -> member.standing().time()))
                .orElse(null);
        stalest = quietest == null ? time : Math.min(time, quietest.standing().time());
        members.forEach(member -> member.standing().ends().forEach(end -> ends.merge(end.session(), end, End::later)));
        members.forEach(this::takeHolds);
        members.forEach(this::takeLags);
        members.forEach(this::takeGrants);
        patterns = members.stream()
                .filter(member -> stateOf(member).holdsItsFloor())
                .map(member -> member.standing().settings().namespaces())
                .distinct()
                .toList();
    }

    private void takeHolds(FleetMember member) {
        State state = stateOf(member);
        Standing standing = member.standing();
        if (state.holdsItsFloor()) {
            brake(Standing.EVERY_GATE, new Brake(standing.floor(), member, null, null));
            weakWrites.addAll(standing.weakWrites());
        }
        waitsForTransactions |= state == State.SILENT && standing.transactions();
        for (Held hold : standing.holds()) {
            Session session = hold.session();
            if (session != null && hold.why() == Standing.Why.RETRY) {
                retries.add(session);
            }
            if (session != null && member.stopped() && ends.containsKey(session.hash())) {
                endsOfStopped.add(ends.get(session.hash()));
            }
            long until = member.stopped() ? hold.untilIfLeftAt(member.seen(), standing.settings()) : hold.until();
            if (state != State.LOST && stalest < until && !hasEnded(session)) {
                Brake brake = new Brake(hold.second(), member, hold, null);
                brake(hold.gate(), until > time ? brake : orSilence(brake));
                waitsForTransactions |=
                        hold.why() == Standing.Why.TRANSACTION || hold.why() == Standing.Why.UNCLEAN_STOP;
            }
        }
    }

    private boolean hasEnded(@Nullable Session session) {
        End end = session == null ? null : ends.get(session.hash());
        return session != null && end != null && end.covers(session) && end.until() <= stalest;
    }

    private void takeLags(FleetMember member) {
        for (Lag lag : member.standing().lags()) {
            if (stalest < lag.until()) {
                brake(lag.gate(), orSilence(new Brake(Math.floorDiv(stalest - lag.millis(), 1000), member, null, lag)));
            }
        }
    }

    private void takeGrants(FleetMember member) {
        for (Given given : member.standing().given()) {
            grants.computeIfAbsent(given.gate(), gate -> new ArrayList<>()).add(new Grant(member.name(), given));
        }
    }

    /** A lag, or a hold that has run out, is not to blame for what another member's silence makes of it. */
    private Brake orSilence(Brake brake) {
        return quietest != null && time - quietest.seen() > SILENT_AFTER_MILLIS
                ? new Brake(brake.second(), quietest, null, null)
                : brake;
    }

    private void brake(String gate, Brake brake) {
        brakes.merge(gate, brake, FleetBound::harder);
        if (concernsCollections(gate)) {
            byMember.merge(brake.member().name(), brake, FleetBound::harder);
        }
    }

    /** A database's gate counts only for views. */
    private static boolean concernsCollections(String gate) {
        return gate.equals(Standing.EVERY_GATE) || gate.contains(".");
    }

    private static Brake harder(Brake one, Brake other) {
        return other.second() < one.second() ? other : one;
    }

    public long time() {
        return time;
    }

    public State stateOf(FleetMember member) {
        return member.stateAt(time, transactionLimit);
    }

    /** The gates of which any member has something to say. */
    public Set<String> gates() {
        return Collections.unmodifiableSet(brakes.keySet());
    }

    /** Empty if no member counts. */
    public Optional<Brake> brakeOf(String gate) {
        return Stream.of(brakes.get(Standing.EVERY_GATE), brakes.get(gate))
                .filter(Objects::nonNull)
                .reduce(FleetBound::harder);
    }

    long bound(String gate) {
        return brakeOf(gate).map(Brake::second).orElse(0L);
    }

    /** Whether a later reading, with this as the reader's own standing, could show a higher bound for the gate. */
    boolean mayRise(String gate, Standing own) {
        long bound = bound(gate);
        return bound < own.floor()
                && !staysAt(bound, brakes.get(Standing.EVERY_GATE), own.time())
                && !staysAt(bound, brakes.get(gate), own.time());
    }

    /** A hold may end at any moment, but a lag moves only with the time. */
    private static boolean staysAt(long bound, @Nullable Brake brake, long now) {
        Lag lag = brake == null ? null : brake.lag();
        return lag != null && now < lag.until() && Math.floorDiv(now - lag.millis(), 1000) <= bound;
    }

    /** The most that one member holds any namespace back. */
    public Optional<Brake> hardestOf(FleetMember member) {
        return Optional.ofNullable(byMember.get(member.name()));
    }

    /** That of the most delayed namespace. */
    long lowest() {
        return byMember.values().stream().mapToLong(Brake::second).min().orElse(0);
    }

    long transactionLimit() {
        return transactionLimit;
    }

    boolean waitsForTransactions() {
        return waitsForTransactions;
    }

    /** By session. */
    Map<Long, End> ends() {
        return ends;
    }

    /** The retryable writes that some member waits for. */
    List<Session> retries() {
        return retries;
    }

    /** The ends that release what a stopped member has left in the store, and so must not be forgotten. */
    List<End> endsOfStopped() {
        return endsOfStopped;
    }

    boolean hasWeakWrites(String gate) {
        return weakWrites.contains(gate) || weakWrites.contains(Standing.EVERY_GATE);
    }

    /** Each list of namespaces that some member is given to fence. */
    List<List<String>> patterns() {
        return patterns;
    }

    /** The furthest that a reader had been let go past that second by that time. */
    Optional<Grant> givenPast(String namespace, long second, long by) {
        return grants.getOrDefault(namespace, List.of()).stream()
                .filter(grant -> grant.bound().time() <= by && grant.bound().second() > second)
                .max(Comparator.comparingLong(grant -> grant.bound().second()));
    }
}
