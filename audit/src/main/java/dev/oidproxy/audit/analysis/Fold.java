package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The repeats of one finding. Its evidence is put into words only when somebody reads it. */
final class Fold {
    private static final int EXAMPLES = 3;
    private static final int APPS = 8;

    /** @param advice null if that of the kind will do */
    record Evidence(
            String text,
            Map<String, Object> details,
            @Nullable String advice) {
        Evidence(String text, Map<String, Object> details) {
            this(text, details, null);
        }
    }

    private final Finding.Kind kind;
    private final String subject;
    private final Supplier<Evidence> evidence;
    private final List<Oid> examples = new ArrayList<>();
    private final List<String> apps = new ArrayList<>();
    private long count;
    private long first = Long.MAX_VALUE;
    private long last = Long.MIN_VALUE;

    Fold(Finding.Kind kind, String subject, Supplier<Evidence> evidence) {
        this.kind = kind;
        this.subject = subject;
        this.evidence = evidence;
    }

    void add(long repeats, Sighting ids) {
        add(repeats, ids.time(), ids.first(), ids.client());
    }

    void add(long repeats, long time, @Nullable Oid example, @Nullable Client client) {
        count += repeats;
        first = Math.min(first, time);
        last = Math.max(last, time);
        if (example != null && examples.size() < EXAMPLES && !examples.contains(example)) {
            examples.add(example);
        }
        if (client != null) {
            concerns(client.app());
        }
    }

    void concerns(@Nullable String app) {
        if (app != null && apps.size() < APPS && !apps.contains(app)) {
            apps.add(app);
        }
    }

    /** Takes over the repeats that were counted before it was clear that they make a finding. */
    void absorb(Fold other) {
        add(other.count, other.first, null, null);
        last = Math.max(last, other.last);
        other.examples.forEach(example -> add(0, other.first, example, null));
        other.apps.forEach(this::concerns);
    }

    Finding.Kind kind() {
        return kind;
    }

    long count() {
        return count;
    }

    Finding toFinding() {
        Evidence now = evidence.get();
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
