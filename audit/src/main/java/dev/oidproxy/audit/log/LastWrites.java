package dev.oidproxy.audit.log;

import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Session;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The last closed group of each session. A session does one thing at a time, so only that one can be retried. */
final class LastWrites {
    /** Few writes are retried, so one that was complete alone gets its group only then. */
    private static final class Last {
        Session session;
        int weight;

        @Nullable
        Entry alone;

        @Nullable
        SessionWrites group;

        Last(Session session) {
            this.session = session;
        }
    }

    /** The longest unused first. */
    private final Map<Long, Last> byHash = new LinkedHashMap<>(16, 0.75f, true);

    private final int capacity;
    private long weight;

    /** @param capacity counts runs of ids */
    LastWrites(int capacity) {
        this.capacity = capacity;
    }

    /** Takes a write that is complete alone. Returns false, and takes nothing, if it is a retry. */
    boolean addIfNew(Entry write, Session session) {
        Last last = byHash.get(session.hash());
        if (last != null && last.session.equals(session)) {
            return false;
        }
        replace(last, session, write, null, 1 + write.event().weight());
        return true;
    }

    void add(SessionWrites group) {
        replace(byHash.get(group.session.hash()), group.session, null, group, group.weight());
    }

    /** Null if the last group has another transaction number, or has been forgotten. */
    @Nullable
    SessionWrites remove(Session session) {
        Last last = byHash.get(session.hash());
        if (last == null || !last.session.equals(session)) {
            return null;
        }
        byHash.remove(session.hash());
        weight -= last.weight;
        return last.group != null ? last.group : SessionWrites.after(Objects.requireNonNull(last.alone), session);
    }

    private void replace(
            @Nullable Last known, Session session, @Nullable Entry alone, @Nullable SessionWrites group, int runs) {
        Last last = known != null ? known : byHash.computeIfAbsent(session.hash(), unused -> new Last(session));
        if (last.session.txnNumber() > session.txnNumber()) {
            return;
        }
        weight += runs - last.weight;
        last.session = session;
        last.weight = runs;
        last.alone = alone;
        last.group = group;
        while (weight > capacity) {
            Iterator<Last> oldestFirst = byHash.values().iterator();
            weight -= oldestFirst.next().weight;
            oldestFirst.remove();
        }
    }
}
