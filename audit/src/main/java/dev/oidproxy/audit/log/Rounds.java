package dev.oidproxy.audit.log;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Group commit with a time limit: one round of disk work serves all who came before it began. If a round stalls, nobody
 * waits until it has ended. Rounds must not overlap.
 */
final class Rounds {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    private final Queue<Runnable> waiters = new ArrayDeque<>();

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

    /** The soonest, in nanoseconds from now, that {@link #giveUpAfter} can have news. */
    synchronized long safeFor(Duration limit) {
        return TimeUnit.NANOSECONDS.convert(running && !stalled ? limit.minusNanos(System.nanoTime() - began) : limit);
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
        Runnable[] taken = new Runnable[count];
        for (int i = 0; i < count; i++) {
            taken[i] = waiters.remove();
        }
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
