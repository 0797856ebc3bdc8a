package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.objectid.Oid;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one namespace has got, as far as its readers are concerned. */
final class WrittenIds {
    final String name;
    final List<ReaderMisses> readers = new ArrayList<>(0);

    /** What its readers' next polls may show to be missed, oldest first. */
    final Deque<ReaderMisses.Visible> kept = new ArrayDeque<>(0);

    long droppedUntil = Long.MIN_VALUE;

    @Nullable
    Oid highest;

    /** Without those dated so far ahead that a reader who stays behind the clock never gets them. */
    @Nullable
    Oid highestDated;

    boolean hasDocuments;

    /** Whether a write was acknowledged before a majority had it, as far as its write concern tells. */
    boolean hasWeakWrites;

    // What is known of ids that the server made is their second and their time in flight.
    long serverMadeWrites;
    long serverMadeSecond = -1;
    long serverMadeUntil;

    WrittenIds(String name) {
        this.name = name;
    }

    /** The collection was dropped, or replaced by one with these highest ids. */
    void restart(@Nullable Oid top, @Nullable Oid topDated) {
        highest = top;
        highestDated = topDated;
        serverMadeSecond = -1;
    }

    /** An id above all that it has got. */
    Oid reach() {
        long second = Math.max(serverMadeSecond, highest == null ? -1 : highest.seconds());
        return Oid.firstOf(Math.min(Oid.MAX_SECONDS, second + 1));
    }
}
