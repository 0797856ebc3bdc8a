package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.reader.MissDetector;
import dev.oidproxy.audit.internal.reader.Reader;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives settled events to every {@link Detector}, and sums up what they found, in bounded memory. For one thread. */
public final class Analysis implements EventSink {
    final Findings findings = new Findings();

    private final Observer observer;
    private final Tally<Origin> origins = new Tally<>(Origin.class);
    private final Tally<Outcome> outcomes = new Tally<>(Outcome.class);
    private final GeneratorDetector generators;
    private final OrderDetector order;
    private final MissDetector misses;
    private final List<Detector> detectors;
    private final List<String> inputLimits = new ArrayList<>();
    private long from = Long.MAX_VALUE;
    private long to = Long.MIN_VALUE;

    /** An analysis with the large tables of a report. */
    public Analysis(Observer observer) {
        this(Limits.REPORT, observer);
    }

    Analysis(Limits limits, Observer observer) {
        this.observer = observer;
        // These three also fill the summary's tables, and each builds on those before it.
        generators = new GeneratorDetector(findings, limits, observer);
        order = new OrderDetector(findings, limits, generators, observer);
        misses = new MissDetector(limits, generators::isServer, generators::hasSeen, order::overtaken, this::missesOf);
        detectors = new ArrayList<>(List.of(generators, order, misses));
        for (Finding.Kind kind : Finding.Kind.values()) {
            kind.detector().ifPresent(detector -> detectors.add(detector.apply(findings, limits)));
        }
    }

    @Override
    public void write(Settled settled) {
        Event.Write write = settled.write();
        cover(write.time());
        for (Run run : write.runs()) {
            count(write.ns(), run.origin(), run.count());
            outcomes.add(run.outcome(), run.count());
            if (run.first() != null) {
                Arrival ids = Arrival.of(write, run, run.first());
                detectors.forEach(detector -> detector.ids(ids));
            }
        }
        detectors.forEach(detector -> detector.write(settled));
        observer.written(settled);
    }

    @Override
    public void tried(Event.Write write) {
        detectors.forEach(detector -> detector.tried(write));
    }

    @Override
    public void other(Entry entry) {
        if (entry.event() instanceof Event.Start start) {
            start.scope().filter(sentence -> !inputLimits.contains(sentence)).ifPresent(inputLimits::add);
        }
        detectors.forEach(detector -> detector.other(entry));
        observer.happened(entry);
    }

    @Override
    public void damaged(Damage damage) {
        detectors.forEach(detector -> detector.damaged(damage));
    }

    /** Takes ids that come with no write. Like its parameter's type, it may change in any release. */
    @Override
    public void ids(Arrival ids) {
        cover(ids.time());
        count(ids.ns(), ids.origin(), ids.count());
        outcomes.add(Outcome.STORED, ids.timed() ? ids.count() : 0);
        detectors.forEach(detector -> detector.ids(ids));
    }

    /** Takes the next id of a list. */
    public void listed(Oid id) {
        ids(Arrival.listed(Arrival.NO_NAMESPACE, id));
    }

    /** Takes a sentence on a limit that the events met on their way here. */
    public void limitReached(String sentence) {
        inputLimits.add(sentence);
    }

    /** Ends the input. */
    public Summary finish() {
        detectors.forEach(Detector::finish);
        List<String> limits = new ArrayList<>(inputLimits);
        detectors.forEach(detector -> limits.addAll(detector.limitsReached()));
        boolean empty = from > to;
        return new Summary(
                empty ? null : Micros.instant(from),
                empty ? null : Micros.instant(to),
                origins.total(),
                origins.toMap(),
                outcomes.toMap(),
                order.rows(),
                generators.rows(),
                findings.gravestFirst(),
                limits);
    }

    /**
     * Judges a miss from another reading of the same log by all that its reader went on to do.
     *
     * @return null if the reader turned out to be no poller
     */
    public @Nullable Miss inHindsight(Miss miss) {
        Reader reader = misses.find(miss.readNs(), miss.reader());
        if (reader != null && !reader.isPoller() && reader.knowsPollAt(miss.polled())) {
            return null;
        }
        return reader != null && reader.neverCameBack(miss.high(), miss.polled()) ? miss : miss.doubted();
    }

    /** A sentence for each table that was too small to settle every write or to find every miss. */
    public List<String> readerLimits() {
        return Stream.concat(inputLimits.stream(), misses.limitsReached().stream())
                .toList();
    }

    /** Lets time pass while nothing arrives. */
    void advance(long time) {
        misses.advance(time);
    }

    String totals() {
        String byOrigin = origins.total() == 0 ? "" : " (" + Words.tally(origins.toMap(), Text::label) + ")";
        return Words.count(origins.total(), "document") + byOrigin + ", " + Words.count(order.inversions(), "inversion")
                + ", " + Words.count(generators.wraps(), "counter wrap");
    }

    private MissFinding missesOf(Reader reader) {
        return new MissFinding(reader, findings, observer);
    }

    private void count(String ns, Origin origin, int documents) {
        origins.add(origin, documents);
        order.of(ns).origins.add(origin, documents);
    }

    private void cover(long time) {
        from = Math.min(from, time);
        to = Math.max(to, time);
    }
}
