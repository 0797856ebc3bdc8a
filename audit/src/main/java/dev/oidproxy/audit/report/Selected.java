package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.analysis.Analysis;
import dev.oidproxy.audit.analysis.Finding;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.Coverage;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.internal.pipeline.OtherIds;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settled;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Passes on what a {@link Selection} covers, and notes what the source was. */
final class Selected implements EventSink {
    boolean timed = true;

    private final Selection selection;
    private final Analysis next;
    private final EventSink alongside;
    private final Patterns namespaces;
    private final Patterns apps;
    private final long from;
    private final long to;
    private @Nullable Coverage coverage;
    private boolean logged = true;

    /** @param alongside gets everything, selected or not */
    Selected(Selection selection, Analysis next, EventSink alongside) {
        this.selection = selection;
        this.next = next;
        this.alongside = alongside;
        this.namespaces = new Patterns("--ns", "namespace", selection.namespaces());
        this.apps = new Patterns("--app", "writing application", selection.apps());
        this.from = selection.from() == null ? Long.MIN_VALUE : Micros.of(selection.from());
        this.to = selection.to() == null ? Long.MAX_VALUE : Micros.of(selection.to());
    }

    @Override
    public void write(Settled settled) {
        alongside.write(settled);
        Event.Write write = settled.write();
        boolean app = hasApp(write.client());
        boolean place = hasPlace(write.ns(), write.time());
        if (app && place) {
            next.write(settled);
        } else {
            next.leftOut(write, place);
        }
    }

    @Override
    public void tried(Event.Write write) {
        alongside.tried(write);
        if (hasApp(write.client()) && hasPlace(write.ns(), write.time())) {
            next.tried(write);
        } else {
            next.leftOut(write, false);
        }
    }

    @Override
    public void ids(Arrival ids) {
        alongside.ids(ids);
        logged = false;
        timed &= ids.timed();
        if (hasPlace(ids.ns(), ids.time()) && hasApp(ids.client())) {
            next.ids(ids);
        }
    }

    /** With no time at all, they are in no period that was asked for. */
    @Override
    public void otherIds(OtherIds ids) {
        alongside.otherIds(ids);
        logged = false;
        timed &= ids.timed();
        boolean inPeriod = ids.timed() ? covers(ids.time()) : selection.from() == null && selection.to() == null;
        if (namespaces.match(ids.ns()) && inPeriod && hasApp(null)) {
            next.otherIds(ids);
        }
    }

    @Override
    public void exists(String ns) {
        alongside.exists(ns);
        namespaces.match(ns);
    }

    @Override
    public void other(Entry entry) {
        alongside.other(entry);
        if (includes(entry.event())) {
            next.other(entry);
        }
    }

    /** Of other damage it is not known how much time it took with it. */
    @Override
    public void damaged(Damage damage) {
        alongside.damaged(damage);
        if (damage.kind() != Damage.Kind.UNCLEAN_STOP || covers(damage.time())) {
            next.damaged(damage);
        }
    }

    @Override
    public void covered(Coverage told) {
        alongside.covered(told);
        coverage = told;
    }

    /** What the source said of itself, or else what its events show. */
    Coverage coverage() {
        return coverage != null
                ? coverage
                : new Coverage(logged ? Coverage.Kind.LOG : Coverage.Kind.FILE, "", null, null, List.of());
    }

    /** One for each pattern that has matched nothing, in the period or outside it. */
    List<Finding> unmatched() {
        return Stream.concat(namespaces.unmatched(), apps.unmatched()).toList();
    }

    private boolean hasPlace(String ns, long time) {
        return namespaces.match(ns) && covers(time);
    }

    private boolean hasApp(@Nullable Client client) {
        return apps.match(client == null || client.app() == null ? "" : client.app());
    }

    private boolean covers(long time) {
        return time >= from && time < to;
    }

    /** Readers and drops of any application stay, since they bear on the documents of those selected. */
    private boolean includes(Event event) {
        if (event instanceof Event.Poll poll) {
            return hasPlace(poll.ns(), poll.time());
        }
        if (event instanceof Event.Unfenced read) {
            return hasPlace(read.ns(), read.time());
        }
        if (event instanceof Event.Drop drop) {
            boolean source = drop.wholeDatabase() || namespaces.match(drop.ns());
            boolean target = drop.renamedTo() != null && namespaces.match(drop.renamedTo());
            return (source || target) && covers(drop.time());
        }
        if (event instanceof Event.Unread unread) {
            return hasApp(unread.client()) && covers(unread.time());
        }
        if (event instanceof Event.Late late) {
            return hasPlace(late.ns(), late.time()) && apps.match(late.app() == null ? "" : late.app());
        }
        if (event instanceof Event.Uncovered uncovered) {
            // A clock that was set back meanwhile puts the end before the start.
            return selection.overlaps(
                    Math.min(uncovered.from(), uncovered.time()), Math.max(uncovered.from(), uncovered.time()));
        }
        return !(event instanceof Event.Gap gap) || selection.overlaps(gap.from(), gap.time());
    }
}
