package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The repeats of one finding. Its evidence is put into words only when somebody reads it. */
final class FindingBuilder {
    private static final int EXAMPLES = 3;
    private static final int NAMES = 8;

    final Finding.Kind kind;
    final String subject;
    boolean withdrawn;

    private final LongFunction<Evidence> evidence;
    private final List<Oid> examples = new ArrayList<>();
    private final List<String> apps = new ArrayList<>();
    private final List<String> namespaces = new ArrayList<>();
    private long count;
    private long first = Long.MAX_VALUE;
    private long last = Long.MIN_VALUE;

    FindingBuilder(Finding.Kind kind, String subject, LongFunction<Evidence> evidence) {
        this.kind = kind;
        this.subject = subject;
        this.evidence = evidence;
    }

    void add(long repeats, Arrival ids) {
        add(repeats, ids.time(), ids.first(), ids.client());
    }

    FindingBuilder add(long repeats, long time, @Nullable Oid example, @Nullable Client client) {
        count += repeats;
        first = Math.min(first, time);
        last = Math.max(last, time);
        if (example != null && examples.size() < EXAMPLES && !examples.contains(example)) {
            examples.add(example);
        }
        if (client != null) {
            concerns(client.app());
        }
        return this;
    }

    void concerns(@Nullable String app) {
        note(apps, app);
    }

    /** For a finding that is not about one namespace. */
    FindingBuilder in(String ns) {
        note(namespaces, ns);
        return this;
    }

    /** Keeps the first few names. */
    static void note(List<String> names, @Nullable String name) {
        if (name != null && names.size() < NAMES && !names.contains(name)) {
            names.add(name);
        }
    }

    /** Takes over the repeats that were counted before it was clear that they make a finding. */
    FindingBuilder absorb(FindingBuilder other) {
        add(other.count, other.first, null, null);
        last = Math.max(last, other.last);
        other.examples.forEach(example -> add(0, other.first, example, null));
        other.apps.forEach(this::concerns);
        return this;
    }

    long count() {
        return count;
    }

    Instant first() {
        return Micros.instant(first);
    }

    Finding build() {
        Evidence now = evidence.apply(count);
        List<String> generators = Finding.named(now.details(), "generator");
        if (generators.isEmpty()) {
            generators = examples.stream()
                    .map(id -> Oid.generatorHex(id.generator()))
                    .distinct()
                    .toList();
        }
        return new Finding(
                kind,
                kind.severity(),
                subject,
                count,
                Micros.instant(first),
                Micros.instant(last),
                List.copyOf(examples),
                List.copyOf(apps),
                now.text(),
                now.advice() == null ? kind.advice() : now.advice(),
                new TreeMap<>(now.details()),
                now.headline(),
                Stream.concat(Finding.named(now.details(), "ns").stream(), namespaces.stream())
                        .distinct()
                        .toList(),
                generators,
                now.details().get("reader") instanceof String reader ? reader : null,
                List.of());
    }
}
