package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;

/** Compares the passes of one reader with the documents that became visible, whichever is known first. */
final class ReaderMisses {
    private static final int ABOUT_TO_WRAP = Oid.LAP - 4096;
    private static final long CLOCKS_AGREE_WITHIN = Micros.SECOND;

    /**
     * @param ns that of the ids, which are long out of the processor's cache by the time that this is dropped
     * @param keptAt no earlier than they became visible
     * @param weight the runs of ids that keeping it keeps in memory
     * @param missedBy unknown ids span many passes, and count once for each reader
     */
    record Visible(Insertion ids, WrittenIds ns, boolean overtaken, long keptAt, int weight, List<Reader> missedBy) {}

    final Reader reader;
    final Reader.Listener listener;

    private final LongPredicate isOnlyServer;
    private final List<Visible> spared = new ArrayList<>(0);
    private final int mostSpared;

    /** @param isOnlyServer whether a generator is the one that makes the ids left to the server */
    ReaderMisses(Reader reader, Reader.Listener listener, LongPredicate isOnlyServer, int mostSpared) {
        this.reader = reader;
        this.listener = listener;
        this.isOnlyServer = isOnlyServer;
        this.mostSpared = mostSpared;
    }

    /** Takes the namespace whose documents the reader now seems to read. */
    void follow(WrittenIds source) {
        if (source != reader.source) {
            reader.source.readers.remove(this);
            source.readers.add(this);
            reader.follow(source);
            source.kept.forEach(this::check);
        }
    }

    /** A job that runs now and then misses what came just after its read, which is the first to be dropped. */
    void spare(Visible dropped) {
        if (spared.size() < mostSpared
                && dropped.keptAt >= reader.earliestRead()
                && reader.mayHavePassed(dropped.ids)) {
            spared.add(dropped);
        }
    }

    /** Checks documents that have just become visible against all that the reader has passed. */
    void check(Visible visible) {
        Passes passed = reader.passed;
        for (int i = passed.firstAbove(visible.ids.low()); i < passed.size(); i++) {
            Pass pass = passed.get(i);
            if (pass.lower != null && !pass.lower.isBelow(visible.ids.high())) {
                break;
            }
            check(visible, pass);
        }
    }

    /**
     * Checks new passes against the documents that have become visible since their read.
     *
     * @param logged whether that read is the one which the reader's last poll logged
     * @return 1 if some of those documents were no longer at hand, else 0
     */
    int check(List<Pass> passes, boolean logged) {
        boolean whole = true;
        for (Pass pass : passes) {
            for (var newestFirst = reader.source.kept.descendingIterator(); newestFirst.hasNext(); ) {
                Visible visible = newestFirst.next();
                if (visible.keptAt < pass.asked) {
                    break;
                }
                check(visible, pass);
            }
            spared.forEach(visible -> check(visible, pass));
            whole &= pass.asked >= reader.source.droppedUntil || (logged && spared.size() < mostSpared);
        }
        spared.clear();
        return whole ? 0 : 1;
    }

    private void check(Visible visible, Pass pass) {
        Insertion ids = visible.ids;
        if (ids.visible() < pass.asked
                || (pass.estimated && !visible.overtaken)
                || !ids.low().isBelow(pass.upper)
                || (pass.lower != null && !pass.lower.isBelow(ids.high()))) {
            return;
        }
        if (ids.run().first() != null) {
            checkKnown(ids, visible.overtaken, pass);
        } else if (!visible.missedBy.contains(reader) && checkUnknown(ids, visible.overtaken, pass)) {
            visible.missedBy.add(reader);
        }
    }

    private void checkKnown(Insertion ids, boolean overtaken, Pass pass) {
        boolean afterwards = ids.committed() > pass.answered;
        Oid low = pass.lower == null || pass.lower.isBelow(ids.low()) ? ids.low() : pass.lower.plus(1);
        Oid high = ids.high().isBelow(pass.upper) ? ids.high() : pass.upper.plus(-1);
        if ((afterwards || overtaken || !pass.seenWritten) && low.counter() <= high.counter()) {
            missed(ids.between(low, high), pass, afterwards);
        }
    }

    /** Returns whether they were missed. */
    private boolean checkUnknown(Insertion ids, boolean overtaken, Pass pass) {
        // The log learns of a change in the server's clock only once it passes a second.
        Oid surelyAbove = new Oid(
                Math.min(ids.high().seconds() + 1, Oid.MAX_SECONDS), ids.high().tail());
        boolean wrapping = pass.upper.counter() >= ABOUT_TO_WRAP;
        if (isOnlyServer.test(pass.upper.generator())
                && !wrapping
                && ids.arrived() > pass.answered
                && !surelyAbove.isBelow(pass.upper)) {
            // The server had made the bound before this write reached it, so these ids are higher.
            return false;
        }
        List<Pass> above = reader.passed.from(ids.high());
        if (!above.isEmpty() && ids.committed() > above.get(0).answered) {
            List<Pass> beyond = reader.passed.from(surelyAbove);
            boolean sure = !beyond.isEmpty() && ids.committed() > beyond.get(0).answered;
            missed(ids, above.get(0), sure && ids.run().origin() == Origin.SERVER);
            return true;
        }
        // The fence allows for ids that are still to be made, so only the margin of their range is below its cut.
        boolean heldBack = pass.fenced && ids.settled().proxy().equals(reader.latest.proxy());
        if (heldBack || (!overtaken && pass.seenWritten && !wrapping)) {
            return false;
        }
        missed(ids, pass, false);
        return true;
    }

    private void missed(Insertion ids, Pass pass, boolean afterwards) {
        Run run = ids.run();
        Position at = reader.latest;
        boolean oneClock = ids.settled().proxy().equals(at.proxy())
                || (ids.shift() == 0 && at.shift() == 0 && ids.committed() > pass.answered + CLOCKS_AGREE_WITHIN);
        // A retry's documents may have been stored, and read, after a first try that the log does not have.
        boolean certain = afterwards && oneClock && pass.sure && run.outcome() == Outcome.STORED && !run.retried();
        pass.certainMisses += certain ? run.count() : 0;
        reader.misses += run.count();
        listener.missed(ids, pass.upper, pass.polled, certain);
    }
}
