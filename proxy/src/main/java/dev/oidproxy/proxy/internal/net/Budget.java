package dev.oidproxy.proxy.internal.net;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A number of bytes that connections share. A holder says at the start how much it may come to need, and takes it bit
 * by bit, so a slow sender keeps little more from others than it has filled.
 *
 * <p>A bit is granted only while all that its holder may still need is free. So the last one served can always finish,
 * and holders cannot deadlock. This is Dijkstra's banker's algorithm in its simplest form.
 */
public final class Budget {
    private final long capacity;
    private final Set<Lease> waiting = new LinkedHashSet<>();
    private long used;

    /** The part of {@link #used} whose holders will ask for more. When it comes back depends on their senders. */
    private long filling;

    Budget(long capacity) {
        this.capacity = capacity;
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
        for (Iterator<Lease> queue = waiting.iterator(); queue.hasNext(); ) {
            Lease next = queue.next();
            if (next.unmet <= capacity - used) {
                queue.remove();
                next.receive();
                if (next.onGrant != null) {
                    next.onGrant.run();
                }
            } else if (next.unmet <= capacity - filling) {
                return;
            }
        }
    }

    final class Lease {
        private long held;
        private long unmet;
        private long asked;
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
                asked = Math.min(bytes, unmet);
                if (asked == 0 || (waiting.isEmpty() && unmet <= capacity - used)) {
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

        private void receive() {
            filling -= unmet > 0 ? held : 0;
            used += asked;
            held += asked;
            unmet -= asked;
            filling += unmet > 0 ? held : 0;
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
                filling -= unmet > 0 ? held : 0;
                used -= held;
                held = 0;
                unmet = 0;
                grant();
            }
        }
    }
}
