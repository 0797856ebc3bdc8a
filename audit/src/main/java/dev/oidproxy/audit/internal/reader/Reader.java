package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event.Poll;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/** An application on one host that reads one namespace by {@code _id}: turns its polls into passes over ids. */
public final class Reader {
    /** A reader that began at a saved bound is taken to have passed the ids of this many seconds below it. */
    private static final long BELOW_CHECKPOINT = 60;

    /** How far behind a secondary or a transaction is taken to be at most, and when nothing tells. */
    private static final long MOST_BEHIND = 60 * Micros.SECOND;

    private static final long LIKELY_BEHIND = 10 * Micros.SECOND;

    /** How long before the time in it a document that the fence hid may have been visible. */
    private static final long FAST_CLOCK = 10 * Micros.SECOND;

    /** Hears what one reader goes past. */
    public interface Listener {
        /** Provisional: see {@link #isPoller} and {@link #neverCameBack}. */
        void missed(Insertion ids, Oid bound, long polled, boolean certain);

        /** More is known of the reader. */
        void polled();
    }

    final Passes passed;
    final PollerSigns signs;

    /** Where the documents that it reads are written. */
    WrittenIds source;

    Position latest;
    long misses;

    private final ToLongBiFunction<WrittenIds, Oid> committed;
    private final String firstProxy;
    private final long firstPolled;

    /** That of the read which took the reader to its latest position. */
    private Poll.Query lastRead = Poll.Query.UNKNOWN;

    private long boundSince;
    private boolean roams;

    /** @param committed when the write of an id, or its commit, reached the proxy, or {@link Long#MIN_VALUE} if that is not known */
    Reader(Position first, WrittenIds source, int passes, ToLongBiFunction<WrittenIds, Oid> committed) {
        this.committed = committed;
        this.passed = new Passes(passes);
        this.signs = new PollerSigns(first, source.highest);
        this.firstProxy = first.proxy();
        this.source = source;
        this.latest = first;
        this.firstPolled = first.poll().time();
        this.boundSince = first.time();
    }

    public Client client() {
        return latest.poll().client();
    }

    public String ns() {
        return latest.poll().ns();
    }

    public String sourceNs() {
        return source.name;
    }

    public boolean readsView() {
        return !source.name.equals(ns());
    }

    public boolean isPoller() {
        return signs.poller;
    }

    /** False if that poll was made before the reader was forgotten and met anew. */
    public boolean knowsPollAt(long polled) {
        return polled >= firstPolled;
    }

    public long misses() {
        return misses;
    }

    public long certainMisses() {
        return signs.isShared() ? 0 : passed.certainMisses();
    }

    /** Whether it has surely stayed above this id since the poll of that time. */
    public boolean neverCameBack(Oid id, long polled) {
        List<Pass> above = passed.from(id);
        return !signs.isShared() && !above.isEmpty() && above.get(0).sure && above.get(0).firstPolled <= polled;
    }

    void follow(WrittenIds newSource) {
        source = newSource;
        signs.frontier = newSource.highest;
        passed.rewind(Oid.firstOf(0));
    }

    /** Returns the passes over new ground that the poll shows. */
    List<Pass> poll(Position now) {
        Position before = latest;
        Oid highest = passed.highest();
        latest = now;
        roams |= !now.proxy().equals(firstProxy);
        lastRead = hasReadElsewhere(before, now) ? before.query() : now.previousQuery();
        List<Pass> passes = new ArrayList<>(1);
        if (highest == null) {
            add(firstPass(now), passes);
        } else if (now.bound().isBelow(before.bound())) {
            signs.wentBack();
            passed.rewind(now.bound());
        } else if (before.bound().isBelow(now.bound())) {
            boolean newGround = highest.isBelow(now.bound());
            signs.advanced(before, now, newGround);
            if (before.bound().isBelow(highest)) {
                Pass again = pass(before.bound(), newGround ? highest : now.bound(), before);
                passed.retrace(again, newGround && !signs.isShared());
            }
            if (newGround) {
                add(pass(highest, now.bound(), before), passes);
            }
        } else if (now.query().skip() < before.query().skip()) {
            signs.wentBack();
        } else if (now.query().skip() > before.query().skip()) {
            signs.skipped(before, now);
        }
        if (hasSkippedOn(before, now)) {
            skipTo(before, passes);
        }
        boundSince = now.bound().equals(before.bound()) ? boundSince : now.time();
        return passes;
    }

    /** A poll tells of the last read through its own proxy, and behind a balancer there may have been later ones. */
    private static boolean hasReadElsewhere(Position before, Position now) {
        Poll.Previous read = now.poll().previous();
        return !before.proxy().equals(now.proxy()) && (read == null || read.asked() + now.shift() < before.time());
    }

    /** Reads that repeat a bound are not logged. One through another proxy, with a later cut, gave it this document. */
    private @Nullable Oid lastCut() {
        Oid cut = lastRead.cut();
        boolean outdated = roams
                && cut != null
                && !latest.bound().isBelow(cut)
                && latest.isAtDocument()
                && lastRead.upper() == null;
        return outdated ? null : cut;
    }

    /** Whether the same range was asked for with a greater skip. */
    static boolean hasSkippedOn(Position before, Position now) {
        // The read before a first poll had no lower end.
        return now.bound().equals(before.equals(now) ? Oid.firstOf(0) : before.bound())
                && now.query().skip() > now.previousQuery().skip()
                && now.poll().previous() != null;
    }

    /** The last range of a reader that saves upper ends. No poll follows it, and the reader may yet come back. */
    List<Pass> lastRange() {
        Oid highest = passed.highest();
        Oid end = latest.end();
        List<Pass> passes = new ArrayList<>(1);
        if (signs.savesEnd && highest != null && end != null && highest.isBelow(end)) {
            Pass pass = passOf(latest.query(), highest, end, latest.time(), latest.time());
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
    boolean mayHavePassed(Insertion ids) {
        Oid end = latest.query().upper();
        boolean withinReach = end != null
                ? ids.low().isBelow(end)
                : ids.low().seconds() < latest.reach().seconds() + 2;
        return withinReach && ids.visible() >= earliestRead() && latest.bound().isBelow(ids.high());
    }

    private long earliestRead(Position before) {
        return signs.isShared() ? before.time() - 5 * Micros.SECOND : before.time();
    }

    private Pass firstPass(Position now) {
        Oid bound = now.bound();
        Poll.Previous read = now.poll().previous();
        if (read == null) {
            // An unsorted reader's first read names no id and is not seen. It came after the bound was written.
            long written = committed.applyAsLong(source, bound);
            long asked = written == Long.MIN_VALUE ? now.time() : Math.min(written, now.time());
            Oid lower = Oid.firstOf(Math.max(0, bound.seconds() - BELOW_CHECKPOINT));
            return new Pass(lower, bound, asked, now.time(), now.poll().time());
        }
        boolean steppedBack = read.asked() > now.poll().time();
        long asked = steppedBack ? Math.min(read.asked(), now.time()) : read.asked() + now.shift();
        long answered = Math.min(read.answered() + now.shift(), now.time());
        Pass pass = passOf(read.query(), null, bound, asked, answered);
        pass.sure = isSure(now);
        return pass;
    }

    private Pass pass(Oid lower, Oid upper, Position before) {
        Poll.Previous read = latest.poll().previous();
        Oid end = lastRead.upper();
        long asked = earliestRead(before);
        long answered = latest.time();
        // The last read that one proxy saw under this name may have been somebody else's, or not the last.
        if (read != null && !roams && !signs.hasGoneBack() && latest.shift() == before.shift()) {
            asked = Math.min(read.asked() + latest.shift(), answered);
            answered = Math.max(asked, Math.min(read.answered() + latest.shift(), answered));
        }
        if (end != null && end.seconds() + 1 < upper.seconds()) {
            // That read stopped short of here, so an earlier one came this way.
            asked = Math.min(asked, boundSince);
        }
        Pass pass = passOf(lastRead, lower, upper, asked, answered);
        pass.sure = isSure(latest) && before.isPlain();
        return pass;
    }

    private Pass passOf(Poll.Query query, @Nullable Oid lower, Oid upper, long asked, long answered) {
        long polled = latest.poll().time();
        return new Pass(lower, upper, shown(query, asked, upper), answered, polled);
    }

    private boolean isSure(Position now) {
        Oid end = now.previousQuery().upper();
        // A change stream may bring what the reads went past.
        boolean alone = !now.query().watching();
        return alone && now.isPlain() && !readsView() && (end == null ? now.isAtDocument() : !end.isBelow(now.bound()));
    }

    /** A skip does not say which id the reader is at, but it is below all that the read before could not return. */
    private void skipTo(Position before, List<Pass> passes) {
        Oid highest = passed.highest();
        Oid unhidden = lowest(latest.reach(), latest.previousQuery().cut());
        Oid upper = lowest(unhidden, latest.query().upper());
        if (highest != null && highest.isBelow(upper)) {
            Pass pass = pass(highest, upper, before);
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
        add(pass, lastCut(), passes);
    }

    /** What the fence hid from a read is lost to a reader that goes on above it, however long it had been visible. */
    private void add(Pass pass, @Nullable Oid cut, List<Pass> passes) {
        Oid upper = pass.upper;
        boolean beginsBelow = cut == null || pass.lower == null || pass.lower.isBelow(cut);
        if (beginsBelow) {
            pass.upper = lowest(upper, cut);
            pass.fenced = cut != null && !roams;
            passed.extend(pass);
            passes.add(pass);
        }
        if (cut != null && cut.isBelow(upper)) {
            Oid lower = beginsBelow ? cut : pass.lower;
            Pass hidden = new Pass(lower, upper, Math.min(pass.asked, hiddenSince(cut)), pass.answered, pass.polled);
            passed.extend(hidden);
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
    private long shown(Poll.Query query, long asked, Oid reached) {
        if (query.sees() == Poll.Sees.TAIL) {
            return Math.max(asked, committed.applyAsLong(source, reached));
        }
        if (!isBehind(query)) {
            return asked;
        }
        long written = committed.applyAsLong(source, reached);
        long earliest = query.snapshot() != 0
                ? query.snapshot() + latest.shift()
                : asked - (written == Long.MIN_VALUE ? LIKELY_BEHIND : MOST_BEHIND);
        return Math.min(asked, Math.max(written, earliest));
    }

    /** The first read of a snapshot session names no time, and sees what a majority has. */
    private boolean isBehind(Poll.Query query) {
        return switch (query.sees()) {
            case LATEST, TAIL -> false;
            case MAJORITY -> source.hasWeakWrites;
            case SNAPSHOT -> query.snapshot() != 0 || source.hasWeakWrites;
            case TRANSACTION, SECONDARY -> true;
        };
    }
}
