package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.audit.Event.Poll;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.objectid.Oid;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tells a poller from a person turning pages, who sends the same queries. A poller follows data that was written
 * after it began, comes back for more when it has had all there was, moves its range with the clock, or goes on for
 * longer and faster than a person would.
 */
final class PollerSigns {
    private static final int TIRELESS = 50;
    private static final int CHASES_IN_A_ROW = 5;
    private static final int POLLS_PER_CHASE = 8;
    private static final int POLLS_PER_REWIND = 20;

    /** A skip gives few other signs, so one that comes sooner than anyone could click counts for this many. */
    private static final int RAPID_SKIP = 5;

    private static final long RAPID = 300_000;

    /** By how many seconds a range may move more than the clock did: ids come from other clocks. */
    private static final long CLOCK_SLACK = 5;

    /** A bound made from a time follows the clock if it is at most this long before the read that it goes on from. */
    private static final long OVERLAP = 60 * Micros.SECOND;

    boolean poller;

    /** Whether the reader goes on from the upper end of its range, whatever that range held. */
    boolean savesEnd;

    /** The highest id in the namespace when the reader began. */
    @Nullable
    Oid frontier;

    private final long startSecond;

    /** The first poll with a new bound that had the present upper end. */
    private Position rangeBegan;

    private long polls;
    private long rewinds;
    private long waits;
    private long chases;
    private int chasesInARow;
    private int briskInARow;
    private boolean turnedPages;

    PollerSigns(Position first, @Nullable Oid frontier) {
        this.startSecond = Math.max(first.poll().time() / Micros.SECOND, frontier == null ? 0 : frontier.seconds());
        this.frontier = frontier;
        this.rangeBegan = first;
    }

    void wentBack() {
        polls++;
        rewinds++;
        briskInARow = 0;
        chasesInARow = 0;
    }

    void advanced(Position before, Position now, boolean toNewGround) {
        Oid bound = now.bound();
        boolean newData =
                now.seenWritten() ? frontier == null || frontier.isBelow(bound) : bound.seconds() > startSecond;
        boolean atNewDocument = toNewGround && now.isAtDocument();
        chases += atNewDocument && newData ? 1 : 0;
        chasesInARow = atNewDocument && newData ? chasesInARow + 1 : 0;
        briskInARow = now.time() - before.time() < Micros.SECOND && now.isAtDocument() ? briskInARow + 1 : 0;
        poller |= toNewGround && (movesItsRange(before, now) || resumesAtTimeOfLastRead(now));
        rangeBegan = Objects.equals(now.end(), rangeBegan.end()) ? rangeBegan : now;
        count(now, atNewDocument);
    }

    void skipped(Position before, Position now) {
        long pause = now.time() - before.time();
        briskInARow = pause < Micros.SECOND ? briskInARow + (pause < RAPID ? RAPID_SKIP : 1) : 0;
        count(now, true);
    }

    /**
     * A person who has seen the end asks for no next page. One who scrolls until a page is empty does, but has turned
     * pages before, and has lost nothing on the way.
     *
     * @param fromTheEnd whether the read before this poll had given the reader all there was
     */
    void cameBack(boolean fromTheEnd, boolean hasMissed) {
        poller |= fromTheEnd && !hasGoneBack() && (hasMissed || !turnedPages);
        turnedPages |= !fromTheEnd;
    }

    boolean hasGoneBack() {
        return rewinds > 0;
    }

    /** Bounds that keep going back belong to several readers with one name, and one may get what another missed. */
    boolean isShared() {
        return rewinds >= 2 && rewinds * POLLS_PER_REWIND > polls;
    }

    private void count(Position now, boolean mayHaveWaited) {
        Poll.Previous read = now.poll().previous();
        polls++;
        waits += mayHaveWaited && read != null && read.reads() > 1 ? 1 : 0;
        poller |= (chases > 0 && chases + waits >= 2 && chases * POLLS_PER_CHASE >= polls)
                || (waits >= 3 && waits * 2 >= polls)
                || chasesInARow >= CHASES_IN_A_ROW
                || briskInARow >= TIRELESS;
    }

    /** A person who steps through past days leaves no gap either, but outruns the clock. */
    private boolean movesItsRange(Position before, Position now) {
        Oid was = before.end();
        Oid end = now.end();
        Oid earlier = Objects.requireNonNullElse(rangeBegan.end(), now.bound());
        if (was == null || end == null || (end.equals(earlier) && now.bound().isBelow(was))) {
            return false;
        }
        long gap = now.bound().seconds() - was.seconds();
        savesEnd = gap <= 1 && (!now.bound().isBelow(was) || (gap == 0 && !now.seenWritten()));
        return gap <= 1
                && end.seconds() - earlier.seconds() <= (now.time() - rangeBegan.time()) / Micros.SECOND + CLOCK_SLACK;
    }

    private static boolean resumesAtTimeOfLastRead(Position now) {
        Poll.Previous read = now.poll().previous();
        long time = now.bound().seconds() * Micros.SECOND;
        return read != null
                && !now.isAtDocument()
                && read.query().upper() == null
                && time <= read.answered()
                && time >= read.asked() - OVERLAP;
    }
}
