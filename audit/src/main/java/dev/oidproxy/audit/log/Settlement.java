package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.Session;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Takes entries in arrival order and gives each write once, with its final outcomes: transactions are resolved, also
 * across proxies, and retries are merged so that an id appears once.
 *
 * <p>All that comes out is in one arrival order, so a write that waits for news holds up the line. When the line is
 * full that write steps aside, and comes when it is settled. A write whose news does not come within ten minutes,
 * or for which there is no room, stands as it was logged.
 */
public final class Settlement implements Consumer<Entry> {
    /** Well beyond the two minutes for which drivers retry a transaction. */
    static final long WINDOW = 600 * Micros.SECOND;

    /** How long a write holds up the line under {@link #advance}. */
    private static final long PATIENCE = 5 * Micros.SECOND;

    private final int capacity;
    private final Consumer<Settled> writes;
    private final Consumer<Entry> others;
    private final Consumer<Event.Write> delayed;

    private final Queue<QueuedEntry> line = new ArrayDeque<>();
    private long lineWeight;

    /** The groups of writes that wait, the one with the oldest news first. */
    private final Map<Session, SessionWrites> waiting = new LinkedHashMap<>();

    private long waitingWeight;

    private final LastWrites latest;
    private long crowdedOut;

    /**
     * @param capacity counts runs of ids; it bounds the line, the writes that wait, and those remembered, each
     * @param delayed is told of a write that steps aside, as it was logged and in its place in the order
     */
    public Settlement(int capacity, Consumer<Settled> writes, Consumer<Entry> others, Consumer<Event.Write> delayed) {
        this.capacity = capacity;
        this.latest = new LastWrites(capacity);
        this.writes = writes;
        this.others = others;
        this.delayed = delayed;
    }

    @Override
    public void accept(Entry entry) {
        Event event = entry.event();
        expire(event.time());
        if (line.isEmpty() && event instanceof Event.Write write && needsNoNews(entry, write)) {
            writes.accept(new Settled(
                    entry.proxy(), write, write.time(), write.timing().replied(), false));
            return;
        }
        QueuedEntry pending = new QueuedEntry(entry);
        line.add(pending);
        lineWeight += pending.weight();
        if (event instanceof Event.Write write && write.session() != null) {
            SessionWrites group = take(write.session());
            group.add(pending);
            putBack(group, event.time());
        } else if (event instanceof Event.Transaction news) {
            SessionWrites group = take(news.session());
            group.hear(news);
            putBack(group, event.time());
        }
        release(Long.MIN_VALUE);
    }

    /** Lets time pass without an entry, for a caller that follows a running proxy. */
    public void advance(long nowMicros) {
        expire(nowMicros);
        release(nowMicros - PATIENCE);
    }

    /** Passes on all that still waits. */
    public void drain() {
        while (!waiting.isEmpty()) {
            close(take(oldestWaiting().session));
        }
        release(Long.MIN_VALUE);
    }

    /** How many documents were passed on as unconfirmed because there was no room to wait for news of them. */
    public long crowdedOut() {
        return crowdedOut;
    }

    /** True of nearly every write, which then is remembered as it is and waits in no line. */
    private boolean needsNoNews(Entry entry, Event.Write write) {
        Session session = write.session();
        return session == null
                || (SessionWrites.isCompleteAlone(write, session)
                        && (waiting.isEmpty() || !waiting.containsKey(session))
                        && latest.addIfNew(entry, session));
    }

    private SessionWrites take(Session session) {
        SessionWrites group = waiting.isEmpty() ? null : waiting.remove(session);
        if (group != null) {
            waitingWeight -= group.weight();
            return group;
        }
        group = latest.remove(session);
        return group == null ? new SessionWrites(session) : group;
    }

    private void putBack(SessionWrites group, long time) {
        group.lastNews = time;
        if (group.isComplete()) {
            close(group);
        } else {
            waiting.put(group.session, group);
            waitingWeight += group.weight();
        }
    }

    private void expire(long now) {
        while (!waiting.isEmpty() && (waitingWeight > capacity || now - oldestWaiting().lastNews > WINDOW)) {
            crowdedOut += waitingWeight > capacity ? oldestWaiting().unconfirmed() : 0;
            close(take(oldestWaiting().session));
        }
    }

    private SessionWrites oldestWaiting() {
        return waiting.values().iterator().next();
    }

    private void close(SessionWrites group) {
        for (QueuedEntry write : group.close()) {
            if (write.left) {
                writes.accept(write.settled());
            }
        }
        latest.add(group);
    }

    /** An open write steps aside if it came before that time. */
    private void release(long impatientBefore) {
        while (!line.isEmpty()) {
            QueuedEntry first = line.element();
            if (first.open && lineWeight <= capacity && first.entry.event().time() >= impatientBefore) {
                return;
            }
            line.remove();
            lineWeight -= first.weight();
            first.left = true;
            if (!(first.entry.event() instanceof Event.Write)) {
                others.accept(first.entry);
            } else if (first.open) {
                delayed.accept(first.write());
            } else {
                writes.accept(first.settled());
            }
        }
    }
}
