package dev.oidproxy.sources.internal.recover;

import dev.oidproxy.audit.internal.listing.Inserted;
import dev.oidproxy.objectid.Oid;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A run of documents with ObjectIds, and whether a higher id was visible before it.
 *
 * @param overtaker such an id; null if there was none, or none is known
 */
record Judged(Inserted documents, Late late, @Nullable Oid overtaker, boolean transaction) {
    enum Late {
        CERTAIN,
        POSSIBLE,
        /** The source does not have them in any telling order. */
        UNKNOWN,
        NO
    }

    /** Of an id that was inserted twice, the later insert counts: the first has been deleted. */
    static final Comparator<Judged> BY_ID = Comparator.comparing(Judged::ns)
            .thenComparing(Judged::low)
            .thenComparing(judged -> judged.documents.time(), Comparator.nullsLast(Comparator.reverseOrder()));

    /** For documents whose order is of no interest. */
    static Judged unasked(Inserted documents) {
        return new Judged(documents, Late.NO, null, false);
    }

    /** The same of one document that lies in the range of these. Who sent it is not known. */
    Judged within(Oid id) {
        return new Judged(Inserted.stored(ns(), id), late == Late.NO ? late : Late.POSSIBLE, overtaker, transaction);
    }

    String ns() {
        return documents.ns();
    }

    Oid low() {
        return Objects.requireNonNull(documents.range()).low();
    }

    Oid high() {
        return Objects.requireNonNull(documents.range()).high();
    }
}
