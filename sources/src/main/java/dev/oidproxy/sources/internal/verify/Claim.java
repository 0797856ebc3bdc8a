package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.objectid.Oid;
import org.jspecify.annotations.Nullable;

/**
 * So many documents with ids from {@code low} to {@code high}, both included.
 *
 * @param era how many drops and renames the log had before them
 * @param exact whether they have each id of that range, and not just some
 */
record Claim(String ns, int era, Oid low, Oid high, int count, boolean exact, Standing standing) {
    /** What the log says of them. If it says several things of one id, the first of these holds. */
    enum Standing {
        STORED,
        UNCONFIRMED,
        /** They passed the proxy, but outside the time that is checked. */
        UNASKED,
        /** The reply hid whether an upsert inserted, or with which id. Anybody may have made it. */
        HIDDEN,
        UNLOGGED
    }

    static Claim run(String ns, int era, Oid first, int count, Standing standing) {
        Oid last = count == 1 ? first : new Oid(first.seconds(), first.tail() + count - 1);
        return new Claim(ns, era, first, last, count, true, standing);
    }

    static Claim somewhereIn(String ns, int era, long firstSecond, long lastSecond, int count, Standing standing) {
        return new Claim(ns, era, Oid.firstOf(firstSecond), lastOf(lastSecond), count, false, standing);
    }

    static Oid lastOf(long second) {
        return new Oid(second, -1);
    }

    /** Null if the two cannot be one. */
    @Nullable
    Claim joinedWith(Claim next) {
        boolean fits = exact
                ? next.low.seconds() == high.seconds() && next.low.tail() == high.tail() + 1 && next.low.counter() != 0
                : next.low.equals(low) && next.high.equals(high);
        return fits && standing == next.standing && era == next.era && ns.equals(next.ns)
                ? new Claim(ns, era, low, next.high, count + next.count, exact, standing)
                : null;
    }

    Claim in(String name) {
        return new Claim(name, era, low, high, count, exact, standing);
    }
}
