package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.Drops;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.reader.Insertion;
import dev.oidproxy.audit.internal.reader.Reader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds ids that came after a higher one, and keeps the summary's table of namespaces. */
final class OrderDetector implements Detector {
    private final Findings findings;
    private final Limits limits;
    private final GeneratorDetector generators;
    private final Observer observer;
    private final Map<String, NamespaceOrder> namespaces = new HashMap<>();
    private final NamespaceOrder others = new NamespaceOrder(Summary.NamespaceRow.OTHERS);
    private final List<Reader> losers = new ArrayList<>();
    private NamespaceOrder latest = others;

    OrderDetector(Findings findings, Limits limits, GeneratorDetector generators, Observer observer) {
        this.findings = findings;
        this.limits = limits;
        this.generators = generators;
        this.observer = observer;
    }

    @Override
    public void ids(Arrival ids) {
        NamespaceOrder ns = of(ids.ns());
        if (ns == others || !ids.mayBeStored()) {
            return;
        }
        Generator generator = generators.latest();
        if (ns.unordered.takes(ids, generator)) {
            findings.of(Finding.Kind.UNORDERED_IDS, ns.name, unused -> ns.unordered.evidence(ns.name))
                    .add(ids.count(), ids);
            if (ids.timed()) {
                observer.setAside(ids.ns(), generator.name, ids.first(), ids.count(), ids.time());
            }
            return;
        }
        int late = ns.add(ids, generator, generators.latestWereRepeats());
        if (late > 0) {
            findings.of(Finding.Kind.OUT_OF_ORDER, ids.ns(), ns::evidence).add(late, ids);
        }
        observer.arrived(ids.ns(), generator.name, ids.first(), ids.count(), ids.time(), late > 0);
    }

    @Override
    public void other(Entry entry) {
        if (entry.event() instanceof Event.Drop drop) {
            NamespaceOrder.Top moved =
                    namespaces.getOrDefault(drop.ns(), others).top();
            Drops.covered(drop, namespaces).forEach(name -> of(name).restart(null));
            if (moved != null && drop.renamedTo() != null && of(drop.renamedTo()) != others) {
                of(drop.renamedTo()).restart(moved);
            }
        }
    }

    /** The first few random ids may have passed for late ones. */
    @Override
    public void finish() {
        namespaces.values().stream()
                .filter(ns -> ns.unordered.prevail())
                .forEach(ns -> findings.withdraw(Finding.Kind.OUT_OF_ORDER, ns.name));
    }

    @Override
    public List<String> limitsReached() {
        String sentence = "Namespaces beyond the first " + Words.number(limits.namespaces())
                + " share one row, and their order was not checked.";
        return others.origins.total() > 0 ? List.of(sentence) : List.of();
    }

    NamespaceOrder of(String name) {
        if (!name.equals(latest.name)) {
            NamespaceOrder ns = namespaces.getOrDefault(name, others);
            boolean isNew = ns == others && namespaces.size() < limits.namespaces();
            latest = isNew ? namespaces.computeIfAbsent(name, NamespaceOrder::new) : ns;
        }
        return latest;
    }

    void overtaken(Insertion ids) {
        of(ids.settled().write().ns()).lag.add(ids);
    }

    /** A reader that missed documents still counts for its namespace when it has been forgotten. */
    void keep(Reader reader) {
        if (losers.size() < Findings.SUBJECTS) {
            losers.add(reader);
        }
    }

    long inversions() {
        return namespaces.values().stream().mapToLong(ns -> ns.inversions).sum();
    }

    List<Summary.NamespaceRow> rows(List<Reader> readers) {
        Pollers pollers =
                new Pollers(Stream.concat(losers.stream(), readers.stream()).toList());
        return Stream.concat(namespaces.values().stream(), Stream.of(others))
                .map(ns -> ns.row(pollers))
                .sorted(Comparator.comparingLong(Summary.NamespaceRow::documents)
                        .reversed()
                        .thenComparing(Summary.NamespaceRow::ns))
                .filter(row -> row.documents() > 0)
                .toList();
    }
}
