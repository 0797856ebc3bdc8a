package dev.oidproxy.proxy.internal.fleet;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether the other members still count on this run. Each period in which they may not is logged. */
final class Lease {
    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);

    /** So that a run which is killed meanwhile has logged nearly all of the period. */
    private static final long RECORD_EVERY_MILLIS = 2000;

    private final long length;
    private final InstantSource store;
    private final Consumer<Event.Uncovered> log;
    private long validUntil = Long.MAX_VALUE;
    private long recordedAt;
    private long lapses;

    /** When it ran out; null while it holds. */
    private @Nullable Instant lapsedAt;

    Lease(Duration length, InstantSource store, Consumer<Event.Uncovered> log) {
        this.length = length.toMillis();
        this.store = store;
        this.log = log;
    }

    /** The run is about to take writes, registered or not. */
    synchronized void begin() {
        if (validUntil == Long.MAX_VALUE) {
            validUntil = store.millis() - 1;
            check();
        }
    }

    /** @param seen when the store took the renewal */
    synchronized void renew(long seen) {
        if (seen > validUntil) {
            noteLapse();
        }
        validUntil = seen + length;
        if (lapsedAt != null && store.millis() <= validUntil) {
            record(lapsedAt);
            lapsedAt = null;
            LOG.info("this proxy has a lease in its fleet again");
        }
    }

    synchronized void check() {
        if (store.millis() > validUntil) {
            noteLapse();
        }
        if (lapsedAt != null && Math.abs(store.millis() - recordedAt) >= RECORD_EVERY_MILLIS) {
            record(lapsedAt);
        }
    }

    synchronized void end() {
        if (store.millis() > validUntil) {
            noteLapse();
        }
        if (lapsedAt != null) {
            record(lapsedAt);
        }
    }

    private void noteLapse() {
        if (lapsedAt == null) {
            lapsedAt = Instant.ofEpochMilli(validUntil);
            recordedAt = 0;
            lapses++;
            LOG.warn("this proxy has no lease in its fleet. It goes on serving, but readers on other members may miss"
                    + " what is written through it");
        }
    }

    private void record(Instant since) {
        recordedAt = store.millis();
        log.accept(new Event.Uncovered(Math.max(Micros.of(store.instant()), Micros.of(since)), Micros.of(since)));
    }

    synchronized boolean holds() {
        return lapsedAt == null && store.millis() <= validUntil;
    }

    synchronized boolean hasLapsed() {
        return lapsedAt != null;
    }

    synchronized long lapses() {
        return lapses;
    }
}
