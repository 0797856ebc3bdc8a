package dev.oidproxy.sources.internal.verify;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.log.Damage;
import dev.oidproxy.audit.report.Selection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** When the proxies of a log were watching, so that a document of that time must be in it. Times are in microseconds. */
final class Period {
    /** The seconds in which an id that the log lacks cannot have passed a proxy. */
    record Watched(Seconds logged, Seconds lost, Seconds crashed) {
        /** @param known whether its generator has written through a proxy, and so may have been in flight at a crash */
        boolean has(long second, boolean known) {
            return logged.contains(second) && !lost.contains(second) && !(known && crashed.contains(second));
        }
    }

    private static final long NEVER = Long.MAX_VALUE;

    private final Map<String, Watcher> processes = new HashMap<>();
    private final Seconds lost = new Seconds();
    private final Seconds crashed = new Seconds();
    private final long now;

    private static final class Watcher {
        long first = NEVER;
        long last = Long.MIN_VALUE;
        boolean stopped;
        Selection logs = Selection.ALL;

        /** While files are missing: the time of an event before them, and one that no line before them is after. */
        long missingSince = NEVER;

        long missingAfter = NEVER;

        long firstMissingSecond() {
            return second(Math.max(first, missingSince));
        }
    }

    /** @param now a time before the log is read, up to which a running proxy has watched */
    Period(long now) {
        this.now = now;
    }

    void add(Entry entry) {
        Watcher process = process(entry.proxy());
        Event event = entry.event();
        process.first = Math.min(process.first, event.time());
        process.last = Math.max(
                process.last,
                event instanceof Event.Request request ? request.timing().replied() : event.time());
        if (event.time() > process.missingAfter && !(event instanceof Event.Server)) {
            lost.add(process.firstMissingSecond(), second(event.time()));
            process.missingSince = NEVER;
            process.missingAfter = NEVER;
        }
        if (event instanceof Event.Start start) {
            process.logs = new Selection(start.namespaces(), List.of(), null, null);
        } else if (event instanceof Event.End) {
            process.stopped = true;
        } else if (event instanceof Event.Gap gap) {
            lost.add(second(gap.from()), second(gap.time()));
        }
    }

    void add(Damage damage) {
        if (damage.kind() == Damage.Kind.UNCLEAN_STOP) {
            process(damage.proxy()).stopped = true;
            crashed.add(second(damage.time()) - 1, second(damage.time()) + 1);
        } else if (damage.kind() == Damage.Kind.RETENTION || damage.kind() == Damage.Kind.MISSING_FILES) {
            Watcher process = process(damage.proxy());
            process.missingSince = Math.min(process.missingSince, Math.min(process.last, damage.time()));
            process.missingAfter = damage.time();
        }
    }

    boolean isEmpty() {
        return first() == NEVER;
    }

    /** Whether a proxy is still writing the log. */
    boolean isOpen() {
        return processes.values().stream().anyMatch(process -> !process.stopped);
    }

    long first() {
        return processes.values().stream().mapToLong(process -> process.first).reduce(NEVER, Math::min);
    }

    long lastRecord() {
        return processes.values().stream().mapToLong(process -> process.last).reduce(Long.MIN_VALUE, Math::max);
    }

    long last() {
        return isOpen() ? Math.max(now, lastRecord()) : lastRecord();
    }

    Watched of(String ns) {
        Seconds logged = new Seconds();
        Seconds blind = new Seconds();
        blind.addAll(lost);
        for (Watcher process : processes.values()) {
            long last = second(process.stopped ? process.last : last());
            if (process.logs.hasNamespace(ns)) {
                // An id of the first second may be older than the log.
                logged.add(second(process.first) + 1, last);
                blind.add(process.firstMissingSecond(), last);
            } else {
                blind.add(second(process.first), last);
            }
        }
        return new Watched(logged, blind, crashed);
    }

    static long second(long micros) {
        return Math.floorDiv(micros, Micros.SECOND);
    }

    private Watcher process(String proxy) {
        return processes.computeIfAbsent(proxy, name -> new Watcher());
    }
}
