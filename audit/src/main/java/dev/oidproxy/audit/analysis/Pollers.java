package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.reader.Reader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Who polled each namespace, and what they missed. */
final class Pollers {
    private final Map<String, Set<String>> names = new HashMap<>();
    private final Map<String, Summary.Missed> missed = new HashMap<>();

    /** @param readers may name one twice */
    Pollers(List<Reader> readers) {
        readers.stream().distinct().filter(Reader::isPoller).forEach(this::add);
    }

    List<String> names(String ns) {
        return List.copyOf(names.getOrDefault(ns, Set.of()));
    }

    Summary.@Nullable Missed missed(String ns) {
        return missed.get(ns);
    }

    private void add(Reader reader) {
        names.computeIfAbsent(reader.sourceNs(), unused -> new TreeSet<>()).add(Words.reader(reader.client()));
        long certain = reader.certainMisses();
        missed.merge(
                reader.sourceNs(),
                new Summary.Missed(certain, reader.misses() - certain),
                (one, other) -> new Summary.Missed(one.certain() + other.certain(), one.possible() + other.possible()));
    }
}
