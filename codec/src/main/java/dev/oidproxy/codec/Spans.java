package dev.oidproxy.codec;

import dev.oidproxy.codec.Span.Kind;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayList;
import java.util.List;

/** Folds statements into spans, allocating only where one span ends and the next begins. */
final class Spans {
    private final List<Span> finished = new ArrayList<>(1);

    private int index;
    private int count;
    private String namespace = "";
    private Kind kind = Kind.MISSING;
    private byte idType;
    private long seconds;
    private long tail;

    void add(int statement, String in, Kind as, Field id) {
        if (!continues(statement, in, as, id)) {
            finishSpan();
            index = statement;
            namespace = in;
            kind = as;
            idType = id.type();
            if (idType == Bson.OBJECT_ID) {
                seconds = id.oidSeconds();
                tail = id.oidTail();
            }
        }
        count++;
    }

    List<Span> finish() {
        finishSpan();
        return finished;
    }

    private boolean continues(int statement, String in, Kind as, Field id) {
        if (count == 0 || statement != index + count || as != kind || id.type() != idType || !in.equals(namespace)) {
            return false;
        }
        if (idType != Bson.OBJECT_ID) {
            return true;
        }
        long next = tail + count;
        return id.oidTail() == next && id.oidSeconds() == seconds && (next & Oid.MAX_COUNTER) != 0;
    }

    private void finishSpan() {
        if (count > 0) {
            Oid first = idType == Bson.OBJECT_ID ? new Oid(seconds, tail) : null;
            finished.add(new Span(index, count, namespace, kind, idType, first));
            count = 0;
        }
    }
}
