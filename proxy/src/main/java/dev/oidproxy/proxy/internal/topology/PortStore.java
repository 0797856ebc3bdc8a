package dev.oidproxy.proxy.internal.topology;

import java.io.IOException;

/** Where a fleet keeps the table for one listening port. Both methods block, for a bounded time. */
public interface PortStore {
    /** {@link PortTable#EMPTY} if there is none yet. */
    PortTable read() throws IOException;

    /** Returns false, and changes nothing, unless the stored table is still the version before this one. */
    boolean write(PortTable next) throws IOException;
}
