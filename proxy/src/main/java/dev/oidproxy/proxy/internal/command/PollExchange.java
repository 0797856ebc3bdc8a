package dev.oidproxy.proxy.internal.command;

import dev.oidproxy.proxy.internal.events.Polls;
import dev.oidproxy.proxy.internal.net.Exchange;
import org.jspecify.annotations.Nullable;

/** Tells a reader's record when its replies pass. They stream through unread. */
record PollExchange(Polls.@Nullable Progress reader, Runnable onReply) implements Exchange {
    static Exchange of(Polls.@Nullable Progress reader) {
        return reader == null ? PLAIN : new PollExchange(reader, () -> {});
    }

    @Override
    public void passed() {
        if (reader != null) {
            reader.answered();
        }
        onReply.run();
    }

    @Override
    public void lost() {
        passed();
    }

    @Override
    public Exchange following() {
        if (reader != null) {
            reader.expectsMore();
        }
        return of(reader);
    }
}
