package dev.oidproxy.codec.internal;

import dev.oidproxy.codec.Document;

/** What a {@code find}, an {@code aggregate} or a {@code distinct} has to do with the order of ids. */
public sealed interface Read permits IdRead, Read.Other {
    static Read of(Document command) {
        return new ReadParser(command).parse();
    }

    /** A read that does not go by a range or the order of ids. */
    enum Other implements Read {
        /** It cannot go past a document: it asks for given ids, one document, a summary or a change stream. */
        HARMLESS,
        /** It chooses documents in some other way, such as by a time field. */
        NOT_BY_ID
    }
}
