package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.reader.Insertion;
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
    private final NamespaceOrder others = new NamespaceOrder("(other namespaces)");

    OrderDetector(Findings findings, Limits limits, GeneratorDetector generators, Observer observer) {
        this.findings = findings;
        this.limits = limits;
        this.generators = generators;
        this.observer = observer;
    }

    @Override
    public void ids(Arrival ids) {
        NamespaceOrder ns = of(ids.ns());
        if (ns != others && ids.mayBeStored()) {
            Generator generator = generators.latest();
            int late = ns.add(ids, generator);
            if (late > 0) {
                findings.of(Finding.Kind.OUT_OF_ORDER, ids.ns(), ns::evidence).add(late, ids);
            }
            observer.arrived(ids.ns(), generator.name, ids.first(), ids.count(), ids.time(), late > 0);
        }
    }

    @Override
    public List<String> limitsReached() {
        String sentence = "Namespaces beyond the first " + Words.number(limits.namespaces())
                + " share one row, and their order was not checked.";
        return others.origins.total() > 0 ? List.of(sentence) : List.of();
    }

    NamespaceOrder of(String name) {
        NamespaceOrder ns = namespaces.getOrDefault(name, others);
        boolean isNew = ns == others && namespaces.size() < limits.namespaces();
        return isNew ? namespaces.computeIfAbsent(name, NamespaceOrder::new) : ns;
    }

    void overtaken(Insertion ids) {
        of(ids.settled().write().ns()).overtaken(ids);
    }

    long inversions() {
        return namespaces.values().stream().mapToLong(ns -> ns.inversions).sum();
    }

    List<Summary.NamespaceRow> rows() {
        return Stream.concat(namespaces.values().stream(), Stream.of(others))
                .map(NamespaceOrder::row)
                .sorted(Comparator.comparingLong(Summary.NamespaceRow::documents)
                        .reversed()
                        .thenComparing(Summary.NamespaceRow::ns))
                .filter(row -> row.documents() > 0)
                .toList();
    }
}
