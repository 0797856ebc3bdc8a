package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when records may wait in a {@link Spool}: only while the proxy is busy and the writer keeps up. At other
 * times there is little to save, and a file that is never behind is simpler to live with.
 */
final class Spooling {
    /** How long after a sound {@link #look} records are taken. So a disk that hangs soon holds replies up again. */
    static final long TRUST = Micros.SECOND;

    /** Writes between two looks: 100 a second. */
    static final int BUSY = 30;

    static final int BUSY_LOOKS_TO_BEGIN = 5;

    /** Ten seconds, since work comes in bursts and a short one would be over before a look had seen it. */
    static final int QUIET_LOOKS_TO_PAUSE = 33;

    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

    private static final int BUSY_LOOKS_TO_RETRY = 200;

    /** @param since the time of the look that gave it */
    private record Permit(Spool spool, long since) {}

    private final @Nullable Path directory;
    private final Path link;
    private final Backlog backlog;
    private final Runnable writeSoon;
    private final AtomicInteger writes = new AtomicInteger();
    private volatile @Nullable Permit permit;

    // Only whoever has the writer uses these.
    private @Nullable Spool spool;
    private int busyLooks;
    private int quietLooks;
    private boolean warned;
    private boolean ended;

    /** @param directory null for no spool */
    Spooling(@Nullable Path directory, Path link, Backlog backlog, Runnable writeSoon) {
        this.directory = directory;
        this.link = link;
        this.backlog = backlog;
        this.writeSoon = writeSoon;
    }

    /** Puts the write into the spool and the backlog, or into neither. From any thread. */
    boolean offer(Event.Write write) {
        Permit now = permit;
        if (writes.get() < BUSY) {
            writes.incrementAndGet();
        }
        if (now == null
                || Math.abs(write.timing().replied() - now.since) > TRUST
                || !backlog.addSpooled(write, now.spool)) {
            return false;
        }
        if (now.spool.isHalfFull()) {
            writeSoon.run();
        }
        return true;
    }

    /** Runs work that writes the backlog, and then frees what has reached a file. */
    void freeAfter(LogWriter writer, Runnable work) {
        Spool used = spool;
        if (used == null) {
            work.run();
            return;
        }
        long head = used.head();
        Spool.Place place = writer.place();
        work.run();
        if (writer.failing()) {
            permit = null;
        } else {
            used.release(head, place);
        }
    }

    /**
     * Comes three times a second.
     *
     * @param time when the writer last took the backlog
     * @param sound whether all is well with the log
     */
    void look(long time, Spool.Place place, boolean sound) {
        if (ended) {
            return;
        }
        boolean busy = writes.getAndSet(0) >= BUSY;
        busyLooks = busy ? busyLooks + 1 : Math.min(busyLooks, 0);
        quietLooks = busy ? 0 : Math.min(quietLooks + 1, QUIET_LOOKS_TO_PAUSE);
        if (spool != null && !spool.isInPlace()) {
            permit = null;
            // The link may only be out of reach for now, along with the file that should get these records.
            if (!spool.isEmpty()) {
                return;
            }
            delete();
        }
        if (spool == null && directory != null && sound && busyLooks >= BUSY_LOOKS_TO_BEGIN) {
            create(directory, place);
        }
        permit = spool != null && sound && quietLooks < QUIET_LOOKS_TO_PAUSE ? new Permit(spool, time) : null;
    }

    /** A spool that still has records is left for the next start. */
    void end() {
        ended = true;
        if (spool == null || spool.isEmpty()) {
            delete();
        } else {
            LOG.warn("The last records are only in {}. Start a proxy on this audit log before a reboot.", spool.path());
        }
    }

    private void create(Path in, Spool.Place place) {
        try {
            spool = Spool.create(in, link, place);
            LOG.info("The proxy is busy, so records now reach the audit log through the spool {}", spool.path());
        } catch (IOException e) {
            busyLooks = -BUSY_LOOKS_TO_RETRY;
            if (!warned) {
                warned = true;
                LOG.warn(
                        "Cannot make a spool in {} and a link to it ({}). Each record is written at once, which loses"
                                + " nothing and takes more CPU.",
                        in,
                        AuditLog.reason(e));
            }
        }
    }

    private void delete() {
        Spool old = spool;
        spool = null;
        permit = null;
        try {
            if (old != null) {
                old.delete();
            }
        } catch (IOException e) {
            LOG.warn("Cannot remove the spool {}: {}", link, AuditLog.reason(e));
        }
    }
}
