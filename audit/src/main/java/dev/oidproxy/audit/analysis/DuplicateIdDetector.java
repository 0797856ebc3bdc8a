package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.internal.generator.SeenIds;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.Map;

/** Finds ids that the server refused as duplicates with no retry to explain it, and ids that a list repeats. */
record DuplicateIdDetector(Findings findings, SeenIds unconfirmed, SeenIds listed) implements Detector {
    private static final String REFUSED =
            "The server refused an _id that the collection already had, and no retry or unconfirmed try explains it.";

    DuplicateIdDetector(Findings findings, Limits limits) {
        this(findings, new SeenIds(limits.blocks() / 4), new SeenIds(limits.blocks()));
    }

    @Override
    public void write(Settled settled) {
        Event.Write write = settled.write();
        for (Run run : write.runs()) {
            for (int i = 0; run.duplicateId() && run.first() != null && !settled.repeat() && i < run.count(); i++) {
                Oid id = run.first().plus(i);
                if (!unconfirmed.contains(id)) {
                    String ns = write.ns();
                    findings.of(Finding.Kind.DUPLICATE_ID, ns, count -> new Evidence(REFUSED, Map.of("ns", ns)))
                            .add(1, write.time(), id, write.client());
                }
            }
            noteUnconfirmed(run);
        }
    }

    @Override
    public void tried(Event.Write write) {
        write.runs().forEach(this::noteUnconfirmed);
    }

    /** With arrival times, an id may come again after a delete. In another namespace it always may. */
    @Override
    public void ids(Arrival ids) {
        if (!ids.timed()) {
            long generator =
                    ids.first().generator() ^ Integer.toUnsignedLong(ids.ns().hashCode());
            int repeats = listed.add(Oid.of(ids.second(), generator, ids.first().counter()), ids.count())
                    .repeats();
            if (repeats > 0) {
                findings.of(Finding.Kind.DUPLICATE_ID, ids.ns(), "The list has the same id more than once.")
                        .add(repeats, ids);
            }
        }
    }

    private void noteUnconfirmed(Run run) {
        if (run.outcome() == Outcome.UNCONFIRMED && run.first() != null) {
            unconfirmed.add(run.first(), run.count());
        }
    }
}
