package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds collections that get several types of {@code _id}. */
record MixedTypesDetector(Findings findings, Limits limits, Map<String, Types> namespaces) implements Detector {
    record Types(IdType first, @Nullable Oid firstId, Client firstWriter, Tally<IdType> counts) {}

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
                add(write, run, type);
            }
        }
    }

    private void add(Event.Write write, Run run, IdType type) {
        String ns = write.ns();
        Types types = namespaces.get(ns);
        if (types == null) {
            if (namespaces.size() < limits.namespaces()) {
                namespaces.put(ns, new Types(comparedAs(type), run.first(), write.client(), new Tally<>(IdType.class)));
                add(write, run, type);
            }
            return;
        }
        types.counts.add(type, run.count());
        if (comparedAs(type) != types.first) {
            findings.of(Finding.Kind.MIXED_ID_TYPES, ns, count -> evidence(ns, types.counts))
                    .add(run.count(), write.time(), run.first(), write.client())
                    .add(0, write.time(), types.firstId, types.firstWriter);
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
        String text = "The collection got several types of _id: " + Words.tally(types.toMap(), IdType::label) + ".";
        return new Evidence(text, Map.of("ns", ns, "types", types.byLabel()));
    }
}
