package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The readers that page by {@code _id}. A read's new bound is known only from the poll after it, so recent writes are
 * kept to be checked against it then.
 */
final class Readers {
    /** This fraction of the limit is kept in any case, for the first poll of a reader that is not yet known. */
    private static final int SPARE_SHARE = 16;

    private record Key(String ns, @Nullable String app, String host) {
        static Key of(String ns, Client client) {
            return new Key(ns, client.app(), client.host());
        }
    }

    /** The recent landings of one namespace, oldest first. */
    static final class Window {
        private final Deque<Recent> kept = new ArrayDeque<>(0);
        private long droppedUntil;
    }

    /** A landing that later polls may have missed. */
    private static final class Recent {
        private final Landing landing;
        private final boolean overtaken;
        private final long keptAt;

        /** Unknown ids span many passes, and count once for each reader. */
        private List<Reader> missedBy = List.of();

        private Recent(Landing landing, boolean overtaken, long keptAt) {
            this.landing = landing;
            this.overtaken = overtaken;
            this.keptAt = keptAt;
        }

        private void missedBy(Reader reader) {
            missedBy = Stream.concat(missedBy.stream(), Stream.of(reader)).toList();
        }
    }

    private final Limits limits;
    private final Findings findings;
    private final Observer observer;
    private final LongPredicate isOnlyServer;
    private final RecentMap<Key, Reader> readers;
    private final Map<String, List<Reader>> byNamespace = new HashMap<>();
    private final Deque<Recent> recent = new ArrayDeque<>();
    private long newest;
    private long uncheckedPolls;
    private long forgotten;

    Readers(Limits limits, LongPredicate isOnlyServer, Findings findings, Observer observer) {
        this.limits = limits;
        this.findings = findings;
        this.observer = observer;
        this.isOnlyServer = isOnlyServer;
        this.readers = new RecentMap<>(limits.readers());
    }

    void poll(String proxy, Event.Poll poll, Namespace ns, boolean seenWritten) {
        Reader reader = readerOf(proxy, poll, ns);
        Pass pass = reader.poll(proxy, poll, seenWritten);
        if (pass == null) {
            return;
        }
        uncheckedPolls += pass.asked < ns.recent().droppedUntil ? 1 : 0;
        for (Iterator<Recent> newestFirst = ns.recent().kept.descendingIterator(); newestFirst.hasNext(); ) {
            Recent kept = newestFirst.next();
            if (kept.keptAt < pass.asked) {
                break;
            }
            if (!kept.missedBy.contains(reader)
                    && reader.check(kept.landing, kept.overtaken, pass)
                    && kept.landing.run().first() == null) {
                kept.missedBy(reader);
            }
        }
    }

    void landed(Landing landing, boolean overtaken) {
        List<Reader> present = byNamespace.getOrDefault(landing.ns().name(), List.of());
        if (present.isEmpty() && !overtaken) {
            return;
        }
        newest = Math.max(newest, landing.visible());
        Recent kept = new Recent(landing, overtaken, newest);
        for (Reader reader : present) {
            if (reader.landed(landing, overtaken)) {
                kept.missedBy(reader);
            }
        }
        recent.add(kept);
        landing.ns().recent().kept.add(kept);
        while (recent.size() > limits.landings()
                || (recent.size() > limits.landings() / SPARE_SHARE && !isAwaited(recent.element()))) {
            Window window = recent.remove().landing.ns().recent();
            window.droppedUntil = window.kept.remove().keptAt;
        }
    }

    @Nullable
    Miss inHindsight(Miss miss) {
        Reader reader = readers.get(Key.of(miss.write().write().ns(), miss.reader()));
        return reader == null ? miss.doubted() : reader.inHindsight(miss);
    }

    List<String> limitsReached() {
        List<String> notes = new ArrayList<>();
        if (forgotten > 0) {
            notes.add("Stopped tracking " + Words.count(forgotten, "reader") + ", the longest idle first.");
        }
        if (uncheckedPolls > 0) {
            notes.add(
                    Words.count(uncheckedPolls, "poll")
                            + " came too many writes after the read before; misses among the earliest of those writes are not counted.");
        }
        return notes;
    }

    /** Whether a known reader's next poll may still need it. */
    private boolean isAwaited(Recent kept) {
        for (Reader reader : byNamespace.getOrDefault(kept.landing.ns().name(), List.of())) {
            if (reader.earliestRead() <= kept.keptAt) {
                return true;
            }
        }
        return false;
    }

    private Reader readerOf(String proxy, Event.Poll poll, Namespace ns) {
        Key key = Key.of(poll.ns(), poll.client());
        Reader reader = readers.get(key);
        if (reader == null) {
            reader = new Reader(proxy, poll, ns, limits.passes(), isOnlyServer, findings, observer);
            byNamespace.computeIfAbsent(poll.ns(), unused -> new ArrayList<>()).add(reader);
            Reader idle = readers.put(key, reader);
            if (idle != null) {
                forgotten++;
                byNamespace.computeIfPresent(
                        idle.ns(), (unused, list) -> list.remove(idle) && list.isEmpty() ? null : list);
            }
        }
        return reader;
    }
}
