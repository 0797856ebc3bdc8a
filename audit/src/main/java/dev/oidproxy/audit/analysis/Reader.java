package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** An application on one host that pages through one namespace, and the documents that it went past. */
final class Reader {
    /** A reader that began at a saved bound is taken to have passed the ids of this many seconds below it. */
    private static final long BELOW_CHECKPOINT = 60;

    private static final int ABOUT_TO_WRAP = Oid.LAP - 4096;

    private final Findings findings;
    private final Observer observer;
    private final LongPredicate isOnlyServer;
    private final Trail trail;
    private final Habit habit;
    private final String firstProxy;
    private Event.Poll latest;
    private boolean roams;
    private Fold misses;
    private boolean raised;
    private long missed;

    /** @param isOnlyServer whether a generator is the one that makes the ids left to the server */
    Reader(
            String proxy,
            Event.Poll first,
            Namespace ns,
            int passes,
            LongPredicate isOnlyServer,
            Findings findings,
            Observer observer) {
        this.findings = findings;
        this.observer = observer;
        this.isOnlyServer = isOnlyServer;
        this.trail = new Trail(passes);
        this.habit = new Habit(first.time(), ns.order().highest());
        this.firstProxy = proxy;
        this.latest = first;
        this.misses = new Fold(Finding.Kind.MISSED_BY_READER, subject(), this::evidence);
    }

    String ns() {
        return latest.ns();
    }

    /** Returns the pass if the poll took the reader over new ground. */
    @Nullable
    Pass poll(String proxy, Event.Poll poll, boolean seenWritten) {
        Oid highest = trail.highest();
        Event.Poll before = latest;
        latest = poll;
        roams |= !proxy.equals(firstProxy);
        boolean accountedFor = seenWritten || isOnlyServer.test(poll.bound().generator());
        if (highest == null) {
            Pass first = firstPass(poll);
            first.seenWritten = accountedFor;
            trail.extend(first);
            return first;
        }
        if (poll.bound().isBelow(before.bound())) {
            habit.wentBack();
            trail.rewind(poll.bound());
        }
        if (!before.bound().isBelow(poll.bound())) {
            return null;
        }
        boolean newGround = highest.isBelow(poll.bound());
        habit.advanced(poll, newGround, seenWritten, poll.time() - before.time());
        raiseIfDue();
        if (before.bound().isBelow(highest)) {
            Pass again = nextPass(before.bound(), newGround ? highest : poll.bound(), before, poll);
            trail.retrace(again, newGround && !habit.isShared());
        }
        if (!newGround) {
            return null;
        }
        Pass pass = nextPass(highest, poll.bound(), before, poll);
        pass.seenWritten = accountedFor;
        trail.extend(pass);
        return pass;
    }

    /**
     * Checks documents that have just become visible against all that the reader has passed.
     *
     * @return whether they have unknown ids and were missed, so that no later pass need look at them
     */
    boolean landed(Landing landing, boolean overtaken) {
        for (Pass pass : trail.from(landing.low())) {
            if (pass.lower != null && !pass.lower.isBelow(landing.high())) {
                break;
            }
            if (check(landing, overtaken, pass) && landing.run().first() == null) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the pass missed any of the documents. */
    boolean check(Landing landing, boolean overtaken, Pass pass) {
        if (landing.visible() < pass.asked
                || !landing.low().isBelow(pass.upper)
                || (pass.lower != null && !pass.lower.isBelow(landing.high()))) {
            return false;
        }
        return landing.run().first() == null
                ? checkUnknown(landing, overtaken, pass)
                : checkKnown(landing, overtaken, pass);
    }

    /** The miss as it stands now that more is known of the reader: null if that is no poller. */
    @Nullable
    Miss inHindsight(Miss miss) {
        if (!habit.isPoller()) {
            return null;
        }
        List<Pass> passes = trail.from(miss.high());
        boolean stands = !habit.isShared()
                && !passes.isEmpty()
                && passes.get(0).sure
                && passes.get(0).firstPolled <= miss.polled();
        return stands ? miss : miss.doubted();
    }

    private static Pass firstPass(Event.Poll poll) {
        Event.Poll.Previous read = poll.previous();
        if (read == null) {
            Oid lower = Oid.firstOf(Math.max(0, poll.bound().seconds() - BELOW_CHECKPOINT));
            return new Pass(lower, poll.bound(), poll.time(), poll.time(), poll.time());
        }
        Pass pass = new Pass(null, poll.bound(), read.asked(), read.answered(), poll.time());
        pass.sure = !poll.filtered() && poll.bound().generator() != 0;
        return pass;
    }

    private Pass nextPass(Oid lower, Oid upper, Event.Poll before, Event.Poll poll) {
        Event.Poll.Previous read = poll.previous();
        // The last read that one proxy saw under this name may have been somebody else's, or not the last.
        Pass pass = read == null || roams || habit.hasGoneBack()
                ? new Pass(lower, upper, earliestRead(before), poll.time(), poll.time())
                : new Pass(lower, upper, read.asked(), Math.max(read.asked(), read.answered()), poll.time());
        pass.sure = !poll.filtered() && !before.filtered() && poll.bound().generator() != 0;
        return pass;
    }

    /** The read that takes the reader to its next bound cannot have begun before this. */
    long earliestRead() {
        return earliestRead(latest);
    }

    private long earliestRead(Event.Poll before) {
        return habit.isShared() ? before.time() - 5 * Micros.SECOND : before.time();
    }

    private boolean checkKnown(Landing landing, boolean overtaken, Pass pass) {
        boolean afterwards = landing.settled().committed() > pass.answered;
        if (!afterwards && !overtaken && pass.seenWritten) {
            return false;
        }
        Oid low = pass.lower == null || pass.lower.isBelow(landing.low()) ? landing.low() : pass.lower.plus(1);
        Oid high = landing.high().isBelow(pass.upper) ? landing.high() : pass.upper.plus(-1);
        int count = high.counter() - low.counter() + 1;
        if (count <= 0) {
            return false;
        }
        Run part = landing.run().slice(low.counter() - landing.low().counter(), count);
        record(landing, part, low, high, pass, afterwards);
        return true;
    }

    private boolean checkUnknown(Landing landing, boolean overtaken, Pass pass) {
        boolean wrapping = pass.upper.counter() >= ABOUT_TO_WRAP;
        if (isOnlyServer.test(pass.upper.generator())
                && !wrapping
                && landing.settled().write().time() > pass.answered) {
            // The server had made the bound before this write reached it, so these ids are higher.
            return false;
        }
        List<Pass> above = trail.from(landing.high());
        if (!above.isEmpty() && landing.settled().committed() > above.get(0).answered) {
            record(
                    landing,
                    landing.run(),
                    landing.low(),
                    landing.high(),
                    above.get(0),
                    landing.run().origin() == Origin.SERVER);
            return true;
        }
        if (!overtaken && pass.seenWritten && !wrapping) {
            return false;
        }
        record(landing, landing.run(), landing.low(), landing.high(), pass, false);
        return true;
    }

    private void record(Landing landing, Run run, Oid low, Oid high, Pass pass, boolean afterwards) {
        Settled write = landing.settled();
        // A retry's documents may have been stored, and read, after a first try that the log does not have.
        boolean certain = afterwards && pass.sure && run.outcome() == Outcome.STORED && !run.retried();
        pass.certainMisses += certain ? run.count() : 0;
        missed += run.count();
        misses.add(run.count(), landing.visible(), run.first(), latest.client());
        misses.concerns(write.write().client().app());
        raiseIfDue();
        observer.missed(new Miss(write, run, low, high, latest.client(), pass.upper, pass.polled, certain));
    }

    private void raiseIfDue() {
        if (!raised && missed > 0 && habit.isPoller()) {
            raised = true;
            Fold finding = findings.of(Finding.Kind.MISSED_BY_READER, subject(), this::evidence);
            finding.absorb(misses);
            misses = finding;
        }
    }

    private String subject() {
        return latest.ns() + " read by " + name();
    }

    private String name() {
        return Objects.requireNonNullElse(latest.client().app(), "an unnamed application") + " on "
                + latest.client().host();
    }

    private Fold.Evidence evidence() {
        long certain = habit.isShared() ? 0 : trail.certainMisses();
        return new Fold.Evidence(
                "%s became visible below a bound that %s had already passed: %s certainly missed, %s possibly."
                        .formatted(
                                Words.count(missed, "document"),
                                name(),
                                Words.number(certain),
                                Words.number(missed - certain)),
                Map.of("ns", latest.ns(), "reader", name(), "certain", certain, "possible", missed - certain));
    }
}
