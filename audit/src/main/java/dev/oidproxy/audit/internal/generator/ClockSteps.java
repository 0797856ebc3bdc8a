package dev.oidproxy.audit.internal.generator;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * Tells a clock that went back from ids that were dated back. It sees only ids that advance the counter. After a step
 * the time goes on ticking from where it landed; dated ids stand still, leap about, or jump back to the present.
 */
public final class ClockSteps {
    private static final int SUSTAINED_IDS = 8;
    private static final int SUSTAINED_IDS_IN_ONE_SECOND = 50;
    private static final int SUSTAINED_TICKS_IN_A_LIST = 10;
    private static final int BROKEN_DIPS = 3;
    private static final int SAME_COUNTER = 1 << 18;
    private static final long DAY = 86_400;
    private static final long DRIFT = 5 * Micros.SECOND / 2;

    /** The first id after a step, and the second that the clock had reached. */
    public record Step(Oid firstAfter, long from) {
        public long seconds() {
            return from - firstAfter.seconds();
        }

        public boolean isOverflow() {
            return seconds() > Oid.MAX_SECONDS - DAY;
        }
    }

    /** Ids in a row that are dated at least two seconds before the clock. */
    private static final class Dip {
        final Arrival first;
        final Step step;
        Arrival latest;
        long ids;

        Dip(Arrival first, long clock) {
            this.first = first;
            this.step = new Step(first.first(), clock);
            this.latest = first;
            this.ids = first.count();
        }

        long ticks() {
            return latest.second() - first.second();
        }

        boolean isDense() {
            return ids >= 2 * ticks();
        }

        boolean continuesWith(Arrival next) {
            long gap = next.second() - latest.second();
            if (next.timed()) {
                return gap >= -1 && keepsTime(latest, next) && Math.abs(next.offset() - first.offset()) <= DRIFT;
            }
            return gap >= -1 && gap <= Math.max(1, Math.min(step.seconds() / 4, 600));
        }

        boolean hasLasted() {
            if (step.isOverflow()) {
                return ids >= 3;
            }
            return first.timed()
                    ? ids >= 3 && ticks() >= 2 && latest.time() - first.time() >= DRIFT
                    : ticks() >= SUSTAINED_TICKS_IN_A_LIST && isDense() && step.seconds() < DAY;
        }
    }

    private Arrival clock;
    private int counter;
    private long ticks;
    private long idsOnClock;
    private long beforeLeap = -1;
    private @Nullable Dip dip;
    private int brokenDips;

    public ClockSteps(Arrival first) {
        clock = first;
        counter = first.lastCounter();
        idsOnClock = first.count();
    }

    public @Nullable Step advance(Arrival ids) {
        boolean sameCounter = ((ids.first().counter() - counter) & Oid.MAX_COUNTER) < SAME_COUNTER;
        counter = ids.lastCounter();
        if (dip != null && dip.continuesWith(ids)) {
            dip.ids += ids.count();
            dip.latest = ids.second() >= dip.latest.second() ? ids : dip.latest;
            boolean caughtUp = ids.second() >= clock.second() - 1;
            if (dip.hasLasted() || (caughtUp && dip.ids > SUSTAINED_IDS && dip.isDense())) {
                return confirm(dip);
            }
            if (!caughtUp) {
                return null;
            }
        }
        brokenDips += dip == null ? 0 : 1;
        dip = null;
        if (ids.second() >= clock.second() - 1) {
            tick(ids);
        } else if (!sameCounter || (ticks < 2 && beforeLeap >= 0 && ids.second() >= beforeLeap - 1)) {
            // Another process with these bytes, or a return from ids that were dated ahead.
            restartAt(ids);
        } else if (ticks > 0 || idsOnClock >= SUSTAINED_IDS) {
            dip = new Dip(ids, clock.second());
        }
        return null;
    }

    /** A dip that was still going on when the ids ended. */
    public @Nullable Step finish() {
        boolean stayed = dip != null
                && brokenDips <= BROKEN_DIPS
                && dip.isDense()
                && (!dip.first.timed() || dip.step.seconds() < DAY)
                && staysToTheEnd(dip.step.seconds(), dip.ids, dip.ticks());
        return stayed && dip != null ? confirm(dip) : null;
    }

    static boolean staysToTheEnd(long secondsBack, long ids, long ticks) {
        return ticks > 0 ? ids >= SUSTAINED_IDS : ids >= SUSTAINED_IDS_IN_ONE_SECOND && secondsBack < DAY;
    }

    private void tick(Arrival ids) {
        brokenDips = 0;
        if (ids.second() > clock.second()) {
            if (!keepsTime(clock, ids)) {
                beforeLeap = ticks > 0 || beforeLeap < 0 ? clock.second() : beforeLeap;
                ticks = 0;
                idsOnClock = 0;
            } else if (ids.time() - clock.time() >= Micros.SECOND / 10) {
                ticks++;
            }
            clock = ids;
        }
        idsOnClock += ids.count();
    }

    private static boolean keepsTime(Arrival earlier, Arrival later) {
        long passed = later.timed() ? Math.max(0, later.time() - earlier.time()) / Micros.SECOND : 0;
        return later.second() - earlier.second() <= passed + 1;
    }

    private Step confirm(Dip lasting) {
        restartAt(lasting.latest);
        return lasting.step;
    }

    private void restartAt(Arrival ids) {
        clock = ids;
        ticks = 1;
        beforeLeap = -1;
        dip = null;
        brokenDips = 0;
    }
}
