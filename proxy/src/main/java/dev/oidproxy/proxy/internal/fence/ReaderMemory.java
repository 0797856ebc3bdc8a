package dev.oidproxy.proxy.internal.fence;

import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.objectid.Oid;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** What one reader's earlier reads tell the fence about its next. */
final class ReaderMemory {
    /** Documents can be deleted, so a count of them is not trusted for long. */
    private static final long COUNT_LASTS = 1000;

    /** A process that is stopped hangs up too, so one hang-up is soon forgotten. Each further one lasts twice as long. */
    private static final long HANG_UP_LASTS = 60_000;

    private static final long HANG_UP_LASTS_AT_MOST = 3_600_000;

    /** From {@code from} up to the bound lie at least {@code documents}. */
    private record Count(Oid from, long documents, long bound, long at) {}

    private final InstantSource clock;
    private @Nullable Count count;
    private @Nullable Oid lastLower;
    private long tailingOn = -1;
    private boolean resumesTail;
    private long patience;
    private long hungUpAt;
    private long hangUpLasts;

    ReaderMemory(InstantSource clock) {
        this.clock = clock;
    }

    /** Called as each read arrives. */
    synchronized void reads(IdRead read, long connection) {
        Oid lower = read.range().lower();
        boolean movedOn = lower != null && (lastLower == null || lastLower.isBelow(lower));
        if (!movedOn) {
            count = null;
        }
        if (read.tailable()) {
            // On another connection it may be another process under the same name, which never resumes.
            resumesTail |= movedOn && connection == tailingOn;
            tailingOn = connection;
        }
        lastLower = lower;
    }

    synchronized boolean resumesTail() {
        return resumesTail;
    }

    synchronized void counted(Oid from, long documents, long bound) {
        count = new Count(from, documents, bound, clock.millis());
    }

    /** Whether an earlier count shows that this page, which has no other condition, fills below the bound. */
    synchronized boolean fills(IdRead read, long bound) {
        Oid lower = read.range().lower();
        return count != null
                && lower != null
                && lower.isBelow(count.from())
                && read.skip() + read.limit() <= count.documents()
                && count.bound() <= bound
                && Math.abs(clock.millis() - count.at()) <= COUNT_LASTS;
    }

    synchronized void hungUp(long heldMillis) {
        long now = clock.millis();
        boolean again = now - hungUpAt < hangUpLasts + HANG_UP_LASTS_AT_MOST;
        hangUpLasts =
                again ? Math.min(2 * Math.max(hangUpLasts, HANG_UP_LASTS / 2), HANG_UP_LASTS_AT_MOST) : HANG_UP_LASTS;
        hungUpAt = now;
        patience = heldMillis / 2;
    }

    /** How long a read may be held without this reader hanging up. */
    synchronized long patience() {
        return clock.millis() - hungUpAt < hangUpLasts ? patience : Long.MAX_VALUE;
    }
}
