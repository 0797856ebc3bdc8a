package dev.oidproxy.audit.internal.reader;

import dev.oidproxy.audit.Client;
import dev.oidproxy.audit.Entry;
import dev.oidproxy.audit.Event;
import dev.oidproxy.audit.Micros;
import dev.oidproxy.audit.RecentMap;
import dev.oidproxy.audit.Words;
import dev.oidproxy.audit.internal.pipeline.Detector;
import dev.oidproxy.audit.internal.pipeline.Drops;
import dev.oidproxy.audit.internal.pipeline.Limits;
import dev.oidproxy.audit.log.Settled;
import dev.oidproxy.objectid.Oid;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Follows the readers that go by {@code _id}. A read's new bound is known only from the poll after it, so recent
 * writes are kept to be checked against it then.
 */
public final class MissDetector implements Detector {
    /** This fraction of the limit is kept in any case, for the first poll of a reader that is not yet known. */
    private static final int ALWAYS_KEPT_SHARE = 16;

    /** An id is taken to be visible this many seconds after the time in it, when its write is no longer at hand. */
    private static final long LONG_AGO = 60;

    private record Key(String ns, @Nullable String app, String host) {}

    private final Limits limits;
    private final LongPredicate isOnlyServer;
    private final Predicate<Oid> seenWritten;
    private final Consumer<Insertion> overtaken;
    private final Function<Reader, Reader.Listener> listeners;
    private final Servers servers = new Servers();
    private final SteadyClock clock = new SteadyClock();
    private final PendingInsertions pending;
    private final Map<String, WrittenIds> namespaces = new HashMap<>();
    private final RecentMap<Key, ReaderMisses> readers;
    private final Deque<ReaderMisses.Visible> kept = new ArrayDeque<>();
    private long keptWeight;
    private long newest;
    private long uncheckedPolls;
    private long forgotten;
    private boolean namespacesLeftOut;

    /** @param overtaken is told of ids that became visible when a higher one may have been visible already */
    public MissDetector(
            Limits limits,
            LongPredicate isServer,
            Predicate<Oid> seenWritten,
            Consumer<Insertion> overtaken,
            Function<Reader, Reader.Listener> listeners) {
        this.limits = limits;
        this.isOnlyServer = generator -> isServer.test(generator) && !servers.severalMakeIds();
        this.seenWritten = seenWritten;
        this.overtaken = overtaken;
        this.listeners = listeners;
        this.pending = new PendingInsertions(limits.insertions(), servers, this::becameVisible);
        this.readers = new RecentMap<>(limits.readers());
    }

    @Override
    public void write(Settled settled) {
        long shift = arrived(settled.proxy(), settled.write());
        WrittenIds ns = namespace(settled.write().ns());
        if (ns != null) {
            pending.add(ns, settled, shift);
        }
    }

    @Override
    public void other(Entry entry) {
        if (entry.event() instanceof Event.Server server) {
            servers.add(server);
        } else if (entry.event() instanceof Event.Poll poll) {
            long shift = arrived(entry.proxy(), poll);
            Optional.ofNullable(namespace(poll.ns())).ifPresent(ns -> poll(entry.proxy(), poll, shift, ns));
        } else if (entry.event() instanceof Event.Drop drop) {
            arrived(entry.proxy(), drop);
            dropped(drop);
        }
    }

    /** Lets time pass while nothing arrives. */
    public void advance(long time) {
        pending.advance(time + clock.shift());
    }

    @Override
    public void finish() {
        pending.advance(Long.MAX_VALUE);
        for (ReaderMisses misses : readers.values()) {
            uncheckedPolls += misses.check(misses.reader.lastRange(), true);
        }
    }

    /** Null if it was forgotten. */
    public @Nullable Reader find(String ns, Client client) {
        ReaderMisses misses = readers.get(new Key(ns, client.app(), client.host()));
        return misses == null ? null : misses.reader;
    }

    @Override
    public List<String> limitsReached() {
        List<String> notes = new ArrayList<>();
        if (forgotten > 0) {
            notes.add("Stopped tracking " + Words.count(forgotten, "reader") + ", the longest idle first.");
        }
        if (uncheckedPolls > 0) {
            notes.add(Words.count(uncheckedPolls, "poll") + " came too many writes after the read before; misses among"
                    + " the earliest of those writes are not counted.");
        }
        if (namespacesLeftOut) {
            notes.add("Readers were followed only in the first " + Words.count(limits.namespaces(), "namespace") + ".");
        }
        if (clock.proxiesDisagree()) {
            notes.add(
                    "One proxy's clock was set back, so misses of writes that passed another proxy may not be listed.");
        }
        return notes;
    }

    /** Those that have not been forgotten. */
    public List<Reader> readers() {
        return readers.values().stream().map(misses -> misses.reader).toList();
    }

    /** Its readers keep their bounds, and so still miss what is written below them. */
    private void dropped(Event.Drop drop) {
        WrittenIds from = namespaces.get(drop.ns());
        Oid highest = from == null ? null : from.highest;
        Oid highestDated = from == null ? null : from.highestDated;
        Drops.covered(drop, namespaces)
                .forEach(name -> Objects.requireNonNull(namespaces.get(name)).restart(null, null));
        Optional.ofNullable(drop.renamedTo()).map(this::namespace).ifPresent(to -> to.restart(highest, highestDated));
    }

    private long arrived(String proxy, Event.Request request) {
        long shift = clock.shift(proxy, request.timing());
        pending.advance(request.time() + shift);
        return shift;
    }

    private @Nullable WrittenIds namespace(String name) {
        WrittenIds ns = namespaces.get(name);
        namespacesLeftOut |= ns == null && namespaces.size() >= limits.namespaces();
        return ns == null && namespaces.size() < limits.namespaces()
                ? namespaces.computeIfAbsent(name, WrittenIds::new)
                : ns;
    }

    private void poll(String proxy, Event.Poll poll, long shift, WrittenIds ns) {
        Key key = new Key(poll.ns(), poll.client().app(), poll.client().host());
        ReaderMisses known = readers.get(key);
        boolean seen = seenWritten.test(poll.bound());
        WrittenIds source = ns;
        if (!ns.hasDocuments) {
            source = known != null && known.reader.readsView() ? known.reader.source : seen ? viewed(poll, ns) : ns;
        }
        boolean byServer = isOnlyServer.test(poll.bound().generator());
        Position now = new Position(proxy, poll, shift, seen && source.hasDocuments, byServer, source.reach());
        ReaderMisses misses =
                known != null ? known : follow(key, new Reader(now, source, limits.passes(), this::committed));
        misses.follow(source);
        Reader reader = misses.reader;
        Position before = reader.latest;
        List<Pass> passes = reader.poll(now);
        Event.Poll.Previous read = poll.previous();
        uncheckedPolls += misses.check(passes, known != null && read != null && read.reads() == 1);
        if (!reader.isPoller() && Reader.hasSkippedOn(before, now)) {
            reader.signs.cameBack(now.followsShortPage(), reader.misses() > 0);
        } else if (!reader.isPoller() && read != null && !passes.isEmpty() && now.isAtDocument()) {
            reader.signs.cameBack(wasHighest(now, source, passes.get(0).asked), reader.misses() > 0);
        }
        misses.listener.polled();
    }

    private ReaderMisses follow(Key key, Reader reader) {
        ReaderMisses misses = new ReaderMisses(reader, listeners.apply(reader), isOnlyServer, limits.passes() / 2);
        reader.source.readers.add(misses);
        ReaderMisses idle = readers.put(key, misses);
        if (idle != null) {
            forgotten++;
            idle.reader.source.readers.remove(idle);
        }
        return misses;
    }

    /** The log has no view definitions. A name that gets no writes is a view of where its bounds were written. */
    private WrittenIds viewed(Event.Poll poll, WrittenIds otherwise) {
        String database = poll.ns().substring(0, poll.ns().indexOf('.') + 1);
        Insertion written =
                pending.newest(ids -> ids.has(poll.bound()) && ids.ns().name.startsWith(database));
        return written == null ? otherwise : written.ns();
    }

    private long committed(WrittenIds ns, Oid id) {
        Insertion written = pending.find(ns, id);
        for (var older = ns.kept.descendingIterator(); written == null && older.hasNext(); ) {
            Insertion ids = older.next().ids();
            if (ids.visibleByProxyClock() / Micros.SECOND < id.seconds() - 1
                    || ids.visible() < newest - LONG_AGO * Micros.SECOND) {
                break;
            }
            written = ids.has(id) ? ids : null;
        }
        return written == null ? Long.MIN_VALUE : written.committed();
    }

    /** Whether the bound was the highest id that the read before could have returned. */
    private boolean wasHighest(Position now, WrittenIds ns, long asked) {
        Oid bound = now.bound();
        Event.Poll.Query read = now.previousQuery();
        boolean readAll = read.limit() == 0 && read.upper() == null;
        if (ns.highest == null || !bound.isBelow(ns.highest)) {
            return readAll || bound.equals(ns.highest);
        }
        return ns.highest.seconds() > now.poll().time() / Micros.SECOND - LONG_AGO
                && pending.newest(ids -> ids.ns() == ns && ids.visible() < asked && ids.hasAbove(bound)) == null
                && (readAll || pending.find(ns, bound) != null);
    }

    private void becameVisible(Insertion ids, boolean wasOvertaken, boolean needsLag) {
        if (needsLag) {
            overtaken.accept(ids);
        }
        if (!wasOvertaken && ids.ns().readers.isEmpty()) {
            return;
        }
        newest = Math.max(newest, ids.visible());
        List<Reader> missedBy = ids.run().first() == null ? new ArrayList<>(0) : List.of();
        // Each holds on to its whole write.
        int runs = ids.settled().write().weight();
        boolean sameWrite = runs > 1
                && !kept.isEmpty()
                && kept.getLast()
                        .ids()
                        .settled()
                        .write()
                        .timing()
                        .equals(ids.settled().write().timing());
        int weight = sameWrite ? 1 : runs;
        keptWeight += weight;
        ReaderMisses.Visible visible = new ReaderMisses.Visible(ids, ids.ns(), wasOvertaken, newest, weight, missedBy);
        List<ReaderMisses> ofNamespace = ids.ns().readers;
        for (int i = 0; i < ofNamespace.size(); i++) {
            ofNamespace.get(i).check(visible);
        }
        kept.add(visible);
        ids.ns().kept.add(visible);
        dropOldest();
    }

    private void dropOldest() {
        while (keptWeight > limits.insertions()
                || (kept.size() > limits.insertions() / ALWAYS_KEPT_SHARE && !isAwaited(kept.element()))) {
            ReaderMisses.Visible oldest = kept.remove();
            keptWeight -= oldest.weight();
            WrittenIds ns = oldest.ns();
            ns.droppedUntil = ns.kept.remove().keptAt();
            for (int i = 0; i < ns.readers.size(); i++) {
                ns.readers.get(i).spare(oldest);
            }
        }
    }

    /** Whether a known reader's next poll may still need it. */
    private static boolean isAwaited(ReaderMisses.Visible visible) {
        List<ReaderMisses> readers = visible.ns().readers;
        for (int i = 0; i < readers.size(); i++) {
            if (readers.get(i).reader.earliestRead() <= visible.keptAt()) {
                return true;
            }
        }
        return false;
    }
}
