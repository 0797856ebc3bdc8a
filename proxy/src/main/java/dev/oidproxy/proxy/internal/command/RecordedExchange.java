package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.codec.Document;
import dev.oidproxy.proxy.internal.events.LogListener;
import dev.oidproxy.proxy.internal.events.Pending;
import dev.oidproxy.proxy.internal.net.Exchange;

/**
 * Hands a reply to what makes events of it, and holds it until the log has them. That is the promise of the log.
 *
 * @param release gives back what the request held, such as its memory
 */
record RecordedExchange(Pending pending, LogListener log, long heapBytes, Runnable release) implements Exchange {
    @Override
    public boolean readsReply() {
        return true;
    }

    @Override
    public boolean outlastsClient() {
        return true;
    }

    @Override
    public Verdict answered(Document reply) {
        long before = log.records();
        pending.answered(reply);
        if (log.records() == before) {
            // Its record is in the spool, or it left none, as an upsert that matched does.
            release.run();
            return Verdict.FORWARD;
        }
        // The records take the place of the request in memory, so a slow disk slows large writes down.
        return new Verdict.Gated(letGo -> log.whenKept(() -> {
            release.run();
            letGo.run();
        }));
    }

    @Override
    public Verdict unreadable() {
        long before = log.records();
        lost();
        return log.records() == before ? Verdict.FORWARD : forwardWhenKept(log);
    }

    @Override
    public void lost() {
        pending.lost();
        release.run();
    }

    static Verdict forwardWhenKept(LogListener log) {
        return new Verdict.Gated(log::whenKept);
    }
}
