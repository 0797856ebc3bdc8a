package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/** The ids between two bounds of a reader, and the read that took it over them. */
final class Pass {
    /** Exclusive, as is the upper: a bound is an id that the reader has. Null if it read from the very start. */
    final @Nullable Oid lower;

    Oid upper;

    /** What was visible before this was read. */
    final long asked;

    /** What reached the proxy after this was not. */
    long answered;

    /** By the proxy's clock; the times above are steady. */
    final long firstPolled;

    long polled;

    /** False if the reader had other conditions, or may come this way again. */
    boolean sure;

    /** Whether the log saw the upper bound being written, and so knows what it overtook. */
    boolean seenWritten;

    /** Whether the upper bound is only a guess from above, so that no document is missed unless it was overtaken. */
    boolean estimated;

    /** Whether the fence cut the read at or above the upper bound. */
    boolean fenced;

    long certainMisses;

    Pass(@Nullable Oid lower, Oid upper, long asked, long answered, long polled) {
        this.lower = lower;
        this.upper = upper;
        this.asked = asked;
        this.answered = answered;
        this.firstPolled = polled;
        this.polled = polled;
    }

    void doubt() {
        sure = false;
        certainMisses = 0;
    }

    /** Takes in the next pass, keeping of each time and flag the one that claims less. */
    void extend(Pass next) {
        upper = next.upper;
        answered = Math.max(answered, next.answered);
        polled = next.polled;
        sure &= next.sure;
        seenWritten &= next.seenWritten;
        estimated &= next.estimated;
        fenced &= next.fenced;
        certainMisses = sure ? certainMisses + next.certainMisses : 0;
    }
}
