package dev.oidproxy.codec;

import org.jspecify.annotations.Nullable;

/**
 * Recent namespaces, by their bytes. Nearly every command names one that was just named, and the same string again
 * needs no decoding, joining or hashing. Threads may overwrite each other's entries, which costs only a miss.
 */
final class Namespaces {
    private static final int SLOTS = 256;

    /** Every name that a server accepts is shorter. */
    private static final int MAX_FIELD = 300;

    @SuppressWarnings("ArrayRecordComponent")
    private record Known(byte[] database, byte[] collection, String namespace) {}

    private static final @Nullable Known[] RECENT = new Known[SLOTS];

    private Namespaces() {}

    static String of(Field database, Field collection) {
        if (database.type() != Bson.STRING
                || collection.type() != Bson.STRING
                || database.size() + collection.size() > MAX_FIELD) {
            return join(database, collection);
        }
        int slot = Math.floorMod(31 * database.hash() + collection.hash(), SLOTS);
        Known known = RECENT[slot];
        if (known == null || !database.hasBytes(known.database()) || !collection.hasBytes(known.collection())) {
            known = new Known(database.toByteArray(), collection.toByteArray(), join(database, collection));
            RECENT[slot] = known;
        }
        return known.namespace();
    }

    private static String join(Field database, Field collection) {
        return database.text("") + "." + collection.text("");
    }
}
