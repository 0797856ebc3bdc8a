package dev.oidproxy.proxy.internal.fleet;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.proxy.internal.fence.Fence;
import dev.oidproxy.proxy.internal.fence.FleetMember;
import dev.oidproxy.proxy.internal.fence.FleetMember.State;
import dev.oidproxy.proxy.internal.fence.Standing;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This run's membership: it tells the store of its fence, and its fence of the other members. */
public final class Fleet implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);
    private static final long GLANCE_MILLIS = 250;

    /** A member without fenced reads takes so long over each run's document, which keeps the store's load linear. */
    private static final long IDLE_MILLIS_PER_RUN = 50;

    private static final long LEAST_IDLE_MILLIS = 1000;
    private static final long STALL_MILLIS = 1000;
    private static final long UNHEALTHY_AFTER_MILLIS = 3000;

    /** If the store itself was away, the first member that is back must not take all the others for lost. */
    private static final long OTHERS_RETURN_MILLIS = 4000;

    private static final long JOIN_PATIENCE_MILLIS = 3000;
    private static final long LEAVE_PATIENCE_MILLIS = 5000;

    /** What the fleet needs of the proxy around it. Nothing here may block. */
    public interface Proxy {
        /** False once the deployment is known to have no transactions. */
        boolean hasTransactions();

        /** If not, as when it fails to start, nobody has to move to another member as it leaves. */
        boolean hasHadClients();

        /** What other members and operators should know is wrong with it. */
        Optional<String> trouble();

        void log(Event event);

        byte[] digest();

        void compare(Map<String, byte[]> digestsByMember);
    }

    private final Identity who;
    private final Duration leaseLength;
    private final Fence fence;
    private final StoreClock clock;
    private final InstantSource ownClock;
    private final Proxy proxy;
    private final Store store;
    private final Lease lease;
    private final Thread beats = new Thread(this::run, "oidproxy-fleet");

    /** Apart from the beats, which may hang while the lease runs out. */
    private final ScheduledExecutorService leaseWatch =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("oidproxy-lease", true));

    private final AtomicLong failures = new AtomicLong();
    private volatile Roll roll;
    private volatile @Nullable String failure = "it has not answered yet";
    private volatile long succeededAt;
    private volatile boolean leaving;
    private long readsFrom = Long.MIN_VALUE;
    private @Nullable Standing told;
    private Set<String> warned = Set.of();

    /** @param clock the fence's, which this keeps set */
    public Fleet(
            Store store,
            Duration leaseLength,
            Identity who,
            Fence fence,
            StoreClock clock,
            InstantSource ownClock,
            Proxy proxy) {
        this.who = who;
        this.store = store;
        this.leaseLength = leaseLength;
        this.fence = fence;
        this.clock = clock;
        this.ownClock = ownClock;
        this.proxy = proxy;
        this.roll = new Roll(List.of(), 0);
        this.lease = new Lease(leaseLength, clock, period -> {
            if (fence.isUsed() || roll.mayHaveAFence()) {
                proxy.log(period);
            }
        });
    }

    /**
     * Registers this run. If the store does not answer within a few seconds, it goes on trying in the background.
     *
     * @throws IOException if the store refuses the login or its rights
     */
    public void join() throws IOException {
        long deadline = clock.elapsed() + JOIN_PATIENCE_MILLIS;
        for (Store.Failure failed = beat(); failed != null; failed = beat()) {
            if (failed.refused) {
                throw new IOException("cannot join the fleet at " + failed.getMessage());
            }
            if (clock.elapsed() > deadline) {
                warnOf(failed);
                break;
            }
            sleepUntil(Beats.next(clock.millis()));
        }
        if (failure == null) {
            LOG.info("joined the fleet at {}, which has {}", store, Words.count(members(State.LIVE), "member"));
        }
        // No client has been kept waiting by the time that this took.
        told = null;
        lease.begin();
        leaseWatch.scheduleWithFixedDelay(lease::check, GLANCE_MILLIS, GLANCE_MILLIS, TimeUnit.MILLISECONDS);
        beats.setDaemon(true);
        beats.start();
    }

    private void run() {
        while (!leaving) {
            long next = Beats.next(clock.millis());
            boolean wasWell = failure == null;
            try {
                Store.Failure failed = beat();
                if (wasWell && failed != null) {
                    warnOf(failed);
                } else if (!wasWell && failed == null) {
                    LOG.info("the fleet's store answers again");
                }
            } catch (RuntimeException e) {
                failure = "the last exchange with it failed";
                if (wasWell) {
                    LOG.error("an exchange with the fleet's store failed; this is a bug", e);
                }
            }
            sleepUntil(next);
        }
        leave();
    }

    /** For a second at most, since the store's clock may have been set back. */
    private void sleepUntil(long time) {
        if (!leaving) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(Math.min(time - clock.millis(), 1000)));
        }
    }

    private static void warnOf(Store.Failure failed) {
        LOG.warn(
                "cannot use the fleet's store at {}. Writes and other reads go on; fenced reads fall behind.",
                Text.printable(String.valueOf(failed.getMessage())));
    }

    /** The others are read only after a write, for the reason that {@link FleetBound} gives. */
    private Store.@Nullable Failure beat() {
        try {
            long began = clock.millis();
            boolean wasCutOff = failure != null && lease.hasLapsed();
            Standing own = write(false);
            if (wasCutOff) {
                readsFrom = clock.elapsed() + Math.min(leaseLength.toMillis(), OTHERS_RETURN_MILLIS);
            }
            long idle = Math.max(LEAST_IDLE_MILLIS, roll.runs().size() * IDLE_MILLIS_PER_RUN);
            if (clock.elapsed() >= readsFrom) {
                if (fence.needsFleetNews(own)) {
                    readAllOf(began, own);
                } else if (failure != null || Math.abs(clock.millis() - roll.time()) >= idle) {
                    read();
                }
                fence.renewed();
            }
            succeededAt = clock.elapsed();
            failure = null;
            return null;
        } catch (Store.Failure e) {
            failures.incrementAndGet();
            failure = e.getMessage();
            return e;
        }
    }

    private Standing write(boolean stopped) throws Store.Failure {
        Standing standing = fence.standing(proxy.hasTransactions());
        if (told != null && standing.time() - told.time() > STALL_MILLIS) {
            fence.stalledSince(told);
            standing = fence.standing(proxy.hasTransactions());
        }
        told = standing;
        FleetMember member = new FleetMember(who.run(), 0, leaseLength.toMillis(), stopped, standing);
        // In whole seconds, so that the field seldom changes.
        long offset = Math.round((ownClock.millis() - clock.millis()) / 1000.0) * 1000;
        RunDocument document =
                new RunDocument(who, member, offset, proxy.trouble().orElse(""), proxy.digest(), true);
        long mark = clock.elapsed();
        long seen = store.write(document);
        clock.read(seen, mark);
        lease.renew(seen);
        if (Math.abs(clock.millis() - standing.time()) > STALL_MILLIS + clock.elapsed() - mark) {
            // The standing was by a clock that has just proved wrong.
            told = null;
            return write(stopped);
        }
        return standing;
    }

    /** Reads once more if a member's write of this beat is still on its way, but not into the next beat. */
    private void readAllOf(long beat, Standing own) throws Store.Failure {
        sleepUntil(beat + Beats.READ_AFTER_MILLIS);
        read();
        long again = clock.millis() + Beats.READ_AFTER_MILLIS;
        if (again + Beats.READ_AFTER_MILLIS < Beats.next(beat)
                && fence.needsFleetNews(own)
                && roll.live()
                        .anyMatch(run -> Beats.isDue(run.member().standing().time(), beat))) {
            sleepUntil(again);
            read();
        }
    }

    private void read() throws Store.Failure {
        long time = clock.millis();
        Roll next = roll.followedBy(store.read(fence.settings()), time);
        if (next.runs().stream().noneMatch(run -> run.who().equals(who))) {
            // Its own document was removed as soon as it was written.
            return;
        }
        roll = next;
        fence.follow(next.bound()).forEach(proxy::log);
        proxy.compare(next.digestsBeside(who));
        Set<String> warnings = new LinkedHashSet<>(next.differencesFrom(who.run(), fence.settings()));
        warnings.stream().filter(each -> !warned.contains(each)).forEach(each -> LOG.warn("{}", Text.printable(each)));
        warned = warnings;
        Optional<RunDocument> spent =
                next.runs().stream().filter(run -> run.isSpentAt(time)).findAny();
        if (spent.isPresent()) {
            store.remove(spent.get());
        }
    }

    private void leave() {
        if (proxy.hasHadClients()) {
            fence.clientsWaited();
        }
        try {
            write(true);
        } catch (Store.Failure e) {
            LOG.warn(
                    "could not leave the fleet at {}. The other members will wait as for a proxy that crashed.",
                    Text.printable(String.valueOf(e.getMessage())));
        }
    }

    /** Its writes wait for a majority, and its commands give up after a few seconds. */
    public Store store() {
        return store;
    }

    /** What is wrong between this run and its fleet. */
    public Optional<String> trouble() {
        String cause = failure;
        if (cause == null && clock.elapsed() - succeededAt > UNHEALTHY_AFTER_MILLIS) {
            cause = store + ": it does not answer in time";
        }
        if (cause == null && lease.holds()) {
            return Optional.empty();
        }
        return Optional.of((lease.holds() ? "" : "this proxy has no lease in its fleet; ")
                + "fenced reads fall behind, since the fleet's store cannot be used"
                + (cause == null ? "" : " (" + Text.printable(cause) + ")"));
    }

    public boolean hasLease() {
        return lease.holds();
    }

    public long lapses() {
        return lease.lapses();
    }

    public long failures() {
        return failures.get();
    }

    /** At the last reading. */
    public long members(State state) {
        return roll.count(state);
    }

    /** How many live members have other fence settings than this one. */
    public int differing() {
        return roll.differencesFrom(who.run(), fence.settings()).size();
    }

    /** At the last reading. */
    public FleetStatus status() {
        return StatusRows.of(roll, trouble().stream().toList());
    }

    /** Call it when no more writes can come. The store stays open. */
    @Override
    public void close() {
        leaving = true;
        leaseWatch.shutdownNow();
        LockSupport.unpark(beats);
        try {
            beats.join(LEAVE_PATIENCE_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        lease.end();
    }
}
