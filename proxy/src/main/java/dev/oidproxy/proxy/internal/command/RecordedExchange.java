package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.codec.Document;
import dev.oidproxy.proxy.internal.events.LogListener;
import dev.oidproxy.proxy.internal.events.Pending;
import dev.oidproxy.proxy.internal.net.Exchange;
import java.util.concurrent.CompletableFuture;

/** Hands a reply to what makes events of it, and lets it go on when the log's settings allow. */
record RecordedExchange(Pending pending, LogListener log, long heapBytes, Runnable freeMemory) implements Exchange {
    @Override
    public boolean readsReply() {
        return true;
    }

    @Override
    public Verdict answered(Document reply) {
        pending.answered(reply);
        freeMemory.run();
        CompletableFuture<Void> synced = log.synced();
        return synced == null ? Verdict.FORWARD : new Verdict.Later(synced.thenApply(done -> Verdict.FORWARD));
    }

    @Override
    public void lost() {
        pending.lost();
        freeMemory.run();
    }
}
