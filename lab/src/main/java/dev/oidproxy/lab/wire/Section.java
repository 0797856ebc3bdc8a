package dev.oidproxy.lab.wire;

import java.util.List;
import org.bson.BsonDocument;

/** A section of OP_MSG. */
public sealed interface Section {
    /** Kind 0. */
    record Body(BsonDocument document) implements Section {}

    /** Kind 1. */
    record Sequence(String name, List<? extends BsonDocument> documents) implements Section {}

    /** Any kind byte, followed by any bytes. */
    @SuppressWarnings("ArrayRecordComponent")
    record Other(int kind, byte[] bytes) implements Section {}
}
