package dev.oidproxy.codec;

import dev.oidproxy.objectid.Oid;
import java.util.Arrays;

/**
 * Which ObjectIds occur in which upsert. They are kept as 64-bit hashes, so that the request can be freed before its
 * reply says what was inserted.
 */
public final class Mentions {
    private static final long[] NONE = {};

    private long[] hashes = NONE;
    private int size;

    Mentions() {}

    void addAll(int statement, Document document) {
        add(statement, document, 1);
    }

    private void add(int statement, Document document, int depth) {
        if (depth > Bson.MAX_DEPTH) {
            throw UnreadableException.malformed("a statement nests too deeply");
        }
        Field field = document.fields();
        while (field.next()) {
            if (field.hasFields()) {
                add(statement, field.document(), depth + 1);
            } else if (field.type() == Bson.OBJECT_ID) {
                if (size == hashes.length) {
                    hashes = Arrays.copyOf(hashes, size + size / 2 + 4);
                }
                hashes[size++] = hash(statement, field.oidSeconds(), field.oidTail());
            }
        }
    }

    void finish() {
        if (size > 1) {
            Arrays.sort(hashes, 0, size);
        }
    }

    public boolean contains(int statement, Oid id) {
        return Arrays.binarySearch(hashes, 0, size, hash(statement, id.seconds(), id.tail())) >= 0;
    }

    int size() {
        return size;
    }

    private static long hash(int statement, long seconds, long tail) {
        return tail ^ ((seconds << 32 | statement) * 0x9e3779b97f4a7c15L);
    }
}
