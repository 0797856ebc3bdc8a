package dev.oidproxy.audit.internal.listing;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.IdType;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Origin;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Run;
import dev.oidproxy.audit.Session;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.internal.pipeline.Pipeline;
import dev.oidproxy.audit.internal.pipeline.Source;
import dev.oidproxy.audit.internal.reader.Servers;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settled;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Turns the writes of a log and the ids of every other source into {@link Inserted}, in arrival order. */
public final class Insertions implements EventSink {
    /** Nothing tells when a write without an answer took effect. It is given this long. */
    private static final long UNCONFIRMED_GRACE = Micros.SECOND;

    public interface Listener {
        void inserted(Inserted documents, Visibility visibility);

        default void happened(Event event) {}
    }

    private final Listener listener;
    private final Caveats caveats;
    private final Servers servers = new Servers();

    public Insertions(Listener listener, Caveats caveats) {
        this.listener = listener;
        this.caveats = caveats;
    }

    public static void read(Source source, Listener listener, Caveats caveats) throws IOException {
        Pipeline.read(source, new Insertions(listener, caveats)).ifPresent(caveats::warn);
        caveats.finish();
    }

    @Override
    public void write(Settled settled) {
        Event.Write write = settled.write();
        Session session = write.session();
        boolean transaction = session != null && session.transaction();
        long request = session != null && transaction
                ? session.hash() + session.txnNumber()
                : (long) settled.proxy().hashCode() << Integer.SIZE
                        ^ write.timing().seq();
        for (Run run : write.runs()) {
            long grace = run.outcome() == Outcome.UNCONFIRMED ? UNCONFIRMED_GRACE : 0;
            listener.inserted(
                    Inserted.of(write, run, range(write, run, grace)),
                    new Visibility(settled.committed(), settled.visible() + grace, transaction, request));
        }
    }

    private Inserted.@Nullable Range range(Event.Write write, Run run, long grace) {
        boolean objectIds = run.type() == IdType.OBJECT_ID || run.type() == IdType.MISSING;
        if (run.first() != null || !objectIds || run.origin() == Origin.NONE) {
            return Inserted.Range.of(run);
        }
        // The proxy's clock may have been set back in between.
        long replied = write.timing().replied();
        return new Inserted.Range(
                servers.lowestAt(Math.min(write.time(), replied)),
                servers.highestAt(Math.max(write.time(), replied) + grace));
    }

    @Override
    public void ids(Arrival ids) {
        Run run = Run.of(ids.first(), ids.count(), ids.origin(), Outcome.STORED);
        listener.inserted(
                new Inserted(ids.ns(), run, Inserted.Range.of(run), ids.client(), ids.timed() ? ids.time() : null),
                new Visibility(ids.time(), ids.time(), ids.transaction(), 0));
    }

    @Override
    public void otherIds(OtherIds ids) {
        Run run = new Run(null, ids.count(), ids.type(), Origin.UNKNOWN, Outcome.STORED, 0, false, false);
        listener.inserted(
                new Inserted(ids.ns(), run, null, null, ids.timed() ? ids.time() : null),
                new Visibility(ids.time(), ids.time(), false, 0));
    }

    @Override
    public void other(Entry entry) {
        if (entry.event() instanceof Event.Server server) {
            servers.add(server);
        }
        caveats.happened(entry.event());
        listener.happened(entry.event());
    }

    @Override
    public void damaged(Damage damage) {
        caveats.damaged(damage);
    }

    @Override
    public void covered(Coverage coverage) {
        caveats.covered(coverage);
    }
}
