package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Words;
import dev.oidproxy.objectid.Oid;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of generators. Those seen only once have a table of their own, so that random ids push out no real one. */
final class Generators {
    private static final int REDRAWING = 64;

    private final Findings findings;
    private final Observer observer;
    private final LegacyLayout legacy;
    private final RecentMap<Long, Generator> regulars;
    private final RecentMap<Long, Generator> newcomers;
    private final Map<Long, Generator> redrawingByHost = new HashMap<>();
    private final RecentMap<Long, Origin> makers;
    private long forgotten;
    private long forgottenIds;
    private long wraps;
    private long invertingWraps;

    Generators(Limits limits, Findings findings, Observer observer) {
        this.findings = findings;
        this.observer = observer;
        this.legacy = new LegacyLayout(findings, limits.generators());
        this.regulars = new RecentMap<>(limits.generators());
        this.newcomers = new RecentMap<>(limits.generators());
        this.makers = new RecentMap<>(limits.generators());
    }

    void started(Event.Start start) {
        makers.put(start.generator(), Origin.PROXY);
        if (start.idScheme().equals("legacy") && start.mode().equals("assign")) {
            legacy.proxyUses(start);
        }
    }

    void learnServer(long generator) {
        makers.put(generator, Origin.SERVER);
    }

    boolean isServer(long generator) {
        return makers.get(generator) == Origin.SERVER;
    }

    Generator observe(Sighting ids, SeenIds.Overlap overlap) {
        Long bytes = ids.first().generator();
        if (ids.origin() == Origin.SERVER) {
            learnServer(bytes);
        }
        Origin maker = makers.get(bytes);
        Generator generator = find(bytes);
        if (generator == null) {
            generator = meet(ids);
        } else if (maker != null && ids.origin() == Origin.CLIENT) {
            generator.copied(ids);
        } else {
            long wrapsBefore = generator.odometer().wraps();
            long invertingBefore = generator.odometer().invertingWraps();
            generator.observe(ids, overlap);
            invertingWraps += generator.odometer().invertingWraps() - invertingBefore;
            if (generator.odometer().wraps() > wrapsBefore) {
                wrapped(generator, ids, generator.odometer().invertingWraps() > invertingBefore);
            }
        }
        if (maker != null) {
            generator.madeBy(maker);
        }
        return generator;
    }

    void finish() {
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

    Optional<String> limitReached() {
        return forgotten == 0
                ? Optional.empty()
                : Optional.of(
                        "Stopped tracking %s with %s, the longest idle first. Their documents are in the totals; one that came back began anew."
                                .formatted(Words.count(forgotten, "generator"), Words.count(forgottenIds, "id")));
    }

    private Stream<Generator> all() {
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

    private Generator meet(Sighting ids) {
        long bytes = ids.first().generator();
        List<Long> redrawn = legacy.meet(ids);
        if (!redrawn.isEmpty() && redrawingByHost.size() < REDRAWING) {
            Generator family = new Generator(LegacyLayout.familyName(bytes), ids, findings);
            redrawn.stream().map(newcomers::remove).filter(Objects::nonNull).forEach(family::absorb);
            redrawingByHost.put(LegacyLayout.host(bytes), family);
            return family;
        }
        Generator generator = new Generator(Oid.generatorHex(bytes), ids, findings);
        Generator before = (bytes & 0xff) == 0 ? null : find(bytes - 1);
        if (before != null && before.odometer().carriesInto(ids.first())) {
            generator.odometer().carried(ids.second());
            wrapped(generator, ids, false);
        }
        forget(newcomers.put(bytes, generator));
        return generator;
    }

    private void forget(@Nullable Generator generator) {
        if (generator != null) {
            generator.finish();
            forgotten++;
            forgottenIds += generator.count();
        }
    }

    private void wrapped(Generator generator, Sighting ids, boolean inverted) {
        wraps++;
        findings.of(Finding.Kind.COUNTER_WRAP, "counters", this::wrapEvidence).add(1, ids);
        observer.wrapped(generator.name(), ids.first(), ids.time(), inverted);
    }

    private Fold.Evidence wrapEvidence() {
        String effect = invertingWraps == 0
                ? "order was kept"
                : (wraps == 1 ? "it" : Words.number(invertingWraps) + " of them")
                        + " inverted _id order within that second";
        return new Fold.Evidence(
                "A counter passed ffffff and began again at zero " + (wraps == 1 ? "once" : Words.count(wraps, "time"))
                        + "; " + effect + ".",
                Map.of("inverted", invertingWraps > 0, "invertingWraps", invertingWraps));
    }
}
