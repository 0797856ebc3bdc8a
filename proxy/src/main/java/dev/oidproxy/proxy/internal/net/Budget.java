package dev.oidproxy.proxy.internal.net;

import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A number of bytes that connections share. A holder says at the start how much it may come to need, and takes it piece
 * by piece, so a slow sender keeps little more from others than it has filled.
 *
 * <p>A piece is granted only while all that its holder may still need is free. So the last one served can always
 * finish, and holders cannot deadlock. This is Dijkstra's banker's algorithm in its simplest form.
 *
 * <p>If the only one who could finish were a slow sender, all would wait for it. So the others give way to the
 * <em>leader</em>, the one who at its pace will finish soonest, rather than take the room that it needs.
 */
public final class Budget {
    /** How soon a leader that has stopped is found out. */
    private static final long LOOK_MILLIS = 100;

    /** Newcomers wait only for a leader that will have finished by then. */
    private static final long SOON_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final long capacity;
    private final LongSupplier nanos;
    private final Executor later;
    private final Set<Lease> waiting = new LinkedHashSet<>();
    private final Set<Lease> partlyServed = new LinkedHashSet<>();
    private long used;
    private boolean lookIsDue;

    /** The part of {@link #used} whose holders will ask for more. When it comes back depends on their senders. */
    private long filling;

    Budget(long capacity) {
        this(
                capacity,
                System::nanoTime,
                CompletableFuture.delayedExecutor(LOOK_MILLIS, TimeUnit.MILLISECONDS, Runnable::run));
    }

    /** @param later runs a task after a short while */
    Budget(long capacity, LongSupplier nanos, Executor later) {
        this.capacity = capacity;
        this.nanos = nanos;
        this.later = later;
    }

    /** It holds nothing yet. A claim of more than the whole budget is one of the whole budget. */
    Lease claim(long bytes) {
        return new Lease(0, Math.min(bytes, capacity));
    }

    long capacity() {
        return capacity;
    }

    public synchronized long used() {
        return used;
    }

    public synchronized int waiting() {
        return waiting.size();
    }

    /** In the order asked, except that nobody waits behind a holder that is itself waiting for a sender. */
    private void grant() {
        if (waiting.isEmpty()) {
            return;
        }
        long now = nanos.getAsLong();
        Lease leader = leader(now);
        boolean newcomersWait = false;
        for (Iterator<Lease> queue = waiting.iterator(); queue.hasNext(); ) {
            Lease next = queue.next();
            if (leader != null && next.givesWayTo(leader)) {
                // They would keep the room scarce, and this one would never have its turn.
                newcomersWait = leader.nanosLeft(now) <= SOON_NANOS;
                lookAgainLater();
                continue;
            }
            if (newcomersWait && next.held == 0 && next.asked < next.unmet) {
                continue;
            }
            if (next.unmet <= capacity - used) {
                queue.remove();
                next.receive();
                if (leader != null && !leader.canFinish()) {
                    leader = leader(now);
                }
                if (next.onGrant != null) {
                    next.onGrant.run();
                }
            } else if (next.canFinish()) {
                return;
            }
        }
    }

    private @Nullable Lease leader(long now) {
        return partlyServed.stream()
                .filter(Lease::canFinish)
                .min(Comparator.comparingDouble(lease -> lease.nanosLeft(now)))
                .orElse(null);
    }

    private void lookAgainLater() {
        if (!lookIsDue) {
            lookIsDue = true;
            later.execute(this::lookAgain);
        }
    }

    private synchronized void lookAgain() {
        lookIsDue = false;
        grant();
    }

    final class Lease {
        private long held;
        private long unmet;
        private long asked;
        private long servedAt;

        /** Bytes a nanosecond, at which it filled its last full piece. */
        private double pace;

        private @Nullable Runnable onGrant;
        private volatile boolean released;

        private Lease(long held, long unmet) {
            this.held = held;
            this.unmet = unmet;
        }

        /**
         * Takes so much more of the claim, or the rest if that is less. Returns false if it has to wait.
         *
         * @param granted runs on any thread, when the wait is over
         */
        boolean take(long bytes, Runnable granted) {
            synchronized (Budget.this) {
                if (held > 0 && unmet > 0) {
                    pace = paceIfFilledAt(nanos.getAsLong());
                }
                asked = Math.min(bytes, unmet);
                boolean mayGiveWay = held > 0 && asked < unmet && partlyServed.size() > 1;
                if (asked == 0 || (waiting.isEmpty() && unmet <= capacity - used && !mayGiveWay)) {
                    receive();
                    return true;
                }
                onGrant = null;
                waiting.add(this);
                grant();
                onGrant = granted;
                return !waiting.contains(this);
            }
        }

        private double paceIfFilledAt(long now) {
            return (double) asked / Math.max(1, now - servedAt);
        }

        /** It grows while the sender is silent. Waiting for memory is not held against it. */
        private double nanosLeft(long now) {
            return unmet / (waiting.contains(this) ? pace : Math.min(pace, paceIfFilledAt(now)));
        }

        /** Whether it needs more, and will get that without any other sender's help. */
        private boolean canFinish() {
            return unmet > 0 && unmet <= capacity - filling;
        }

        /** A first piece is small and shows the sender's pace. A last one comes back without the sender's help. */
        private boolean givesWayTo(Lease leader) {
            return !equals(leader)
                    && held > 0
                    && asked < unmet
                    && canFinish()
                    && leader.unmet > capacity - filling - asked;
        }

        private void receive() {
            stopFilling();
            used += asked;
            held += asked;
            unmet -= asked;
            if (unmet > 0) {
                partlyServed.add(this);
                filling += held;
                servedAt = nanos.getAsLong();
            }
        }

        private void stopFilling() {
            if (held > 0 && unmet > 0) {
                partlyServed.remove(this);
                filling -= held;
            }
        }

        boolean othersWait() {
            return waiting() > 0;
        }

        boolean isReleased() {
            return released;
        }

        /** Moves part of a lease that has taken its whole claim to a new one, which can outlive it. */
        Lease split(long part) {
            synchronized (Budget.this) {
                Lease other = new Lease(Math.min(part, held), 0);
                held -= other.held;
                return other;
            }
        }

        /** Gives the bytes back and leaves the queue. Safe to repeat. */
        void release() {
            synchronized (Budget.this) {
                released = true;
                waiting.remove(this);
                stopFilling();
                used -= held;
                held = 0;
                unmet = 0;
                grant();
            }
        }
    }
}
