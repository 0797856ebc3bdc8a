package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The namespaces that could not be read. */
final class Unchecked {
    private static final int NAMED = 5;

    private final Set<String> refused = new TreeSet<>();
    private final Set<String> withoutIndex = new TreeSet<>();

    static String names(Collection<String> names) {
        return names.stream().limit(NAMED).collect(Collectors.joining(", "))
                + (names.size() > NAMED ? " and " + Words.number(names.size() - NAMED) + " more" : "");
    }

    void refused(String ns) {
        refused.add(ns);
    }

    void withoutIndex(String ns) {
        withoutIndex.add(ns);
    }

    boolean has(String ns) {
        return refused.contains(ns) || withoutIndex.contains(ns);
    }

    List<String> sentences() {
        List<String> sentences = new ArrayList<>();
        if (!refused.isEmpty()) {
            sentences.add("Not checked, since this user may not read them: " + names(refused) + ".");
        }
        if (!withoutIndex.isEmpty()) {
            sentences.add("Not checked, since time-series collections and views have no index of ids: "
                    + names(withoutIndex) + ".");
        }
        return sentences;
    }

    String whyNothing() {
        if (!refused.isEmpty()) {
            return "this user may not read " + names(refused) + "; grant the role read on the database";
        }
        return withoutIndex.isEmpty()
                ? "neither it nor the log has a collection to check; check the connection string and --ns"
                : "nothing can be checked, since a time-series collection or view has no index of ids: "
                        + names(withoutIndex);
    }
}
