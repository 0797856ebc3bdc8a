package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.Spool;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The ids of a list, an export or a dump, which may be in any order. */
final class FileIds implements HeldIds {
    record Id(String ns, Oid id) {}

    private static final Comparator<Id> ORDER = Comparator.comparing(Id::ns).thenComparing(Id::id);

    private final Spool<Id> ids = new Spool<>(ORDER, Codecs.ids());
    private final Map<String, Oid> last = new HashMap<>();
    private final Set<String> namespaces = new TreeSet<>();

    /** Returns this. */
    FileIds read(Source file) throws IOException {
        Pipeline.read(file, new EventSink() {
            @Override
            public void ids(Arrival run) {
                for (int i = 0; i < run.count(); i++) {
                    Oid id = run.first().plus(i);
                    ids.add(new Id(run.ns(), id));
                    last.merge(run.ns(), id, (one, other) -> one.isBelow(other) ? other : one);
                }
            }

            @Override
            public void otherIds(OtherIds others) {
                namespaces.add(others.ns());
            }
        });
        namespaces.addAll(last.keySet());
        return this;
    }

    @Override
    public Set<String> namespaces() {
        return namespaces.isEmpty() ? Set.of(Arrival.NO_NAMESPACE) : namespaces;
    }

    @Override
    public @Nullable Oid last(String ns) {
        return last.get(ns);
    }

    @Override
    public @Nullable Oid ceiling(String ns, Oid id) {
        Id wanted = new Id(ns, id);
        Id next = ids.peek();
        for (; next != null && ORDER.compare(next, wanted) < 0; next = ids.peek()) {
            ids.poll();
        }
        return next != null && next.ns().equals(ns) ? next.id() : null;
    }

    @Override
    public void close() throws IOException {
        ids.close();
    }
}
