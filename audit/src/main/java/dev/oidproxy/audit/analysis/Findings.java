package dev.oidproxy.audit.analysis;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/** The findings so far, one for each kind and subject. */
final class Findings {
    /** Further subjects of a kind share one finding. */
    static final int SUBJECTS = 100;

    private static final String OTHERS = "others";

    /** In the order in which they were raised. */
    final List<FindingBuilder> raised = new ArrayList<>();

    private final Map<Finding.Kind, Map<String, FindingBuilder>> byKind = new EnumMap<>(Finding.Kind.class);

    FindingBuilder of(Finding.Kind kind, String subject, String evidence) {
        return of(kind, subject, count -> {
            String what = Character.toUpperCase(kind.sentence().charAt(0))
                    + kind.sentence().substring(1);
            return new Evidence(what + ". " + evidence.replaceFirst("\\.$", ""), evidence, Map.of());
        });
    }

    /**
     * The caller adds to the result.
     *
     * @param evidence is given the finding's count, each time that somebody reads the finding
     */
    FindingBuilder of(Finding.Kind kind, String subject, LongFunction<Evidence> evidence) {
        Map<String, FindingBuilder> bySubject = byKind.computeIfAbsent(kind, unused -> new HashMap<>());
        FindingBuilder finding = bySubject.get(subject);
        if (finding != null) {
            return finding;
        }
        if (bySubject.size() >= SUBJECTS && !subject.equals(OTHERS)) {
            return of(kind, OTHERS, "The same, beyond the first " + SUBJECTS + " subjects.");
        }
        finding = new FindingBuilder(kind, subject, evidence);
        bySubject.put(subject, finding);
        raised.add(finding);
        return finding;
    }

    /** For a finding that later events have shown to be empty. */
    void withdraw(Finding.Kind kind, String subject) {
        FindingBuilder finding = byKind.getOrDefault(kind, Map.of()).get(subject);
        if (finding != null) {
            finding.withdrawn = true;
        }
    }

    List<Finding> build() {
        return raised.stream()
                .filter(finding -> !finding.withdrawn)
                .map(FindingBuilder::build)
                .toList();
    }
}
