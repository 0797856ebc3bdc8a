package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.log.Settled;
import java.util.Map;

/** Finds ObjectIds that lost their type on the way. */
record HexStringDetector(Findings findings) implements Detector {
    @Override
    public void write(Settled settled) {
        Event.Write write = settled.write();
        for (Run run : write.runs()) {
            if (run.type() == IdType.HEX_STRING && run.outcome().mayBeStored() && run.origin() != Origin.NONE) {
                String ns = write.ns();
                findings.of(Finding.Kind.HEX_STRING_ID, ns, count -> evidence(ns, count))
                        .add(run.count(), write.time(), null, write.client());
            }
        }
    }

    @Override
    public void otherIds(OtherIds ids) {
        if (ids.type() == IdType.HEX_STRING) {
            findings.of(Finding.Kind.HEX_STRING_ID, ids.ns(), count -> evidence(ids.ns(), count))
                    .add(ids.count(), ids.time(), null, null);
        }
    }

    private static Evidence evidence(String ns, long count) {
        String text = Words.count(count, "document") + " had a string of 24 hex digits as _id.";
        String headline =
                Words.count(count, "document") + NamespaceOrder.in(ns) + " had an ObjectId stored as a string";
        return new Evidence(headline, text, Map.of("ns", ns));
    }
}
