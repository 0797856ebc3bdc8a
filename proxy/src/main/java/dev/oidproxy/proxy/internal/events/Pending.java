package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.codec.Document;

/** A request whose events depend on its reply. It ends by one of these two. */
public interface Pending {
    /** @throws UnreadableException before it has any effect */
    void answered(Document reply);

    /** No reply will come, or none that can be read. */
    void lost();
}
