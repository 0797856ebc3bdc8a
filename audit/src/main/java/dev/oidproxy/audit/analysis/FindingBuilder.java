package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The repeats of one finding. Its evidence is put into words only when somebody reads it. */
final class FindingBuilder {
    private static final int EXAMPLES = 3;
    private static final int NAMES = 8;

    final Finding.Kind kind;
    final String subject;

    private final LongFunction<Evidence> evidence;
    private final List<Oid> examples = new ArrayList<>();
    private final List<String> apps = new ArrayList<>();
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

    Finding build() {
        Evidence now = evidence.apply(count);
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
                new TreeMap<>(now.details()));
    }
}
