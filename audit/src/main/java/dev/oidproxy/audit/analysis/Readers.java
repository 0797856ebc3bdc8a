package dev.oidproxy.audit.analysis;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Event.Poll;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Words;
import dev.oidproxy.objectid.Oid;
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

    /** An id is taken to be visible this many seconds after the time in it, when its write is no longer at hand. */
    private static final long LONG_AGO = 60;

    private record Key(String ns, @Nullable String app, String host) {
        static Key of(String ns, Client client) {
            return new Key(ns, client.app(), client.host());
        }
    }

    /** The recent landings of one namespace, oldest first. */
    static final class Window {
        private final Deque<Recent> kept = new ArrayDeque<>(0);
        private long droppedUntil = Long.MIN_VALUE;
    }

    /** @param spared what had to leave the window while the reader was away, and that its last read may have passed */
    private record Followed(Reader reader, ReaderMisses misses, List<Recent> spared) {}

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
    private final RecentMap<Key, Followed> readers;
    private final Map<Namespace, List<Followed>> bySource = new HashMap<>();
    private final Deque<Recent> recent = new ArrayDeque<>();
    private final LatestRuns latest = new LatestRuns();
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

    void arrived(Landing landing) {
        latest.add(landing);
    }

    void poll(String proxy, Poll poll, long shift, Namespace ns, boolean seenWritten) {
        Key key = Key.of(poll.ns(), poll.client());
        Followed followed = readers.get(key);
        Namespace source = sourceOf(poll, ns, seenWritten, followed);
        Position now = new Position(
                proxy,
                poll,
                shift,
                seenWritten && source.hasDocuments(),
                isOnlyServer.test(poll.bound().generator()),
                source.reach());
        if (followed == null) {
            followed = follow(key, now, source);
        } else if (followed.reader().source() != source) {
            move(followed, source);
        }
        Reader reader = followed.reader();
        Position before = reader.latest();
        List<Pass> passes = reader.poll(now, id -> committed(source, id));
        check(followed, passes, poll.previous() != null && poll.previous().reads() == 1);
        if (!reader.habit.isPoller() && poll.previous() != null) {
            if (Reader.hasSkippedOn(before, now)) {
                reader.habit.cameBack(wasShortPage(now), followed.misses().any());
            } else if (!passes.isEmpty() && now.isAtDocument()) {
                reader.habit.cameBack(
                        wasHighest(now, source, passes.get(0).asked),
                        followed.misses().any());
            }
        }
        followed.misses().raiseIfDue();
    }

    void landed(Landing landing, boolean overtaken) {
        List<Followed> present = readersOf(landing.ns());
        if (present.isEmpty() && !overtaken) {
            return;
        }
        newest = Math.max(newest, landing.visible());
        Recent kept = new Recent(landing, overtaken, newest);
        for (Followed followed : present) {
            offer(followed, kept);
        }
        recent.add(kept);
        landing.ns().recent().kept.add(kept);
        while (recent.size() > limits.landings()
                || (recent.size() > limits.landings() / SPARE_SHARE && !isAwaited(recent.element()))) {
            drop(recent.remove());
        }
    }

    void finish() {
        for (Followed followed : readers.values()) {
            Reader reader = followed.reader();
            check(followed, reader.lastRange(id -> committed(reader.source(), id)), true);
        }
    }

    @Nullable
    Miss inHindsight(Miss miss) {
        Followed followed = readers.get(Key.of(miss.readNs(), miss.reader()));
        return followed == null ? miss.doubted() : followed.misses().inHindsight(miss);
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

    /** The log has no view definitions. A name that gets no writes is a view of where its bounds were written. */
    private Namespace sourceOf(Poll poll, Namespace ns, boolean seenWritten, @Nullable Followed followed) {
        if (ns.hasDocuments()) {
            return ns;
        }
        if (followed != null && followed.reader().readsView()) {
            return followed.reader().source();
        }
        String database = poll.ns().substring(0, poll.ns().indexOf('.') + 1);
        Landing written = seenWritten
                ? latest.newest(run -> run.has(poll.bound()) && run.ns().name().startsWith(database))
                : null;
        return written == null ? ns : written.ns();
    }

    private long committed(Namespace ns, Oid id) {
        Landing written = latest.find(ns, id);
        for (Iterator<Recent> older = ns.recent().kept.descendingIterator(); written == null && older.hasNext(); ) {
            Landing landing = older.next().landing;
            if (landing.visibleByProxyClock() / Micros.SECOND < id.seconds() - 1
                    || landing.visible() < newest - LONG_AGO * Micros.SECOND) {
                break;
            }
            written = landing.has(id) ? landing : null;
        }
        return written == null ? Long.MIN_VALUE : written.committed();
    }

    /** Whether the bound was the highest id that the read before could have returned. */
    private boolean wasHighest(Position now, Namespace ns, long asked) {
        Oid highest = ns.order().highest();
        Poll.Query read = now.previousQuery();
        boolean readAll = read.limit() == 0 && read.upper() == null;
        if (highest == null || !now.bound().isBelow(highest)) {
            return readAll || now.bound().equals(highest);
        }
        return highest.seconds() > now.poll().time() / Micros.SECOND - LONG_AGO
                && latest.newest(run -> run.ns() == ns && run.visible() < asked && isAbove(run, now.bound())) == null
                && (readAll || latest.find(ns, now.bound()) != null);
    }

    private static boolean isAbove(Landing run, Oid id) {
        return id.isBelow(run.run().first() == null ? run.low() : run.high());
    }

    /** One less than the limit is a full page: some ask for one more than they show, to know whether more follow. */
    private static boolean wasShortPage(Position now) {
        Poll.Query read = now.previousQuery();
        long step = now.query().skip() - read.skip();
        return read.limit() == now.query().limit() && (read.limit() == 0 || step < read.limit() - 1);
    }

    /** @param logged whether the read that made the passes is the one that the reader's last poll logged */
    private void check(Followed followed, List<Pass> passes, boolean logged) {
        Window window = followed.reader().source().recent();
        boolean sparedAll = logged && followed.reader().trail.size() > passes.size() && hasRoom(followed);
        for (Pass pass : passes) {
            for (Iterator<Recent> newestFirst = window.kept.descendingIterator(); newestFirst.hasNext(); ) {
                Recent kept = newestFirst.next();
                if (kept.keptAt < pass.asked) {
                    break;
                }
                check(followed, kept, pass);
            }
            followed.spared().forEach(kept -> check(followed, kept, pass));
        }
        uncheckedPolls += !sparedAll && passes.stream().anyMatch(pass -> pass.asked < window.droppedUntil) ? 1 : 0;
        followed.spared().clear();
    }

    private static void check(Followed followed, Recent kept, Pass pass) {
        if (!kept.missedBy.contains(followed.reader())
                && followed.misses().check(kept.landing, kept.overtaken, pass)
                && kept.landing.run().first() == null) {
            kept.missedBy(followed.reader());
        }
    }

    private static void offer(Followed followed, Recent kept) {
        if (followed.misses().landed(kept.landing, kept.overtaken)) {
            kept.missedBy(followed.reader());
        }
    }

    /** A job that runs now and then misses what came just after its read, which is the first to be dropped. */
    private void drop(Recent oldest) {
        Window window = oldest.landing.ns().recent();
        window.droppedUntil = window.kept.remove().keptAt;
        for (Followed followed : readersOf(oldest.landing.ns())) {
            if (hasRoom(followed) && followed.reader().mayHavePassed(oldest.landing)) {
                followed.spared().add(oldest);
            }
        }
    }

    private boolean hasRoom(Followed followed) {
        return followed.spared().size() < limits.passes() / 2;
    }

    /** Whether a known reader's next poll may still need it. */
    private boolean isAwaited(Recent kept) {
        for (Followed followed : readersOf(kept.landing.ns())) {
            if (followed.reader().earliestRead() <= kept.keptAt) {
                return true;
            }
        }
        return false;
    }

    private List<Followed> readersOf(Namespace source) {
        return bySource.getOrDefault(source, List.of());
    }

    private Followed follow(Key key, Position first, Namespace source) {
        Reader reader = new Reader(first, source, limits.passes());
        Followed followed =
                new Followed(reader, new ReaderMisses(reader, isOnlyServer, findings, observer), new ArrayList<>());
        bySource.computeIfAbsent(source, unused -> new ArrayList<>()).add(followed);
        Followed idle = readers.put(key, followed);
        if (idle != null) {
            forgotten++;
            leave(idle);
        }
        return followed;
    }

    private void move(Followed followed, Namespace source) {
        leave(followed);
        followed.reader().follow(source);
        bySource.computeIfAbsent(source, unused -> new ArrayList<>()).add(followed);
        source.recent().kept.forEach(kept -> offer(followed, kept));
    }

    private void leave(Followed followed) {
        bySource.computeIfPresent(
                followed.reader().source(), (unused, list) -> list.remove(followed) && list.isEmpty() ? null : list);
    }
}
