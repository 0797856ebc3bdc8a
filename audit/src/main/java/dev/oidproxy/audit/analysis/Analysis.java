package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Timing;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.internal.reader.Hindsight;
import dev.oidproxy.audit.internal.reader.MissDetector;
import dev.oidproxy.audit.internal.reader.Reader;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives settled events to every {@link Detector}, and sums up what they found, in bounded memory. For one thread. */
public final class Analysis implements EventSink {
    private record Part(Timing timing, Client client, int part) {
        Part(Event.Write write) {
            this(write.timing(), write.client(), write.part());
        }
    }

    final Findings findings = new Findings();

    private final Observer observer;
    private final Tally<Origin> origins = new Tally<>(Origin.class);
    private final Tally<Outcome> outcomes = new Tally<>(Outcome.class);
    private final GeneratorDetector generators;
    private final OrderDetector order;
    private final MissDetector misses;
    private final List<Detector> detectors;
    private final List<Finding> inputFindings = new ArrayList<>();

    /** The writes whose ids have been taken, and whose outcome is still to come. Settlement bounds their number. */
    private final Set<Part> takenEarly = new HashSet<>();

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
        NamespaceOrder ns = order.of(write.ns());
        for (Run run : write.runs()) {
            ns.count(run);
            origins.add(run.origin(), run.count());
            outcomes.add(run.outcome(), run.count());
        }
        if (takenEarly.isEmpty() || !takenEarly.remove(new Part(write))) {
            takeIds(write);
        }
        for (Detector detector : detectors) {
            detector.write(settled);
        }
        observer.written(settled);
    }

    /**
     * Its ids take their place in the order now. When a slow commit lets the write come at last, they would seem late,
     * and the ids that arrived meanwhile would seem to be from the future.
     */
    @Override
    public void tried(Event.Write write) {
        boolean retry = write.runs().stream().anyMatch(run -> run.first() != null && generators.hasSeen(run.first()))
                && (write.session() == null || !write.session().transaction());
        if (!retry && takenEarly.add(new Part(write))) {
            takeIds(write);
        }
        detectors.forEach(detector -> detector.tried(write));
    }

    /**
     * Takes a write that is not under review, but may explain one that is.
     *
     * @param amidOthers whether only its application keeps it out, so that its namespace is seen in part
     */
    public void leftOut(Event.Write write, boolean amidOthers) {
        for (Detector detector : detectors) {
            detector.tried(write);
        }
        if (amidOthers) {
            for (Run run : write.runs()) {
                order.of(write.ns()).leftOut += run.outcome().mayBeStored() ? run.count() : 0;
            }
        }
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
        count(ids.ns(), ids.origin(), ids.count(), ids.timed());
        take(ids);
    }

    /** Like its parameter's type, it may change in any release. */
    @Override
    public void otherIds(OtherIds ids) {
        if (ids.timed()) {
            cover(ids.time());
        }
        count(ids.ns(), Origin.UNKNOWN, ids.count(), ids.timed());
        // Findings need a time, and those of the ObjectIds around them are the nearest.
        OtherIds dated = ids.timed() ? ids : new OtherIds(ids.ns(), ids.type(), ids.count(), Math.max(0, to), false);
        detectors.forEach(detector -> detector.otherIds(dated));
    }

    /** Takes a finding that was made on the events' way here. */
    public void found(Finding finding) {
        inputFindings.add(finding);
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
        return soFar();
    }

    /** Changes nothing, and lacks the conclusions that wait for the end of the input. */
    public Summary soFar() {
        List<String> limits = new ArrayList<>(inputLimits);
        detectors.forEach(detector -> limits.addAll(detector.limitsReached()));
        boolean empty = from > to;
        return new Summary(
                        empty ? null : Micros.instant(from),
                        empty ? null : Micros.instant(to),
                        origins.total(),
                        origins.toMap(),
                        outcomes.toMap(),
                        order.rows(misses.readers()),
                        generators.rows(),
                        List.of(),
                        limits)
                .withFindings(Stream.concat(findings.build().stream(), inputFindings.stream())
                        .toList());
    }

    /**
     * Judges a miss from another reading of the same log by all that its reader went on to do.
     *
     * @return null if the reader turned out to be no poller
     */
    public @Nullable Miss inHindsight(Miss miss) {
        return switch (hindsight(miss.readNs(), miss.reader(), miss.high(), miss.polled())) {
            case NO_POLLER -> null;
            case MAY_HAVE_COME_BACK -> miss.doubted();
            case NEVER_CAME_BACK -> miss;
        };
    }

    /** As {@link #inHindsight}, from those parts of a miss. Like its result's type, it may change in any release. */
    public Hindsight hindsight(String readNs, Client client, Oid high, long polled) {
        Reader reader = misses.find(readNs, client);
        if (reader != null && !reader.isPoller() && reader.knowsPollAt(polled)) {
            return Hindsight.NO_POLLER;
        }
        return reader != null && reader.neverCameBack(high, polled)
                ? Hindsight.NEVER_CAME_BACK
                : Hindsight.MAY_HAVE_COME_BACK;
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

    FleetClones joinFleet(long seed) {
        return new FleetClones(generators, seed);
    }

    String totals() {
        String byOrigin = origins.total() == 0 ? "" : " (" + Words.tally(origins.toMap(), Text::label) + ")";
        return Words.count(origins.total(), "document") + byOrigin + ", " + Words.count(order.inversions(), "inversion")
                + ", " + Words.count(generators.wraps(), "counter wrap");
    }

    private MissFinding missesOf(Reader reader) {
        return new MissFinding(reader, findings, observer, order);
    }

    private void takeIds(Event.Write write) {
        for (Run run : write.runs()) {
            if (run.first() != null) {
                take(Arrival.of(write, run, run.first()));
            }
        }
    }

    private void take(Arrival ids) {
        for (Detector detector : detectors) {
            detector.ids(ids);
        }
    }

    private void count(String ns, Origin origin, int documents, boolean timed) {
        origins.add(origin, documents);
        outcomes.add(Outcome.STORED, timed ? documents : 0);
        order.of(ns).count(origin, documents, true);
    }

    private void cover(long time) {
        from = Math.min(from, time);
        to = Math.max(to, time);
    }
}
