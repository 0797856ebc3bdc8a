package dev.oidproxy.audit.internal.focus;

import dev.oidproxy.audit.Event;
import java.util.function.IntConsumer;

/**
 * The part of a log that a question is about. The first pass over the log shows it every event. The second may then
 * leave out the <em>plain</em> writes that it did not ask for: those whose ids are known and were stored at once.
 *
 * <p>All other records are always read, and so is the first write of each connection to each namespace.
 */
public interface Focus {
    /** Sees one file in the first pass. Each has a thread of its own. */
    interface Lookout {
        void see(int line, Event event);

        void finish();
    }

    /** @param keep takes the number of a line that must be read, be it the present one or an earlier */
    Lookout lookout(IntConsumer keep);

    /** Whether the outcome of this write matters, so that the log must be read while its transaction is open. */
    boolean isAbout(Event.Write write);

    /** Asked after the first pass, for what no single file could tell. */
    boolean needs(Block block);
}
