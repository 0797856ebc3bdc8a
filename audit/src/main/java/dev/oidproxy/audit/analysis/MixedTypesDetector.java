package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.Drops;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds collections that get several types of {@code _id}. */
record MixedTypesDetector(Findings findings, Limits limits, Map<String, Types> namespaces) implements Detector {
    record Types(
            IdType first, @Nullable Oid firstId, @Nullable Client firstWriter, Tally<IdType> counts) {}

    MixedTypesDetector(Findings findings, Limits limits) {
        this(findings, limits, new HashMap<>());
    }

    @Override
    public void write(Settled settled) {
        Event.Write write = settled.write();
        for (Run run : write.runs()) {
            // An id that the server adds is an ObjectId; an upsert whose reply hides its id may have any.
            IdType type = run.type() == IdType.MISSING && run.origin() == Origin.SERVER ? IdType.OBJECT_ID : run.type();
            if (type != IdType.MISSING
                    && run.origin() != Origin.NONE
                    && run.outcome().mayBeStored()) {
                add(write.ns(), type, run.count(), write.time(), run.first(), write.client());
            }
        }
    }

    /** Those with a client come with their write. */
    @Override
    public void ids(Arrival ids) {
        if (ids.client() == null) {
            add(ids.ns(), IdType.OBJECT_ID, ids.count(), ids.time(), ids.first(), null);
        }
    }

    @Override
    public void otherIds(OtherIds ids) {
        if (ids.type() != IdType.MISSING) {
            add(ids.ns(), ids.type(), ids.count(), ids.time(), null, null);
        }
    }

    @Override
    public void other(Entry entry) {
        if (entry.event() instanceof Event.Drop drop) {
            Types moved = namespaces.get(drop.ns());
            Drops.covered(drop, namespaces).forEach(namespaces::remove);
            if (moved != null && drop.renamedTo() != null) {
                namespaces.put(drop.renamedTo(), moved);
            }
        }
    }

    private void add(String ns, IdType type, int count, long time, @Nullable Oid id, @Nullable Client client) {
        Types types = namespaces.get(ns);
        if (types == null) {
            if (namespaces.size() < limits.namespaces()) {
                namespaces.put(ns, new Types(comparedAs(type), id, client, new Tally<>(IdType.class)));
                add(ns, type, count, time, id, client);
            }
            return;
        }
        types.counts.add(type, count);
        if (comparedAs(type) != types.first) {
            findings.of(Finding.Kind.MIXED_ID_TYPES, ns, unused -> evidence(ns, types.counts))
                    .add(count, time, id, client)
                    .add(0, time, types.firstId, types.firstWriter);
        }
    }

    /** MongoDB compares all numbers with each other, and all strings. */
    private static IdType comparedAs(IdType type) {
        return switch (type) {
            case INT, LONG, DOUBLE, DECIMAL -> IdType.DOUBLE;
            case HEX_STRING, SYMBOL -> IdType.STRING;
            default -> type;
        };
    }

    private static Evidence evidence(String ns, Tally<IdType> types) {
        String tally = Words.tally(types.toMap(), IdType::label);
        return new Evidence(
                "There are several types of _id" + NamespaceOrder.in(ns) + ": " + tally,
                "The collection got several types of _id: " + tally + ".",
                Map.of("ns", ns, "types", types.byLabel()));
    }
}
