package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.reader.Reader;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who polled each namespace, and what they missed. */
final class Pollers {
    private final Map<String, List<Reader>> byNamespace;

    /** @param readers may name one twice */
    Pollers(List<Reader> readers) {
        byNamespace =
                readers.stream().distinct().filter(Reader::isPoller).collect(Collectors.groupingBy(Reader::sourceNs));
    }

    List<String> names(String ns) {
        return names(byNamespace.getOrDefault(ns, List.of()).stream());
    }

    Summary.@Nullable Missed missed(String ns) {
        List<Reader> readers = byNamespace.get(ns);
        if (readers == null) {
            return null;
        }
        long certain = readers.stream().mapToLong(Reader::certainMisses).sum();
        long all = readers.stream().mapToLong(Reader::misses).sum();
        return new Summary.Missed(certain, all - certain, names(readers.stream().filter(one -> one.misses() > 0)));
    }

    private static List<String> names(Stream<Reader> readers) {
        return readers.map(reader -> Words.reader(reader.client()))
                .distinct()
                .sorted()
                .toList();
    }
}
