package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * Tells a poller from a person turning pages, who sends the same queries. A poller follows data that was written
 * after it began, waits at the end by asking again, or goes on for longer and faster than a person would.
 */
final class Habit {
    private static final int TIRELESS = 50;
    private static final int CHASES_IN_A_ROW = 5;
    private static final int POLLS_PER_CHASE = 8;
    private static final int POLLS_PER_REWIND = 20;

    private final long startSecond;
    private final @Nullable Oid frontier;
    private long polls;
    private long rewinds;
    private long waits;
    private long chases;
    private int chasesInARow;
    private int briskInARow;
    private boolean poller;

    /** @param frontier the highest id in the namespace when the reader began */
    Habit(long start, @Nullable Oid frontier) {
        this.startSecond = Math.max(start / Micros.SECOND, frontier == null ? 0 : frontier.seconds());
        this.frontier = frontier;
    }

    void wentBack() {
        polls++;
        rewinds++;
        briskInARow = 0;
        chasesInARow = 0;
    }

    /** @param pause since the reader's bound last changed, in microseconds */
    void advanced(Event.Poll poll, boolean toNewGround, boolean seenWritten, long pause) {
        polls++;
        Oid bound = poll.bound();
        boolean newData = seenWritten ? frontier == null || frontier.isBelow(bound) : bound.seconds() > startSecond;
        // A bound made from a date follows the clock, not the documents.
        boolean chase = toNewGround && newData && bound.generator() != 0;
        chases += chase ? 1 : 0;
        chasesInARow = chase ? chasesInARow + 1 : 0;
        briskInARow = pause < Micros.SECOND && bound.generator() != 0 ? briskInARow + 1 : 0;
        waits +=
                toNewGround && poll.previous() != null && poll.previous().reads() > 1 && bound.generator() != 0 ? 1 : 0;
        poller |= (chases > 0 && chases + waits >= 2 && chases * POLLS_PER_CHASE >= polls)
                || (waits >= 3 && waits * 2 >= polls)
                || chasesInARow >= CHASES_IN_A_ROW
                || briskInARow >= TIRELESS;
    }

    boolean isPoller() {
        return poller;
    }

    boolean hasGoneBack() {
        return rewinds > 0;
    }

    /** Bounds that keep going back belong to several readers with one name, and one may get what another missed. */
    boolean isShared() {
        return rewinds >= 2 && rewinds * POLLS_PER_REWIND > polls;
    }
}
