package dev.oidproxy.codec;

import dev.oidproxy.codec.internal.IdInterval;
import dev.oidproxy.codec.internal.IdRead;
import dev.oidproxy.codec.internal.Read;
import dev.oidproxy.codec.internal.ReadEdits;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * A {@code find} or an {@code aggregate} that sorts upward by {@code _id}.
 *
 * @deprecated Many readers page by {@code _id} in other ways, and cutting a read without waiting loses documents.
 */
@Deprecated
public final class PagingRead {
    private final Document command;
    private final IdRead read;

    private PagingRead(Document command, IdRead read) {
        this.command = command;
        this.read = read;
    }

    /** Null for any other read, for one that asks for given ids, for one that writes, and for one in a transaction. */
    public static @Nullable PagingRead of(Document command) {
        return Read.of(command) instanceof IdRead read
                        && read.order() == IdRead.Order.ASCENDING
                        && read.isolation() != IdRead.Isolation.TRANSACTION
                        && !read.writes()
                ? new PagingRead(command, read)
                : null;
    }

    public String namespace() {
        return read.namespace();
    }

    /** The id that it reads on from; null for a first page. */
    public @Nullable Oid bound() {
        return read.range().lower();
    }

    public boolean inclusive() {
        return read.range().lowerInclusive();
    }

    /** Whether anything but the bound may keep documents from the reader. */
    public boolean filtered() {
        return read.filtered() || read.skip() > 0 || read.range().upper() != null;
    }

    /** The same command, blind to ObjectIds from {@code limit} up. */
    public Document below(Oid limit) {
        return ReadEdits.hiding(command, IdInterval.above(limit, true));
    }
}
