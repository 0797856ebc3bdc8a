package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.generator.SeenIds;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Finds ids that the server refused as duplicates with no retry to explain it, and ids that a list repeats. */
record DuplicateIdDetector(Findings findings, SeenIds unconfirmed, SeenIds listed, Map<String, Integer> drops)
        implements Detector {
    private static final int DROPPED_NAMES = 10_000;
    private static final String REFUSED =
            "The server refused an _id that the collection already had, and no retry or unconfirmed try explains it.";

    private static final String LISTED = "The list has the same id more than once.";

    DuplicateIdDetector(Findings findings, Limits limits) {
        this(findings, new SeenIds(limits.blocks() / 4), new SeenIds(limits.blocks()), new HashMap<>());
    }

    @Override
    public void write(Settled settled) {
        Event.Write write = settled.write();
        for (Run run : write.runs()) {
            for (int i = 0; run.duplicateId() && run.first() != null && !settled.repeat() && i < run.count(); i++) {
                Oid id = run.first().plus(i);
                if (!unconfirmed.contains(id)) {
                    String ns = write.ns();
                    findings.of(
                                    Finding.Kind.DUPLICATE_ID,
                                    ns,
                                    count -> evidence(ns, count, " refused as used already", REFUSED))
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
            long generator = ids.first().generator() ^ Integer.toUnsignedLong(incarnation(ids.ns()));
            int repeats = listed.add(Oid.of(ids.second(), generator, ids.first().counter()), ids.count())
                    .repeats();
            if (repeats > 0) {
                findings.of(
                                Finding.Kind.DUPLICATE_ID,
                                ids.ns(),
                                count -> evidence(ids.ns(), count, " listed again", LISTED))
                        .add(repeats, ids);
            }
        }
    }

    /** Only a list needs this, and so only a source that has begun to give one. */
    @Override
    public void other(Entry entry) {
        if (entry.event() instanceof Event.Drop drop && !listed.isEmpty()) {
            Stream.concat(Stream.of(drop.ns()), Stream.ofNullable(drop.renamedTo()))
                    .filter(name -> drops.size() < DROPPED_NAMES || drops.containsKey(name))
                    .forEach(name -> drops.merge(name, 1, Integer::sum));
        }
    }

    /** Differs between namespaces, and after each drop. */
    private int incarnation(String ns) {
        if (drops.isEmpty()) {
            return ns.hashCode();
        }
        String database = ns.substring(0, Math.max(0, ns.indexOf('.')));
        return ns.hashCode() + (drops.getOrDefault(ns, 0) + drops.getOrDefault(database, 0)) * 0x9e3779b9;
    }

    private static Evidence evidence(String ns, long count, String fate, String text) {
        String headline = Words.count(count, "id") + NamespaceOrder.in(ns) + (count == 1 ? " was" : " were") + fate;
        return new Evidence(headline, text, Map.of("ns", ns));
    }

    private void noteUnconfirmed(Run run) {
        if (run.outcome() == Outcome.UNCONFIRMED && run.first() != null) {
            unconfirmed.add(run.first(), run.count());
        }
    }
}
