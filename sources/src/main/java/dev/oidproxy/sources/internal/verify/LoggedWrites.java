package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.LogSource;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.internal.reader.Servers;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.audit.report.Selection;
import dev.oidproxy.objectid.Oid;
import dev.oidproxy.sources.internal.verify.Claim.Standing;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;

/** What a log says should be in the database, under the names that the collections have at its end. */
final class LoggedWrites implements EventSink, Closeable {
    /** How long after the proxy gave up on a write the server may still have made its ids. */
    private static final long UNANSWERED_SECONDS = 60;

    final Period period;
    final Makers makers = new Makers();
    final ServerGuess serverGuess = new ServerGuess(makers);
    final LogFaults faults = new LogFaults();
    final List<Event.Drop> drops = new ArrayList<>();

    Claims known = new Claims();

    /** Of these documents the log has only the number and the time. */
    Claims unknown = new Claims();

    /** Documents that have no ObjectId, or whose id the reply hid. */
    long unchecked;

    private final Selection selection;
    private final long settledBy;
    private final Servers servers = new Servers();

    /** @param settledBy a write that was settled after this time need not have been in the database when it was read */
    LoggedWrites(Selection selection, long now, long settledBy) {
        this.selection = selection;
        this.period = new Period(now);
        this.settledBy = settledBy;
    }

    void read(List<Path> logs, DoubleConsumer progress) throws IOException {
        Pipeline.read(LogSource.of(logs, period::add, progress), this).ifPresent(faults::add);
        if (drops.stream().anyMatch(drop -> drop.renamedTo() != null)) {
            known = known.after(drops);
            unknown = unknown.after(drops);
        }
    }

    @Override
    public void write(Settled settled) {
        Event.Write write = settled.write();
        boolean asked = selection.covers(write.time()) && settled.visible() <= settledBy;
        for (Run run : write.runs()) {
            if (run.first() != null) {
                makers.add(write, run.origin(), run.first());
            }
            if (run.outcome().mayBeStored()) {
                Standing standing = run.outcome() == Outcome.STORED ? Standing.STORED : Standing.UNCONFIRMED;
                add(settled, run, asked ? standing : Standing.UNASKED);
            }
        }
    }

    private void add(Settled settled, Run run, Standing standing) {
        String ns = settled.write().ns();
        if (run.first() != null) {
            known.add(Claim.run(ns, drops.size(), run.first(), run.count(), standing));
            return;
        }
        boolean mayBeObjectId = run.type() == IdType.OBJECT_ID || run.type() == IdType.MISSING;
        if (mayBeObjectId && run.origin() == Origin.SERVER) {
            addUnknown(settled, run, standing);
            return;
        }
        if (mayBeObjectId && run.origin() == Origin.UNKNOWN) {
            addUnknown(settled, run, Standing.HIDDEN);
        }
        unchecked += standing != Standing.UNASKED && selection.hasNamespace(ns) ? run.count() : 0;
    }

    private void addUnknown(Settled settled, Run run, Standing standing) {
        Event.Write write = settled.write();
        long first = servers.lowestAt(write.time()).seconds();
        long last = servers.highestAt(Math.max(write.timing().replied(), settled.visible()))
                .seconds();
        if (run.outcome() != Outcome.STORED) {
            last = Math.min(Oid.MAX_SECONDS, last + UNANSWERED_SECONDS);
        }
        unknown.add(Claim.somewhereIn(write.ns(), drops.size(), first, last, run.count(), standing));
    }

    @Override
    public void other(Entry entry) {
        Event event = entry.event();
        faults.add(event);
        if (event instanceof Event.Start start) {
            makers.addProxy(start.generator());
        } else if (event instanceof Event.Drop drop) {
            drops.add(drop);
        } else if (event instanceof Event.Server server) {
            servers.add(server);
            serverGuess.add(server);
            if (server.generator() != null) {
                makers.addServer(server.generator(), server.clockOffset());
            }
        }
    }

    @Override
    public void damaged(Damage damage) {
        period.add(damage);
        faults.add(damage);
    }

    @Override
    public void close() throws IOException {
        try {
            known.close();
        } finally {
            unknown.close();
        }
    }
}
