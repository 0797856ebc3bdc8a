package dev.oidproxy.proxy.internal.events;

import dev.oidproxy.audit.Event;
import dev.oidproxy.codec.WriteCommand;
import dev.oidproxy.config.internal.Wildcards;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Keeps the namespaces that {@code audit-ns} leaves out from the log. The other listeners hear of them all the same. */
public final class LogScope implements Listener {
    private final Listener log;
    private final Predicate<String> logged;
    private final List<Event.Write> parts = new ArrayList<>();

    /** With no patterns, everything is logged. */
    public LogScope(List<String> patterns, Listener log) {
        this.log = log;
        this.logged = patterns.isEmpty() ? namespace -> true : Wildcards.anyOf(patterns);
    }

    public boolean includes(WriteCommand command) {
        return command.spans().stream().anyMatch(span -> logged.test(span.namespace()));
    }

    @Override
    public void heard(Event event) {
        if (event instanceof Event.Write write && write.parts() > 1) {
            collect(write);
            return;
        }
        if (includes(event)) {
            log.heard(event);
        }
    }

    private boolean includes(Event event) {
        if (event instanceof Event.Write write) {
            return logged.test(write.ns());
        }
        if (event instanceof Event.Poll poll) {
            return logged.test(poll.ns());
        }
        if (event instanceof Event.Drop drop) {
            // Which collections a database held is not known.
            String target = drop.renamedTo();
            return drop.wholeDatabase() || logged.test(drop.ns()) || (target != null && logged.test(target));
        }
        if (event instanceof Event.Late late) {
            return logged.test(late.ns());
        }
        return !(event instanceof Event.Unfenced read) || logged.test(read.ns());
    }

    /** A reader of the log waits for a write's last part, so those that remain are numbered anew. */
    private void collect(Event.Write write) {
        if (logged.test(write.ns())) {
            parts.add(write);
        }
        if (write.part() < write.parts()) {
            return;
        }
        for (int i = 0; i < parts.size(); i++) {
            Event.Write part = parts.get(i);
            log.heard(new Event.Write(
                    part.timing(),
                    part.client(),
                    part.command(),
                    part.ns(),
                    part.session(),
                    part.writeConcern(),
                    part.answered(),
                    part.code(),
                    part.concernCode(),
                    part.untouched(),
                    i + 1,
                    parts.size(),
                    part.runs(),
                    part.layout()));
        }
        parts.clear();
    }
}
