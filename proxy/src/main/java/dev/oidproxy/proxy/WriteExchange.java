package dev.oidproxy.proxy;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Layout;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.codec.WriteReply;
import dev.oidproxy.objectid.IdBlock;
import dev.oidproxy.proxy.Budget.Lease;
import dev.oidproxy.proxy.Runs.Part;
import dev.oidproxy.proxy.internal.fence.Fence;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A write from its arrival to its record. All that time it keeps its place in the log and holds the fence. */
final class WriteExchange implements Exchange {
    private final WriteCommand command;
    private final Client client;
    private final Services services;
    private final @Nullable Session session;
    private final Journal.Ticket ticket;
    private final @Nullable Runnable releaseLease;
    private final Fence.@Nullable Claim claim;
    private Assignment assignment = Assignment.NOT_NEEDED;

    WriteExchange(Request request, WriteCommand command, Client client, Services services) {
        this.command = command;
        this.client = client;
        this.services = services;
        this.session = Sessions.of(request.message().body());
        this.ticket = services.journal().open();
        this.claim = services.fence().arrived(command, session);
        Lease lease = request.frame().lease();
        this.releaseLease = lease == null ? null : request.connection().watch(lease.split(command.heapBytes()));
    }

    @Nullable
    Session session() {
        return session;
    }

    void assigned(Assignment assignment) {
        this.assignment = assignment;
        IdBlock ids = assignment.ids();
        if (ids != null && claim != null && assignment.isRepeated()) {
            services.fence().reuses(claim, ids.first());
        }
    }

    @Override
    public boolean readsReply() {
        return true;
    }

    @Override
    public Verdict answered(Document reply) {
        finish(WriteReply.read(command.type(), reply));
        return services.journal().whenRecorded();
    }

    @Override
    public void lost() {
        finish(null);
    }

    @Override
    public long heapBytes() {
        return command.heapBytes();
    }

    /** For a write that was never sent. Its client may well send it again. */
    void abandon() {
        services.journal().discard(ticket);
        if (claim != null) {
            services.fence().abandoned(claim);
        }
        releaseMemory();
    }

    private void finish(@Nullable WriteReply reply) {
        Session transaction = session != null && session.transaction() ? session : null;
        Outcomes outcomes = new Outcomes(command, reply, transaction != null);
        List<Part> parts = Runs.of(command, assignment, outcomes);
        int code = reply == null ? 0 : reply.status().code();
        List<Event.Write> records = new ArrayList<>(parts.size());
        services.journal().record(ticket, parts.size(), (timing, index) -> {
            Part part = parts.get(index);
            records.add(new Event.Write(
                    timing,
                    client,
                    command.type().command(),
                    part.namespace,
                    session,
                    command.w(),
                    reply != null,
                    code,
                    reply == null ? 0 : reply.status().concernCode(),
                    part.untouched,
                    index + 1,
                    parts.size(),
                    part.runs,
                    layout()));
            return records.get(index);
        });
        if (claim != null) {
            services.fence().ended(claim, reply == null ? null : reply.status(), records);
        }
        if (transaction != null && outcomes.abortTransaction()) {
            new TransactionExchange(transaction, false, client, services).finish(Outcome.ABORTED, 0);
        }
        releaseMemory();
    }

    private Layout layout() {
        WriteCommand.IdPosition idAt = command.idAt();
        return new Layout(command.inline(), idAt == null ? null : Layout.Position.valueOf(idAt.name()));
    }

    private void releaseMemory() {
        if (releaseLease != null) {
            releaseLease.run();
        }
    }
}
