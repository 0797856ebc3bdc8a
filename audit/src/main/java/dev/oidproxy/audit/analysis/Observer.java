package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;

/** Hears of single happenings, which the analysis itself only counts. Times are in microseconds since 1970. */
public interface Observer {
    Observer NONE = new Observer() {};

    /** A run of ids took its place in a namespace's order; those with no usable time take none. In a list, the time is the ids' own. */
    default void arrived(String ns, String generator, Oid first, int count, long time, boolean late) {}

    /** A run of ids with an arrival time came with no usable time of its own, and so took no place in the order. */
    default void setAside(String ns, String generator, Oid first, int count, long time) {}

    default void wrapped(String generator, Oid after, long time, boolean inverted) {}

    /** A finding on this generator's clock or state was raised, or has grown. */
    default void suspected(String generator) {}

    /** A write, after its ids. */
    default void written(Settled write) {}

    /** Any event but a write. */
    default void happened(Entry entry) {}

    /** Provisional: {@link Analysis#inHindsight} gives the last word. */
    default void missed(Miss miss) {}
}
