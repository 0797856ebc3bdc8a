package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Status;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteReply;
import dev.oidproxy.objectid.IdBlock;
import dev.oidproxy.proxy.internal.assign.Assignment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A write from its arrival to its records. All that time it keeps its place in arrival order. */
public final class PendingWrite implements Pending {
    private final EventStream events;
    private final Client client;
    private final WriteCommand command;
    private final @Nullable Session session;
    private final EventStream.Ticket ticket;
    private Assignment assignment = Assignment.NOT_NEEDED;

    private PendingWrite(EventStream events, Client client, WriteCommand command, @Nullable Session session) {
        this.events = events;
        this.client = client;
        this.command = command;
        this.session = session;
        this.ticket = events.open();
    }

    /** The body is that of the command's message, and is not kept. */
    public static PendingWrite arrived(EventStream events, Client client, WriteCommand command, Document body) {
        PendingWrite write = new PendingWrite(events, client, command, Sessions.of(body));
        for (Listener listener : events.listeners()) {
            listener.arrived(write);
        }
        return write;
    }

    public Client client() {
        return client;
    }

    public WriteCommand command() {
        return command;
    }

    public @Nullable Session session() {
        return session;
    }

    public void assigned(Assignment assignment) {
        this.assignment = assignment;
        IdBlock ids = assignment.ids();
        if (ids != null && assignment.isRepeated()) {
            events.listeners().forEach(listener -> listener.reuses(this, ids.first()));
        }
    }

    @Override
    public void answered(Document reply) {
        finish(WriteReply.read(command.type(), reply));
    }

    @Override
    public void lost() {
        finish(null);
    }

    /** For a write that was never sent. */
    public void abandon() {
        events.discard(ticket);
        events.listeners().forEach(listener -> listener.abandoned(this));
    }

    private void finish(@Nullable WriteReply reply) {
        Session transaction = session != null && session.transaction() ? session : null;
        Outcomes outcomes = new Outcomes(command, reply, transaction != null);
        List<RunBuilder.Part> parts = RunBuilder.of(command, assignment, outcomes);
        Status status = reply == null ? null : reply.status();
        List<Event.Write> records = events.publish(
                ticket,
                parts.size(),
                (timing, index) -> new Event.Write(
                        timing,
                        client,
                        command.type().command(),
                        parts.get(index).namespace,
                        session,
                        command.w(),
                        status != null,
                        status == null ? 0 : status.code(),
                        status == null ? 0 : status.concernCode(),
                        parts.get(index).untouched,
                        index + 1,
                        parts.size(),
                        parts.get(index).runs,
                        layout()));
        for (Listener listener : events.listeners()) {
            listener.ended(this, status, records);
        }
        if (transaction != null && outcomes.abortTransaction()) {
            new PendingEnd(events, client, transaction, false).finish(Outcome.ABORTED, 0);
        }
    }

    private Layout layout() {
        WriteCommand.IdPosition idAt = command.idAt();
        return new Layout(command.inline(), idAt == null ? null : Layout.Position.valueOf(idAt.name()));
    }
}
