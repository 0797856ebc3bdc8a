package dev.oidproxy.codec;

import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * Statements that follow each other in a write and are alike in what matters to their ids.
 *
 * @param index the place of the first, as replies number statements
 * @param idType the BSON type of a supplied id
 * @param first a supplied ObjectId, which the rest follow by one counter step each; or the one that an upsert names
 */
public record Span(
        int index,
        int count,
        String namespace,
        Kind kind,
        byte idType,
        @Nullable Oid first) {
    public enum Kind {
        SUPPLIED,
        /** The supplied id is a string of 24 hex digits. */
        SUPPLIED_AS_HEX,
        MISSING,
        /** No id, and no room for one: mongod adds its own after it has checked the size. */
        MISSING_AND_FULL,
        UPSERT
    }
}
