package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Origin;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Counts the differences by namespace and by writer, and passes each on. */
final class Differences {
    /** Random ids have a generator each. */
    static final int MOST_WRITERS = 10_000;

    enum Status {
        ABSENT,
        UNLOGGED,
        PRESENT
    }

    /** @param app under which the same process also writes through a proxy */
    record Bypass(
            long generator,
            String ns,
            Origin origin,
            @Nullable String app,
            long count,
            Instant since,
            Instant until) {}

    private record Writer(long generator, String ns) {}

    private record Span(long count, Oid first, Oid last) {
        Span plus(Span later) {
            return new Span(count + later.count, first, later.last);
        }
    }

    final List<Namespace> namespaces = new ArrayList<>();

    /** Unlogged documents of writers for which there was no room. */
    long ofOtherWriters;

    private final BiConsumer<Status, Claim> each;
    private final Map<Writer, Span> writers = new HashMap<>();

    final class Namespace {
        final String ns;

        boolean exists;

        /** Documents that the log has as stored or unconfirmed. */
        long checked;

        /** Those of them whose ids the server made, so that only their number could be checked. */
        long counted;

        /** Documents that the log lacks, of a time that it does not cover. */
        long undecided;

        private final Map<Status, Long> counts = new EnumMap<>(Status.class);

        private Namespace(String ns) {
            this.ns = ns;
        }

        void add(Status status, Claim documents) {
            counts.merge(status, (long) documents.count(), Long::sum);
            if (status == Status.UNLOGGED) {
                addBypass(documents);
            }
            each.accept(status, documents);
        }

        long count(Status status) {
            return counts.getOrDefault(status, 0L);
        }

        long differences() {
            return counts.values().stream().mapToLong(Long::longValue).sum();
        }
    }

    Differences(BiConsumer<Status, Claim> each) {
        this.each = each;
    }

    Namespace begin(String ns) {
        Namespace namespace = new Namespace(ns);
        namespaces.add(namespace);
        return namespace;
    }

    long total(ToLongFunction<Namespace> figure) {
        return namespaces.stream().mapToLong(figure).sum();
    }

    long total(Status status) {
        return total(namespace -> namespace.count(status));
    }

    /** The busiest first. */
    List<Bypass> bypasses(Makers makers) {
        List<Bypass> all = new ArrayList<>();
        writers.forEach((writer, span) -> {
            Makers.Maker maker = makers.of(writer.generator);
            all.add(new Bypass(
                    writer.generator,
                    writer.ns,
                    maker == null ? Origin.UNKNOWN : maker.origin,
                    maker == null ? null : maker.app,
                    span.count,
                    span.first.time(),
                    span.last.time()));
        });
        all.sort(Comparator.comparingLong((Bypass bypass) -> -bypass.count)
                .thenComparing(Bypass::ns)
                .thenComparingLong(Bypass::generator));
        return all;
    }

    private void addBypass(Claim documents) {
        Writer writer = new Writer(documents.low().generator(), documents.ns());
        if (writers.size() < MOST_WRITERS || writers.containsKey(writer)) {
            writers.merge(writer, new Span(documents.count(), documents.low(), documents.high()), Span::plus);
        } else {
            ofOtherWriters += documents.count();
        }
    }
}
