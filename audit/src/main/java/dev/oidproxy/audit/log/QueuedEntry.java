package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Run;
import java.util.List;

/** An entry on its way through {@link Settlement}, with what has been learnt of it since it was logged. */
final class QueuedEntry {
    final Entry entry;
    List<Run> runs;
    long committed;
    long visible;
    boolean repeat;

    /** Later news may still change it. */
    boolean open;

    /** It has left the line: passed on or, if still open, set aside. */
    boolean left;

    QueuedEntry(Entry entry) {
        this.entry = entry;
        committed = entry.event().time();
        if (entry.event() instanceof Event.Write write) {
            runs = write.runs();
            visible = write.timing().replied();
        } else {
            runs = List.of();
        }
    }

    Event.Write write() {
        return (Event.Write) entry.event();
    }

    int weight() {
        return entry.event().weight();
    }

    Settled settled() {
        Event.Write logged = write();
        Event.Write write = runs.equals(logged.runs())
                ? logged
                : new Event.Write(
                        logged.timing(),
                        logged.client(),
                        logged.command(),
                        logged.ns(),
                        logged.session(),
                        logged.writeConcern(),
                        logged.answered(),
                        logged.code(),
                        logged.concernCode(),
                        logged.untouched(),
                        logged.part(),
                        logged.parts(),
                        runs,
                        logged.layout());
        return new Settled(entry.proxy(), write, committed, visible, repeat);
    }
}
