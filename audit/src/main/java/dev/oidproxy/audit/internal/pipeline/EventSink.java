package dev.oidproxy.audit.internal.pipeline;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.log.Settled;

/** Takes settled events in arrival order. */
public interface EventSink {
    /** A write with its final outcomes. */
    default void write(Settled settled) {}

    /** A write that comes later or not at all. Its unconfirmed documents may be in the database already. */
    default void tried(Event.Write write) {}

    /** Any event but a write. */
    default void other(Entry entry) {}

    /** A run of ObjectIds. */
    default void ids(Arrival ids) {}

    default void otherIds(OtherIds ids) {}

    /** A namespace that the source has, though it may give none of its writes. */
    default void exists(String ns) {}

    default void damaged(Damage damage) {}

    default void covered(Coverage coverage) {}
}
