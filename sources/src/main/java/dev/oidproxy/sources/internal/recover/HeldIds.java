package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.objectid.Oid;
import java.io.Closeable;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The ObjectIds that a deployment or a file holds. */
interface HeldIds extends Closeable {
    Set<String> namespaces() throws IOException;

    @Nullable
    Oid last(String ns) throws IOException;

    /** The lowest id that is not below this one. Calls must ascend, by namespace and then by id. */
    @Nullable
    Oid ceiling(String ns, Oid id) throws IOException;

    default boolean has(String ns, Oid id) throws IOException {
        return id.equals(ceiling(ns, id));
    }
}
