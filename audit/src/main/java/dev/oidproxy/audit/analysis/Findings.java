package dev.oidproxy.audit.analysis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The findings so far, one for each kind and subject. */
final class Findings {
    /** Further subjects of a kind share one finding. */
    static final int SUBJECTS = 100;

    private static final String OTHERS = "others";

    private final Map<Finding.Kind, Map<String, Fold>> byKind = new EnumMap<>(Finding.Kind.class);
    private final List<Fold> inOrder = new ArrayList<>();

    /** The caller adds to the result. */
    Fold of(Finding.Kind kind, String subject, Supplier<Fold.Evidence> evidence) {
        Map<String, Fold> folds = byKind.computeIfAbsent(kind, unused -> new HashMap<>());
        Fold fold = folds.get(subject);
        if (fold != null) {
            return fold;
        }
        if (folds.size() >= SUBJECTS && !subject.equals(OTHERS)) {
            return of(
                    kind,
                    OTHERS,
                    () -> new Fold.Evidence("The same, beyond the first " + SUBJECTS + " subjects.", Map.of()));
        }
        fold = new Fold(kind, subject, evidence);
        folds.put(subject, fold);
        inOrder.add(fold);
        return fold;
    }

    /** In the order in which they were raised. */
    List<Fold> folds() {
        return inOrder;
    }

    List<Finding> gravestFirst() {
        return inOrder.stream()
                .map(Fold::toFinding)
                .sorted(Comparator.comparing(Finding::severity)
                        .reversed()
                        .thenComparing(Finding::kind)
                        .thenComparing(Comparator.comparingLong(Finding::count).reversed()))
                .toList();
    }
}
