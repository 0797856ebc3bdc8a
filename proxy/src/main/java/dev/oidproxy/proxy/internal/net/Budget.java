package dev.oidproxy.proxy.internal.net;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A number of bytes that connections share, granted in the order asked. A holder takes all that it will need at once
 * and never asks for more, so holders cannot deadlock.
 */
public final class Budget {
    private final long capacity;
    private final Set<Lease> waiting = new LinkedHashSet<>();
    private long used;

    Budget(long capacity) {
        this.capacity = capacity;
    }

    /**
     * A request for more than the whole budget gets the whole budget.
     *
     * @param onGrant runs on any thread, and only if the lease is not granted at once
     */
    synchronized Lease request(long bytes, Runnable onGrant) {
        Lease lease = new Lease(Math.min(bytes, capacity));
        if (waiting.isEmpty() && used + lease.bytes <= capacity) {
            used += lease.bytes;
        } else {
            lease.onGrant = onGrant;
            lease.queued = true;
            waiting.add(lease);
        }
        return lease;
    }

    public synchronized long used() {
        return used;
    }

    public synchronized int waiting() {
        return waiting.size();
    }

    private void grantInOrder() {
        while (!waiting.isEmpty()) {
            Lease next = waiting.iterator().next();
            if (used + next.bytes > capacity) {
                return;
            }
            waiting.remove(next);
            used += next.bytes;
            if (next.onGrant != null) {
                next.onGrant.run();
            }
        }
    }

    final class Lease {
        private long bytes;
        private boolean queued;
        private @Nullable Runnable onGrant;

        private Lease(long bytes) {
            this.bytes = bytes;
        }

        /** Whether it had to wait, in which case its callback says when it is granted. */
        boolean wasQueued() {
            return queued;
        }

        boolean othersWait() {
            return waiting() > 0;
        }

        /** Moves part of a granted lease to a new one that can outlive it. */
        Lease split(long part) {
            synchronized (Budget.this) {
                Lease other = new Lease(Math.min(part, bytes));
                bytes -= other.bytes;
                return other;
            }
        }

        /** Gives the bytes back, or leaves the queue. Safe to repeat. */
        void release() {
            synchronized (Budget.this) {
                if (!waiting.remove(this)) {
                    used -= bytes;
                }
                bytes = 0;
                grantInOrder();
            }
        }
    }
}
