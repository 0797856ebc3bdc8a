package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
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

/** The documents that one reader went past. They make a finding once the reader is known to be a poller. */
final class ReaderMisses {
    private static final int ABOUT_TO_WRAP = Oid.LAP - 4096;

    private final Reader reader;
    private final Findings findings;
    private final Observer observer;
    private final LongPredicate isOnlyServer;
    private Fold misses;
    private boolean raised;
    private long missed;

    /** @param isOnlyServer whether a generator is the one that makes the ids left to the server */
    ReaderMisses(Reader reader, LongPredicate isOnlyServer, Findings findings, Observer observer) {
        this.reader = reader;
        this.findings = findings;
        this.observer = observer;
        this.isOnlyServer = isOnlyServer;
        this.misses = new Fold(Finding.Kind.MISSED_BY_READER, subject(), this::evidence);
    }

    static String name(Client reader) {
        return Objects.requireNonNullElse(reader.app(), "an unnamed application") + " on " + reader.host();
    }

    boolean any() {
        return missed > 0;
    }

    /**
     * Checks documents that have just become visible against all that the reader has passed.
     *
     * @return whether they have unknown ids and were missed, so that no later pass need look at them
     */
    boolean landed(Landing landing, boolean overtaken) {
        for (Pass pass : reader.trail.from(landing.low())) {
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
                || (pass.estimated && !overtaken)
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
        if (!reader.habit.isPoller()) {
            return null;
        }
        List<Pass> passes = reader.trail.from(miss.high());
        boolean stands = !reader.habit.isShared()
                && !passes.isEmpty()
                && passes.get(0).sure
                && passes.get(0).firstPolled <= miss.polled();
        return stands ? miss : miss.doubted();
    }

    void raiseIfDue() {
        if (!raised && missed > 0 && reader.habit.isPoller()) {
            raised = true;
            Fold finding = findings.of(Finding.Kind.MISSED_BY_READER, subject(), this::evidence);
            finding.absorb(misses);
            misses = finding;
        }
    }

    private boolean checkKnown(Landing landing, boolean overtaken, Pass pass) {
        boolean afterwards = landing.committed() > pass.answered;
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
                && landing.arrived() > pass.answered
                && !landing.high().isBelow(pass.upper)) {
            // The server had made the bound before this write reached it, so these ids are higher.
            return false;
        }
        List<Pass> above = reader.trail.from(landing.high());
        if (!above.isEmpty() && landing.committed() > above.get(0).answered) {
            boolean byServer = landing.run().origin() == Origin.SERVER;
            record(landing, landing.run(), landing.low(), landing.high(), above.get(0), byServer);
            return true;
        }
        // The fence allows for ids that are still to be made, so only the margin of their range is below its cut.
        boolean heldBack =
                pass.fenced && landing.settled().proxy().equals(reader.latest().proxy());
        if (heldBack || (!overtaken && pass.seenWritten && !wrapping)) {
            return false;
        }
        record(landing, landing.run(), landing.low(), landing.high(), pass, false);
        return true;
    }

    private void record(Landing landing, Run run, Oid low, Oid high, Pass pass, boolean afterwards) {
        Settled write = landing.settled();
        Position position = reader.latest();
        boolean oneClock = write.proxy().equals(position.proxy()) || (landing.shift() == 0 && position.shift() == 0);
        // A retry's documents may have been stored, and read, after a first try that the log does not have.
        boolean certain = afterwards && oneClock && pass.sure && run.outcome() == Outcome.STORED && !run.retried();
        pass.certainMisses += certain ? run.count() : 0;
        missed += run.count();
        misses.add(run.count(), landing.visibleByProxyClock(), run.first(), client());
        misses.concerns(write.write().client().app());
        raiseIfDue();
        observer.missed(new Miss(write, run, low, high, client(), pass.upper, pass.polled, certain, ns()));
    }

    private Client client() {
        return reader.latest().poll().client();
    }

    private String ns() {
        return reader.latest().poll().ns();
    }

    private String subject() {
        return ns() + " read by " + name(client());
    }

    private Fold.Evidence evidence() {
        long certain = reader.habit.isShared() ? 0 : reader.trail.certainMisses();
        return new Fold.Evidence(
                "%s became visible below a bound that %s had already passed: %s certainly missed, %s possibly.%s"
                        .formatted(
                                Words.count(missed, "document"),
                                name(client()),
                                Words.number(certain),
                                Words.number(missed - certain),
                                reader.readsView()
                                        ? " It seems to read a view of "
                                                + reader.source().name() + "."
                                        : ""),
                Map.of("ns", ns(), "reader", name(client()), "certain", certain, "possible", missed - certain));
    }
}
