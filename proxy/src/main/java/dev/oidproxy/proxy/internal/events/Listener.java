package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Event;
import dev.oidproxy.codec.Status;
import dev.oidproxy.objectid.Oid;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hears of the proxy's traffic, on the event loops, and so must not block. */
public interface Listener {
    /** Each event, in the one order that all listeners see. */
    void heard(Event event);

    /** A write has come, and is not yet sent. One of {@link #ended} and {@link #abandoned} follows. */
    default void arrived(PendingWrite write) {}

    /** The write is a retry, and gets the ids of its first try again. */
    default void reuses(PendingWrite write, Oid first) {}

    /**
     * Called after its records have been heard. It may have none, as an upsert that matched does.
     *
     * @param status null if no reply came
     */
    default void ended(PendingWrite write, @Nullable Status status, List<Event.Write> records) {}

    /** The write never reached the server, so it leaves no record. */
    default void abandoned(PendingWrite write) {}

    /** A server has become primary, or has ceased to be. */
    default void primaryChanged() {}
}
