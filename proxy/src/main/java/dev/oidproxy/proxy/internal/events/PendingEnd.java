package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Status;
import org.jspecify.annotations.Nullable;

/**
 * A commit or an abort. It is logged whether or not this proxy saw the transaction's writes, which may have come
 * through another one or before a restart.
 */
public final class PendingEnd implements Pending {
    private final EventStream events;
    private final Client client;
    private final Session session;
    private final boolean commit;
    private final EventStream.Ticket ticket;

    PendingEnd(EventStream events, Client client, Session session, boolean commit) {
        this.events = events;
        this.client = client;
        this.session = session;
        this.commit = commit;
        this.ticket = events.open();
    }

    /** Null if the command names no transaction. */
    public static @Nullable PendingEnd arrived(EventStream events, Client client, Document command) {
        Session session = Sessions.of(command);
        return session == null || !session.transaction()
                ? null
                : new PendingEnd(events, client, session, command.first().is("commitTransaction"));
    }

    @Override
    public void answered(Document reply) {
        Status status = Status.of(reply);
        finish(outcomeOf(status), status.ok() ? status.concernCode() : status.code());
    }

    private Outcome outcomeOf(Status status) {
        if (status.ok() && !commit) {
            return Outcome.ABORTED;
        }
        // With a write concern error, even "no such transaction" may be undone by a failover.
        if (status.concernCode() != 0) {
            return Outcome.UNCONFIRMED;
        }
        if (status.ok()) {
            return Outcome.STORED;
        }
        boolean gone = status.code() == ErrorCodes.NO_SUCH_TRANSACTION
                || (commit && status.labels().contains("TransientTransactionError"));
        return gone ? Outcome.ABORTED : Outcome.UNCONFIRMED;
    }

    @Override
    public void lost() {
        finish(Outcome.UNCONFIRMED, 0);
    }

    void finish(Outcome outcome, int code) {
        events.publish(ticket, 1, (timing, index) -> new Event.Transaction(timing, client, session, outcome, code));
    }
}
