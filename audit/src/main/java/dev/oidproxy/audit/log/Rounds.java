package dev.oidproxy.audit.log;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit with a time limit: one round of disk work serves all who came before it began. If a round stalls, nobody
 * waits until it has ended. Rounds must not overlap.
 */
final class Rounds {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    private final List<Runnable> waiters = new ArrayList<>();

    /** How many waiters, from the first, the present round serves. */
    private int served;

    private boolean running;
    private long began;
    private boolean closed;
    private volatile boolean stalled;

    void afterNext(Runnable action) {
        synchronized (this) {
            if (!stalled && !closed) {
                waiters.add(action);
                return;
            }
        }
        action.run();
    }

    synchronized boolean isAwaited() {
        return !waiters.isEmpty();
    }

    /** Returns the nanoseconds that the work took. */
    long run(Runnable work) {
        long start = System.nanoTime();
        synchronized (this) {
            running = true;
            began = start;
            served = waiters.size();
        }
        try {
            work.run();
            return System.nanoTime() - start;
        } finally {
            release(end());
        }
    }

    /** A long round is no stalled one as long as the disk answers. */
    synchronized void progressed() {
        began = System.nanoTime();
    }

    private synchronized Runnable[] end() {
        running = false;
        if (stalled) {
            stalled = false;
        }
        return take(served);
    }

    /** Lets every waiter go if the present round has outlasted the limit, and says whether that is news. */
    boolean giveUpAfter(Duration limit) {
        Runnable[] all;
        synchronized (this) {
            if (stalled
                    || !running
                    || Duration.ofNanos(System.nanoTime() - began).compareTo(limit) < 0) {
                return false;
            }
            stalled = true;
            all = take(waiters.size());
        }
        release(all);
        return true;
    }

    boolean stalled() {
        return stalled;
    }

    /** No round will follow. */
    void close() {
        Runnable[] all;
        synchronized (this) {
            closed = true;
            all = take(waiters.size());
        }
        release(all);
    }

    private Runnable[] take(int count) {
        List<Runnable> first = waiters.subList(0, count);
        Runnable[] taken = first.toArray(new Runnable[0]);
        first.clear();
        served = 0;
        return taken;
    }

    private static void release(Runnable[] actions) {
        for (Runnable action : actions) {
            try {
                action.run();
            } catch (RuntimeException e) {
                LOG.warn("An action that waited for the audit log failed", e);
            }
        }
    }
}
