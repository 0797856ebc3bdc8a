package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Text;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reviews writes in arrival order, or a plain list of ids, in bounded memory. For one thread. */
public final class Analysis {
    /** The namespace of a list of ids. */
    private static final String LIST = "(list)";

    private static final String OTHER_NAMESPACES = "(other namespaces)";

    private final Limits limits;
    private final Observer observer;
    private final Findings findings = new Findings();
    private final Gaps gaps = new Gaps(findings);
    private final UnfencedReads unfenced = new UnfencedReads(findings);
    private final SteadyClock clock = new SteadyClock();
    private final Servers servers = new Servers();
    private final Tally<Origin> origins = new Tally<>(Origin.class);
    private final Tally<Outcome> outcomes = new Tally<>(Outcome.class);
    private final Map<String, Namespace> namespaces = new HashMap<>();
    private final Namespace others = new Namespace(OTHER_NAMESPACES, findings);
    private final SeenIds seen;
    private final SeenIds unconfirmed;
    private final Generators generators;
    private final Readers readers;
    private final Landings landings;
    private final boolean[] late = new boolean[Event.Write.MAX_RUNS];
    private long from = Long.MAX_VALUE;
    private long to = Long.MIN_VALUE;

    /** An analysis with the large tables of a report. */
    public Analysis(Observer observer) {
        this(Limits.REPORT, observer);
    }

    Analysis(Limits limits, Observer observer) {
        this.limits = limits;
        this.observer = observer;
        this.seen = new SeenIds(limits.blocks());
        this.unconfirmed = new SeenIds(limits.blocks() / 4);
        this.generators = new Generators(limits, findings, observer);
        this.readers = new Readers(
                limits, bytes -> generators.isServer(bytes) && !servers.severalMakeIds(), findings, observer);
        this.landings = new Landings(limits.landings(), servers, readers);
    }

    public void write(Settled settled) {
        Event.Write write = settled.write();
        long shift = clock.shift(settled.proxy(), write.timing());
        landings.advance(write.time() + shift);
        cover(write.time());
        Namespace ns = namespace(write.ns());
        List<Run> runs = write.runs();
        boolean[] lateRuns = runs.size() <= late.length ? late : new boolean[runs.size()];
        for (int i = 0; i < runs.size(); i++) {
            Run run = runs.get(i);
            origins.add(run.origin(), run.count());
            outcomes.add(run.outcome(), run.count());
            ns.count(run.origin(), run.count());
            boolean kept = ns != others && run.outcome().mayBeStored();
            Oid first = run.first();
            lateRuns[i] = first != null && ids(first, run, settled, kept ? ns : null);
            if (kept) {
                ns.noteType(run, write);
            }
        }
        if (ns != others) {
            landings.add(ns, settled, lateRuns, shift);
        }
        observer.written(settled);
    }

    /**
     * Takes a write that is reviewed later or not at all. Its unconfirmed documents may be in the database already,
     * which explains why the server refuses them when they are sent again.
     */
    public void tried(Event.Write write) {
        write.runs().forEach(this::noteUnconfirmed);
    }

    /** Takes every event but writes, which come settled. */
    public void other(Entry entry) {
        Event event = entry.event();
        if (event instanceof Event.Start start) {
            generators.started(start);
        } else if (event instanceof Event.Server server) {
            servers.add(server);
            if (server.generator() != null) {
                generators.learnServer(server.generator());
            }
        } else if (event instanceof Event.Poll poll) {
            long shift = clock.shift(entry.proxy(), poll.timing());
            landings.advance(poll.time() + shift);
            boolean seenWritten = seen.contains(poll.bound());
            readers.poll(entry.proxy(), poll, shift, namespace(poll.ns()), seenWritten);
        } else if (event instanceof Event.Unfenced read) {
            unfenced.add(read);
        } else if (event instanceof Event.Unread unread) {
            gaps.unread(unread);
        } else if (event instanceof Event.Gap gap) {
            gaps.unwritten(gap);
        }
        observer.happened(entry);
    }

    public void damaged(Damage damage) {
        if (damage.isFault()) {
            gaps.damaged(damage);
        }
    }

    /** Takes the next id of a list. */
    public void listed(Oid id) {
        Sighting ids = new Sighting(id, 1, Origin.UNKNOWN, id.seconds() * Micros.SECOND, null);
        cover(ids.time());
        Namespace ns = namespace(LIST);
        origins.add(Origin.UNKNOWN, 1);
        ns.count(Origin.UNKNOWN, 1);
        SeenIds.Overlap overlap = seen.add(id, 1);
        place(ids, generators.observe(ids, overlap), ns);
        if (overlap.repeats() > 0) {
            findings.of(
                            Finding.Kind.DUPLICATE_ID,
                            LIST,
                            () -> new Fold.Evidence("The list has the same id more than once.", Map.of()))
                    .add(1, ids);
        }
    }

    /** Ends the input. */
    public Summary finish() {
        landings.advance(Long.MAX_VALUE);
        readers.finish();
        generators.finish();
        List<Summary.NamespaceRow> rows = Stream.concat(namespaces.values().stream(), Stream.of(others))
                .map(Namespace::row)
                .filter(row -> row.documents() > 0)
                .sorted(Comparator.comparingLong(Summary.NamespaceRow::documents)
                        .reversed()
                        .thenComparing(Summary.NamespaceRow::ns))
                .toList();
        boolean empty = from > to;
        return new Summary(
                empty ? null : Micros.instant(from),
                empty ? null : Micros.instant(to),
                origins.total(),
                origins.toMap(),
                outcomes.toMap(),
                rows,
                generators.rows(),
                findings.gravestFirst(),
                limitsReached());
    }

    /**
     * Judges a miss from another reading of the same log by all that its reader went on to do.
     *
     * @return null if the reader turned out to be no poller
     */
    public @Nullable Miss inHindsight(Miss miss) {
        return readers.inHindsight(miss);
    }

    /** A sentence for each table that was too small to find every miss. */
    public List<String> readerLimits() {
        return readers.limitsReached();
    }

    /** Lets time pass while nothing arrives. */
    void advance(long time) {
        landings.advance(time + clock.shift());
    }

    List<Fold> folds() {
        return findings.folds();
    }

    String totals() {
        long inversions = namespaces.values().stream()
                .mapToLong(ns -> ns.order().inversions())
                .sum();
        String byOrigin = origins.total() == 0 ? "" : " (" + Words.tally(origins.toMap(), Text::label) + ")";
        return Words.count(origins.total(), "document") + byOrigin + ", " + Words.count(inversions, "inversion") + ", "
                + Words.count(generators.wraps(), "counter wrap");
    }

    /** Returns whether any of the ids is late in the namespace, which is null if they take no place in one. */
    private boolean ids(Oid first, Run run, Settled settled, @Nullable Namespace ns) {
        Event.Write write = settled.write();
        // A server stamps an upsert while it runs, which may be long after the request arrived.
        long time = run.origin() == Origin.SERVER ? write.timing().replied() : write.time();
        Sighting ids = new Sighting(first, run.count(), run.origin(), time, write.client());
        Generator generator = generators.observe(ids, seen.add(first, run.count()));
        if (run.duplicateId()) {
            refused(ids, settled);
        }
        noteUnconfirmed(run);
        return ns != null && place(ids, generator, ns);
    }

    private void noteUnconfirmed(Run run) {
        if (run.outcome() == Outcome.UNCONFIRMED && run.first() != null) {
            unconfirmed.add(run.first(), run.count());
        }
    }

    private boolean place(Sighting ids, Generator generator, Namespace ns) {
        boolean isLate = ns.arrive(ids, generator);
        observer.arrived(ns.name(), generator.name(), ids.first(), ids.count(), ids.time(), isLate);
        return isLate;
    }

    private void refused(Sighting ids, Settled settled) {
        String ns = settled.write().ns();
        for (int i = 0; i < ids.count() && !settled.repeat(); i++) {
            Oid id = ids.first().plus(i);
            if (!unconfirmed.contains(id)) {
                findings.of(
                                Finding.Kind.DUPLICATE_ID,
                                ns,
                                () -> new Fold.Evidence(
                                        "The server refused an _id that the collection already had, and no retry or unconfirmed try explains it.",
                                        Map.of("ns", ns)))
                        .add(1, ids.time(), id, ids.client());
            }
        }
    }

    private Namespace namespace(String name) {
        Namespace ns = namespaces.get(name);
        if (ns == null && namespaces.size() < limits.namespaces()) {
            ns = new Namespace(name, findings);
            namespaces.put(name, ns);
        }
        return ns == null ? others : ns;
    }

    private void cover(long time) {
        from = Math.min(from, time);
        to = Math.max(to, time);
    }

    private List<String> limitsReached() {
        List<String> notes = new ArrayList<>(readers.limitsReached());
        generators.limitReached().ifPresent(notes::add);
        if (others.row().documents() > 0) {
            notes.add("Namespaces beyond the first " + Words.number(limits.namespaces())
                    + " share one row, and their order was not checked.");
        }
        if (seen.hasForgotten()) {
            notes.add(
                    "Each id was compared for duplicates and clones with at least the " + Words.number(limits.blocks())
                            + " before it, and with up to 64 times as many where they were consecutive, but not with all.");
        }
        return notes;
    }
}
