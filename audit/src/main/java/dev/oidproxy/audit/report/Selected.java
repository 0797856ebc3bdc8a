package dev.oidproxy.audit.report;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.internal.pipeline.Arrival;
import dev.oidproxy.audit.internal.pipeline.EventSink;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settled;

/** Passes on what a {@link Selection} covers. */
final class Selected implements EventSink {
    boolean timed = true;

    private final Selection selection;
    private final EventSink next;

    Selected(Selection selection, EventSink next) {
        this.selection = selection;
        this.next = next;
    }

    @Override
    public void write(Settled settled) {
        Event.Write write = settled.write();
        if (selection.covers(write.time()) && selection.hasNamespace(write.ns()) && selection.hasApp(write.client())) {
            next.write(settled);
        } else {
            next.tried(write);
        }
    }

    @Override
    public void tried(Event.Write write) {
        next.tried(write);
    }

    @Override
    public void ids(Arrival ids) {
        timed &= ids.timed();
        if (selection.covers(ids.time()) && selection.hasNamespace(ids.ns()) && selection.hasApp(ids.client())) {
            next.ids(ids);
        }
    }

    @Override
    public void other(Entry entry) {
        if (includes(entry.event())) {
            next.other(entry);
        }
    }

    /** Of other damage it is not known how much time it took with it. */
    @Override
    public void damaged(Damage damage) {
        if (damage.kind() != Damage.Kind.UNCLEAN_STOP || selection.covers(damage.time())) {
            next.damaged(damage);
        }
    }

    /** Readers of any application stay, since they may have missed the documents of those selected. */
    private boolean includes(Event event) {
        if (event instanceof Event.Poll poll) {
            return selection.covers(poll.time()) && selection.hasNamespace(poll.ns());
        }
        if (event instanceof Event.Unfenced read) {
            return selection.covers(read.time()) && selection.hasNamespace(read.ns());
        }
        if (event instanceof Event.Unread unread) {
            return selection.covers(unread.time()) && selection.hasApp(unread.client());
        }
        return !(event instanceof Event.Gap gap) || selection.overlaps(gap.from(), gap.time());
    }
}
