package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Event.Poll;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** An application on one host that reads one namespace by {@code _id}: turns its polls into passes over ids. */
final class Reader {
    /** A reader that began at a saved bound is taken to have passed the ids of this many seconds below it. */
    private static final long BELOW_CHECKPOINT = 60;

    /** How far behind a secondary or a transaction is taken to be at most, and when nothing tells. */
    private static final long MOST_BEHIND = 60 * Micros.SECOND;

    private static final long LIKELY_BEHIND = 10 * Micros.SECOND;

    /** How long before the time in it a document that the fence hid may have been visible. */
    private static final long FAST_CLOCK = 10 * Micros.SECOND;

    final Trail trail;
    final Habit habit;

    private final String firstProxy;
    private Namespace source;
    private Position latest;
    private long boundSince;
    private boolean roams;

    Reader(Position first, Namespace source, int passes) {
        this.trail = new Trail(passes);
        this.habit = new Habit(first, source.order().highest());
        this.firstProxy = first.proxy();
        this.source = source;
        this.latest = first;
        this.boundSince = first.time();
    }

    Position latest() {
        return latest;
    }

    /** Where the documents that it reads are written. */
    Namespace source() {
        return source;
    }

    void follow(Namespace newSource) {
        source = newSource;
        habit.follow(newSource.order().highest());
        trail.rewind(Oid.firstOf(0));
    }

    boolean readsView() {
        return !source.name().equals(latest.poll().ns());
    }

    /**
     * Returns the passes over new ground that the poll shows.
     *
     * @param committed when the write of an id reached the proxy, or {@link Long#MIN_VALUE} if that is not known
     */
    List<Pass> poll(Position now, ToLongFunction<Oid> committed) {
        Position before = latest;
        Oid highest = trail.highest();
        latest = now;
        roams |= !now.proxy().equals(firstProxy);
        List<Pass> passes = new ArrayList<>(1);
        if (highest == null) {
            add(firstPass(now, committed), passes);
        } else if (now.bound().isBelow(before.bound())) {
            habit.wentBack();
            trail.rewind(now.bound());
        } else if (before.bound().isBelow(now.bound())) {
            boolean newGround = highest.isBelow(now.bound());
            habit.advanced(before, now, newGround);
            if (before.bound().isBelow(highest)) {
                Pass again = pass(before.bound(), newGround ? highest : now.bound(), before, committed);
                trail.retrace(again, newGround && !habit.isShared());
            }
            if (newGround) {
                add(pass(highest, now.bound(), before, committed), passes);
            }
        } else if (now.query().skip() < before.query().skip()) {
            habit.wentBack();
        } else if (now.query().skip() > before.query().skip()) {
            habit.skipped(before, now);
        }
        if (hasSkippedOn(before, now)) {
            skipTo(before, committed, passes);
        }
        boundSince = now.bound().equals(before.bound()) ? boundSince : now.time();
        return passes;
    }

    /** Whether the same range was asked for with a greater skip. */
    static boolean hasSkippedOn(Position before, Position now) {
        // The read before a first poll had no lower end.
        return now.bound().equals(before.equals(now) ? Oid.firstOf(0) : before.bound())
                && now.query().skip() > now.previousQuery().skip()
                && now.poll().previous() != null;
    }

    /** The last range of a reader that saves upper ends. No poll follows it, and the reader may yet come back. */
    List<Pass> lastRange(ToLongFunction<Oid> committed) {
        Oid highest = trail.highest();
        Oid end = latest.end();
        List<Pass> passes = new ArrayList<>(1);
        if (habit.savesEnd() && highest != null && end != null && highest.isBelow(end)) {
            long time = latest.time();
            Pass pass = new Pass(
                    highest,
                    end,
                    shown(latest.query(), time, end, committed),
                    time,
                    latest.poll().time());
            add(pass, latest.query().cut(), passes);
        }
        return passes;
    }

    /** The read that takes the reader to its next bound cannot have been shown an earlier moment than this. */
    long earliestRead() {
        Poll.Query query = latest.query();
        long time = earliestRead(latest) - (isBehind(query) ? MOST_BEHIND : 0);
        return query.cut() == null ? time : Math.min(time, hiddenSince(query.cut()));
    }

    /** Whether the reader's latest logged read can have taken it past these documents. */
    boolean mayHavePassed(Landing landing) {
        Oid end = latest.query().upper();
        return landing.visible() >= earliestRead()
                && latest.bound().isBelow(landing.high())
                && landing.low()
                        .isBelow(
                                end != null
                                        ? end
                                        : Oid.firstOf(Math.min(
                                                Oid.MAX_SECONDS, latest.reach().seconds() + 2)));
    }

    private long earliestRead(Position before) {
        return habit.isShared() ? before.time() - 5 * Micros.SECOND : before.time();
    }

    private Pass firstPass(Position now, ToLongFunction<Oid> committed) {
        Oid bound = now.bound();
        Poll.Previous read = now.poll().previous();
        if (read == null) {
            // An unsorted reader begins with a read that names no id, so it got its bound at some time since that
            // write.
            long written = committed.applyAsLong(bound);
            long asked = written == Long.MIN_VALUE ? now.time() : Math.min(written, now.time());
            Oid lower = Oid.firstOf(Math.max(0, bound.seconds() - BELOW_CHECKPOINT));
            return new Pass(lower, bound, asked, now.time(), now.poll().time());
        }
        boolean steppedBack = read.asked() > now.poll().time();
        long asked = steppedBack ? Math.min(read.asked(), now.time()) : read.asked() + now.shift();
        long answered = Math.min(read.answered() + now.shift(), now.time());
        Pass pass = new Pass(
                null,
                bound,
                shown(read.query(), asked, bound, committed),
                answered,
                now.poll().time());
        pass.sure = isSure(now);
        return pass;
    }

    private Pass pass(Oid lower, Oid upper, Position before, ToLongFunction<Oid> committed) {
        Poll.Previous read = latest.poll().previous();
        Oid end = latest.previousQuery().upper();
        long asked = earliestRead(before);
        long answered = latest.time();
        // The last read that one proxy saw under this name may have been somebody else's, or not the last.
        if (read != null && !roams && !habit.hasGoneBack() && latest.shift() == before.shift()) {
            asked = Math.min(read.asked() + latest.shift(), answered);
            answered = Math.max(asked, Math.min(read.answered() + latest.shift(), answered));
        }
        if (end != null && end.seconds() + 1 < upper.seconds()) {
            // That read stopped short of here, so an earlier one came this way.
            asked = Math.min(asked, boundSince);
        }
        Pass pass = new Pass(
                lower,
                upper,
                shown(latest.previousQuery(), asked, upper, committed),
                answered,
                latest.poll().time());
        pass.sure = isSure(latest) && before.isPlain();
        return pass;
    }

    private boolean isSure(Position now) {
        Oid end = now.previousQuery().upper();
        // A change stream may bring what the reads went past.
        return now.isPlain()
                && !readsView()
                && !now.query().watching()
                && (end == null ? now.isAtDocument() : !end.isBelow(now.bound()));
    }

    /** A skip does not say which id the reader is at, but it is below all that the read before could not return. */
    private void skipTo(Position before, ToLongFunction<Oid> committed, List<Pass> passes) {
        Oid highest = trail.highest();
        Oid upper = lowest(
                lowest(latest.reach(), latest.previousQuery().cut()),
                latest.query().upper());
        if (highest != null && highest.isBelow(upper)) {
            Pass pass = pass(highest, upper, before, committed);
            pass.sure = false;
            pass.estimated = true;
            add(pass, passes);
        }
    }

    private static Oid lowest(Oid id, @Nullable Oid other) {
        return other != null && other.isBelow(id) ? other : id;
    }

    private void add(Pass pass, List<Pass> passes) {
        pass.seenWritten = pass.estimated || latest.seenWritten() || latest.byOnlyServer();
        add(pass, latest.previousQuery().cut(), passes);
    }

    /** What the fence hid from a read is lost to a reader that goes on above it, however long it had been visible. */
    private void add(Pass pass, @Nullable Oid cut, List<Pass> passes) {
        Oid upper = pass.upper;
        boolean hid = cut != null && cut.isBelow(upper);
        if (cut == null || pass.lower == null || pass.lower.isBelow(cut)) {
            pass.upper = lowest(upper, cut);
            pass.fenced = cut != null && !roams;
            trail.extend(pass);
            passes.add(pass);
        }
        if (cut != null && hid) {
            Oid lower = pass.lower == null || pass.lower.isBelow(cut) ? cut : pass.lower;
            Pass hidden = new Pass(lower, upper, Math.min(pass.asked, hiddenSince(cut)), pass.answered, pass.polled);
            trail.extend(hidden);
            passes.add(hidden);
        }
    }

    private long hiddenSince(Oid cut) {
        return cut.seconds() * Micros.SECOND + latest.shift() - FAST_CLOCK;
    }

    /**
     * The time before which all writes were shown to a read. A read that returned a document was shown all that was
     * visible before that one was written, however far behind it was and however long it tailed.
     */
    private long shown(Poll.Query query, long asked, Oid reached, ToLongFunction<Oid> committed) {
        if (query.sees() == Poll.Sees.TAIL) {
            return Math.max(asked, committed.applyAsLong(reached));
        }
        if (!isBehind(query)) {
            return asked;
        }
        long written = committed.applyAsLong(reached);
        long earliest = query.snapshot() != 0
                ? query.snapshot() + latest.shift()
                : asked - (written == Long.MIN_VALUE ? LIKELY_BEHIND : MOST_BEHIND);
        return Math.min(asked, Math.max(written, earliest));
    }

    /** The first read of a snapshot session names no time, and sees what a majority has. */
    private boolean isBehind(Poll.Query query) {
        return switch (query.sees()) {
            case LATEST, TAIL -> false;
            case MAJORITY -> source.hasWeakWrites();
            case SNAPSHOT -> query.snapshot() != 0 || source.hasWeakWrites();
            case TRANSACTION, SECONDARY -> true;
        };
    }
}
