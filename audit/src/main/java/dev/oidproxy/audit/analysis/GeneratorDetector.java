package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.generator.SeenIds;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds wraps, clones, wrong clocks and the legacy layout, and keeps the summary's table of generators. Those
 * seen only once have a table of their own, so that random ids push out no real one.
 */
final class GeneratorDetector implements Detector {
    private static final int REDRAWING = 64;

    final SeenIds seen;

    private final Findings findings;
    private final Limits limits;
    private final Observer observer;
    private final LegacyLayout legacy;
    private final RecentMap<Long, Generator> regulars;
    private final RecentMap<Long, Generator> newcomers;
    private final Map<Long, Generator> redrawingByHost = new HashMap<>();
    private final RecentMap<Long, Origin> makers;
    private @Nullable Generator latest;
    private boolean latestWereRepeats;
    private boolean inFleet;
    private long forgotten;
    private long forgottenIds;
    private long wraps;
    private long invertingWraps;

    GeneratorDetector(Findings findings, Limits limits, Observer observer) {
        this.findings = findings;
        this.limits = limits;
        this.seen = new SeenIds(limits.blocks());
        this.observer = observer;
        this.legacy = new LegacyLayout(findings, limits.generators());
        this.regulars = new RecentMap<>(limits.generators());
        this.newcomers = new RecentMap<>(limits.generators());
        this.makers = new RecentMap<>(limits.generators());
    }

    @Override
    public void other(Entry entry) {
        if (entry.event() instanceof Event.Server server && server.generator() != null) {
            makers.put(server.generator(), Origin.SERVER);
        } else if (entry.event() instanceof Event.Start start) {
            makers.put(start.generator(), Origin.PROXY);
            if (start.idScheme().equals("legacy") && start.mode().equals("assign")) {
                String subject = Oid.generatorHex(start.generator());
                findings.of(Finding.Kind.LEGACY_LAYOUT, subject, "The proxy ran with --id-scheme legacy.")
                        .add(1, start.time(), null, null);
            }
        }
    }

    /** From now on generators keep their trails, and allow for ids that pass other members. */
    void joinFleet() {
        inFleet = true;
    }

    boolean isServer(long generator) {
        return makers.get(generator) == Origin.SERVER;
    }

    boolean hasSeen(Oid id) {
        return seen.contains(id);
    }

    /** That of the last ids. */
    Generator latest() {
        return Objects.requireNonNull(latest);
    }

    boolean latestWereRepeats() {
        return latestWereRepeats;
    }

    @Override
    public void ids(Arrival ids) {
        SeenIds.Overlap overlap = seen.add(ids.first(), ids.count());
        latestWereRepeats = overlap.repeats() == ids.count();
        Long bytes = ids.first().generator();
        if (ids.origin() == Origin.SERVER) {
            makers.put(bytes, Origin.SERVER);
        }
        Origin maker = makers.get(bytes);
        Generator generator = find(bytes);
        if (generator == null) {
            generator = meet(ids);
        } else if (maker != null && ids.origin() == Origin.CLIENT) {
            // A client sent ids with the bytes of a server or proxy, which says nothing of that generator.
            generator.count += ids.count();
        } else {
            long wrapsBefore = generator.front.wraps();
            long invertingBefore = generator.front.invertingWraps();
            generator.observe(ids, overlap, inFleet);
            invertingWraps += generator.front.invertingWraps() - invertingBefore;
            if (generator.front.wraps() > wrapsBefore) {
                wrapped(generator, ids, generator.front.invertingWraps() > invertingBefore);
            }
        }
        if (maker != null) {
            generator.origin = maker;
        } else if (inFleet && ids.origin() == Origin.CLIENT && !latestWereRepeats) {
            generator.extendTrail(ids);
        }
        latest = generator;
    }

    @Override
    public void finish() {
        all().forEach(Generator::finish);
    }

    long wraps() {
        return wraps;
    }

    List<Summary.GeneratorRow> rows() {
        return all().map(Generator::row)
                .sorted(Comparator.comparingLong(Summary.GeneratorRow::count)
                        .reversed()
                        .thenComparing(Summary.GeneratorRow::generator))
                .toList();
    }

    @Override
    public List<String> limitsReached() {
        List<String> notes = new ArrayList<>();
        if (forgotten > 0) {
            notes.add("Stopped tracking " + Words.count(forgotten, "generator") + " with "
                    + Words.count(forgottenIds, "id")
                    + ", the longest idle first. Their documents are in the totals; one that came back began anew.");
        }
        if (seen.hasForgotten()) {
            notes.add(
                    "Each id was compared for duplicates and clones with at least the " + Words.number(limits.blocks())
                            + " before it, and with up to 64 times as many where they were consecutive, but not with all.");
        }
        return notes;
    }

    Stream<Generator> all() {
        return Stream.of(regulars.values(), newcomers.values(), redrawingByHost.values())
                .flatMap(Collection::stream);
    }

    private @Nullable Generator find(Long bytes) {
        Generator generator = regulars.get(bytes);
        if (generator == null && !redrawingByHost.isEmpty()) {
            generator = redrawingByHost.get(LegacyLayout.host(bytes));
        }
        if (generator == null) {
            generator = newcomers.remove(bytes);
            if (generator != null) {
                forget(regulars.put(bytes, generator));
            }
        }
        return generator;
    }

    private Generator meet(Arrival ids) {
        long bytes = ids.first().generator();
        List<Long> redrawn = legacy.meet(ids);
        if (!redrawn.isEmpty() && redrawingByHost.size() < REDRAWING) {
            Generator family = new Generator(LegacyLayout.familyName(bytes), ids, findings, observer);
            redrawn.stream().map(newcomers::remove).filter(Objects::nonNull).forEach(family::absorb);
            redrawingByHost.put(LegacyLayout.host(bytes), family);
            return family;
        }
        Generator generator = new Generator(Oid.generatorHex(bytes), ids, findings, observer);
        Generator before = (bytes & 0xff) == 0 ? null : find(bytes - 1);
        if (before != null && before.front.carriesInto(ids.first())) {
            generator.front.carried(ids.second());
            wrapped(generator, ids, false);
        }
        forget(newcomers.put(bytes, generator));
        return generator;
    }

    private void forget(@Nullable Generator generator) {
        if (generator != null) {
            generator.finish();
            forgotten++;
            forgottenIds += generator.count;
        }
    }

    private void wrapped(Generator generator, Arrival ids, boolean inverted) {
        wraps++;
        findings.of(Finding.Kind.COUNTER_WRAP, "counters", this::wrapEvidence)
                .in(ids.ns())
                .add(1, ids);
        observer.wrapped(generator.name, ids.first(), ids.time(), inverted);
    }

    private Evidence wrapEvidence(long unused) {
        String effect = invertingWraps == 0
                ? "order was kept"
                : (wraps == 1 ? "it" : Words.number(invertingWraps) + " of them")
                        + " inverted _id order within that second";
        String times = wraps == 1 ? "once" : Words.count(wraps, "time");
        return new Evidence(
                "A counter wrapped " + times,
                "A counter passed ffffff and began again at zero " + times + "; " + effect + ".",
                Map.of("inverted", invertingWraps > 0, "invertingWraps", invertingWraps));
    }
}
