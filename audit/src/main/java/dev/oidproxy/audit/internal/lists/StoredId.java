package dev.oidproxy.audit.internal.lists;

import dev.oidproxy.audit.IdType;
import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * What matters of an {@code _id}.
 *
 * @param digits of an ObjectId, or of a string that spells one
 */
public record StoredId(IdType type, @Nullable Oid digits) {
    public static StoredId of(IdType type) {
        return new StoredId(type, null);
    }
}
