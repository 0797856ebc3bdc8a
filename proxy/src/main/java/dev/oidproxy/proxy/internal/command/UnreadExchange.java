package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.codec.Document;
import dev.oidproxy.proxy.internal.events.LogListener;
import dev.oidproxy.proxy.internal.net.Exchange;

/** A request that was not understood may have been a write, so its reply waits for its record too. */
record UnreadExchange(LogListener log) implements Exchange {
    @Override
    public boolean readsReply() {
        return true;
    }

    @Override
    public Verdict answered(Document reply) {
        return unreadable();
    }

    @Override
    public Verdict unreadable() {
        return RecordedExchange.forwardWhenKept(log);
    }
}
