package dev.oidproxy.proxy;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Outcome;
import dev.oidproxy.audit.Session;
import dev.oidproxy.codec.Document;
import dev.oidproxy.codec.Status;

/**
 * A commit or an abort. It is logged whether or not this proxy saw the transaction's writes, which may have come
 * through another one or before a restart.
 */
final class TransactionExchange implements Exchange {
    private final Session session;
    private final boolean commit;
    private final Client client;
    private final Services services;
    private final Journal.Ticket ticket;

    TransactionExchange(Session session, boolean commit, Client client, Services services) {
        this.session = session;
        this.commit = commit;
        this.client = client;
        this.services = services;
        this.ticket = services.journal().open();
    }

    static Exchange of(Document command, Client client, Services services) {
        Session session = Sessions.of(command);
        if (session == null || !session.transaction()) {
            return PLAIN;
        }
        return new TransactionExchange(session, command.first().is("commitTransaction"), client, services);
    }

    @Override
    public boolean readsReply() {
        return true;
    }

    @Override
    public Verdict answered(Document reply) {
        Status status = Status.of(reply);
        finish(outcomeOf(status), status.ok() ? status.concernCode() : status.code());
        return services.journal().whenRecorded();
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
        services.journal().record(ticket, 1, (timing, index) -> {
            Event.Transaction news = new Event.Transaction(timing, client, session, outcome, code);
            services.fence().heard(news);
            return news;
        });
    }
}
